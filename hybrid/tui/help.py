"""The texts behind F1 and F8, and what fills the screen while there are no hits."""

from collections import defaultdict
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from hybrid.display.palette import GLYPHS, Palette
from hybrid.display.remarks import dropped
from hybrid.display.words import one_line
from hybrid.results import FoundBy, Results
from hybrid.state import Counts, Skipped
from hybrid.tui.keys import key_line, listed

_MAX_REASONS, _MAX_PATHS = 100, 20
_SYNTAX = {
    '"a phrase"  "near by"~5': "these words in this order; close together",
    "+must  -not  =form": "required; excluded; only this form",
    "AND  OR  NOT  (…)": "conditions on the whole document",
    "prefix*  word~": "any ending; similar spellings",
    "title:  heading:  name:": "a word or phrase in that field",
    "path:  ext:  after:7d": "filters; before: too",
    "like:notes/a.md": "documents like that one",
}


class TextScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,f1,f8,ctrl+t,ctrl+е,enter", "dismiss")]

    def __init__(self, title: str, text: Text) -> None:
        super().__init__()
        self._heading, self._text = title, text

    def compose(self) -> ComposeResult:
        box = VerticalScroll(Static(self._text), classes="dialog")
        box.border_title, box.border_subtitle = self._heading, "Esc closes"
        yield box


def keys_text(bindings: list[BindingType], palette: Palette) -> Text:
    return Text("\n\n").join([_key_lines(bindings), _guide(palette)])


def reader_help(bindings: list[BindingType], palette: Palette) -> Text:
    marks = ("█", palette.words), " matches by words, ", ("▒", palette.meaning), " closest in meaning, › in sight"
    return Text.assemble(_key_lines(bindings), "\n\nThe strip at the right is the whole document:\n", *marks)


def skipped_text(skipped: list[Skipped], palette: Palette) -> Text:
    """The rarest reasons first: one encrypted report matters more than a thousand photos."""
    by_reason = defaultdict(list)
    for each in skipped:
        by_reason[each.reason].append(each.path)
    lines = []
    for reason, paths in sorted(by_reason.items(), key=lambda item: len(item[1]))[:_MAX_REASONS]:
        lines += [
            Text(one_line(reason), palette.problem),
            *(Text(f"  {one_line(path)}") for path in paths[:_MAX_PATHS]),
        ]
        lines += [Text(f"  and {len(paths) - _MAX_PATHS:,} more", palette.muted)] if len(paths) > _MAX_PATHS else []
    footer = Text("\n`hybrid status --skipped` lists them all.", palette.muted)
    return Text("\n").join([*lines, footer]) if lines else Text("No file was skipped.")


def motto(palette: Palette) -> Text:
    by = ("words", palette.word_match), " and by ", ("meaning", palette.meaning_match)
    return Text.assemble("Search by ", *by, ", in Russian or English.")


def welcome(counts: Counts | None, palette: Palette) -> Text:
    """Until there is a collection to show."""
    parts = [motto(palette)]
    if counts and not counts.files:
        parts.append(Text("Nothing here is indexed yet. Hidden and ignored files are left out.", palette.muted))
    return Text("\n\n").join([*parts, _guide(palette)])


def nothing_found(results: Results, only: FoundBy | None, palette: Palette) -> Text:
    if only and results.hits:
        return Text.assemble(f"No hit was found by {only} alone.", ("\nCtrl+O goes on.", palette.muted))
    reasons: list[str] = []
    if results.dead_ends:
        without = results.dead_ends[0].query
        for each in (each for each in results.dead_ends if each.query == without):
            first = each.message[0] if each.message.startswith(each.clause) else each.message[0].upper()
            reasons.append(one_line(f"{first}{each.message[1:]}."))
        reasons.append(one_line(f"F9 searches without {dropped(results)}{f': {without}' if without else '.'}"))
    elif results.settings.all_words:
        reasons.append("No document holds all the words. F5 matches any of them.")
    if results.dense_off:
        reasons.append(f"Search by meaning is off: {one_line(results.dense_off)}.")
    elif results.mode == "lexical" and not results.dead_ends:
        reasons.append("F4 searches by meaning too.")
    return Text.assemble("Nothing found.", *((f"\n{reason}", palette.muted) for reason in reasons))


def _key_lines(bindings: list[BindingType]) -> Text:
    return Text("\n").join(key_line(each, "bold") for each in listed(bindings))


def _guide(palette: Palette) -> Text:
    return Text.assemble(
        *(Text.assemble((f"{syntax:<26}", "bold"), meaning, "\n") for syntax, meaning in _SYNTAX.items()),
        "\n",
        (f"{GLYPHS['both']} ", palette.both),
        "found by both    ",
        (f"{GLYPHS['words']} ", palette.words),
        "by ",
        ("words", palette.word_match),
        " only    ",
        (f"{GLYPHS['meaning']} ", palette.meaning),
        "by ",
        ("meaning", palette.meaning_match),
        " only\n",
        (f"{GLYPHS['pending']} ", palette.words),
        "found by words, and its vector is pending",
    )
