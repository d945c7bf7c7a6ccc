"""The light and the dark look."""

from textual.dom import DOMNode
from textual.theme import Theme

from hybrid.display.palette import DARK, LIGHT, Palette


def _theme(
    name: str, palette: Palette, foreground: str, background: str, panel: str, selection: str, rule: str
) -> Theme:
    variables = {
        "muted": palette.muted,
        "selection": selection,
        "rule": rule,
        "scrollbar": rule,
        "scrollbar-background": background,
        "input-cursor-background": foreground,
        "input-cursor-foreground": background,
    }
    return Theme(
        name=name,
        primary=palette.meaning,
        secondary=palette.words,
        error=palette.problem,
        foreground=foreground,
        background=background,
        surface=background,
        panel=panel,
        dark=palette is DARK,
        variables=variables,
    )


THEMES = {
    "dark": _theme("hybrid-dark", DARK, "#d8dee9", "#14171d", "#1f242d", "#2c3545", "#3a4250"),
    "light": _theme("hybrid-light", LIGHT, "#1f2430", "#fcfcfa", "#eceef1", "#dbe4f2", "#c5cad3"),
}


def palette_of(node: DOMNode) -> Palette:
    return DARK if node.app.current_theme.dark else LIGHT
