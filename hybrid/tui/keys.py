"""The main screen's keys. Each Ctrl+letter also has its letter in the Russian layout."""

from rich.text import Text
from textual.binding import Binding, BindingType

# Function keys work under any keyboard layout. Those with a key_display are listed by F1.
KEYS: list[BindingType] = [
    Binding("down,ctrl+n,ctrl+т", "move(1)", "next or previous hit", key_display="↓ ↑"),
    Binding("up,ctrl+p,ctrl+з", "move(-1)"),
    Binding("pagedown", "page(1)", "a page of hits", key_display="PgDn PgUp"),
    Binding("pageup", "page(-1)"),
    Binding("shift+down", "scroll_passage(3)", "scroll the passage", key_display="Shift+↓ ↑"),
    Binding("shift+up", "scroll_passage(-3)"),
    Binding("enter", "open", "open in $EDITOR at the line, or in the system's viewer", key_display="Enter"),
    Binding("ctrl+d,ctrl+в", "guide('read')", "reader: the whole document", key_display="Ctrl+D"),
    Binding(
        "ctrl+e,ctrl+у", "guide('more_like')", "similar: more like this hit, or the marked ones", key_display="Ctrl+E"
    ),
    Binding("ctrl+x,ctrl+ч,insert", "guide('mark')", "mark or unmark the hit", key_display="Ctrl+X"),
    Binding("ctrl+b,ctrl+и", "guide('facets')", "facets: filter by folder, type or date", key_display="Ctrl+B"),
    Binding("alt+left", "retrace(-1)", "back, to the query before", key_display="Alt+←"),
    Binding("alt+right", "retrace(1)", "forward again", key_display="Alt+→"),
    Binding("alt+h,alt+р,ctrl+up", "guide('history')", "history: earlier queries", key_display="Alt+H"),
    Binding("alt+w,alt+ц", "guide('words')", "browse the collection's words (terms)", key_display="Alt+W"),
    Binding("alt+c,alt+с", "guide('copy_path')", "copy the path", key_display="Alt+C"),
    Binding("alt+v,alt+м", "guide('copy_passage')", "copy the passage", key_display="Alt+V"),
    Binding("ctrl+k,ctrl+л,f10", "guide('commands')", "find a command by name", key_display="Ctrl+K"),
    Binding("f1", "help", "this help", key_display="F1"),
    Binding("f2", "sides", "words, meaning and fused lists side by side", key_display="F2"),
    Binding("ctrl+o,ctrl+щ", "only", "the hits that only words, or only meaning, found", key_display="Ctrl+O"),
    Binding("f3", "why", "why not this file? Causes, and fixes to apply", key_display="F3"),
    Binding("ctrl+z,ctrl+я", "undo", "undo a fix", key_display="Ctrl+Z"),
    Binding("ctrl+g,ctrl+п", "shade", "shade what carried the vector score", key_display="Ctrl+G"),
    Binding("ctrl+l,ctrl+д", "strips", "where each term occurs", key_display="Ctrl+L"),
    Binding("ctrl+t,ctrl+е", "trace", "what the engine did", key_display="Ctrl+T"),
    Binding("ctrl+y,ctrl+н", "grade", "grade the hit: 3, 2, 1, 0, none", key_display="Ctrl+Y"),
    Binding("ctrl+s,ctrl+ы", "winner", "record that a file should have won", key_display="Ctrl+S"),
    Binding("ctrl+f,ctrl+а", "misses", "the misses among your judgments", key_display="Ctrl+F"),
    Binding("f12", "knobs", "change the ranking, live", key_display="F12"),
    Binding("tab", "step_in(1)", "the document's passages; side by side, the next list", key_display="Tab"),
    Binding("shift+tab", "step_in(-1)"),
    Binding("f4", "mode", "search by both, by words, or by meaning", key_display="F4"),
    Binding("f5", "all_words", "match any word or all words", key_display="F5"),
    Binding("f6", "pause", "pause or resume embedding", key_display="F6"),
    Binding("f7", "switch_theme", "theme: light or dark", key_display="F7"),
    Binding("f8", "skipped", "the files that were skipped, and why", key_display="F8"),
    Binding("f9", "take_offer", "decline a correction, or drop what finds nothing", key_display="F9"),
    Binding("ctrl+r,ctrl+к", "rerank", "reorder the first hits with a cross-encoder", key_display="Ctrl+R"),
    Binding("escape", "back", "step back, or clear the query for the overview and its topics", key_display="Esc"),
    Binding("ctrl+c,ctrl+q,ctrl+с,ctrl+й", "quit", "quit", key_display="Ctrl+C", priority=True),
]


def listed(bindings: list[BindingType]) -> list[Binding]:
    return [each for each in bindings if isinstance(each, Binding) and each.key_display]


def key_line(binding: Binding, style: str) -> Text:
    return Text.assemble((f"{binding.key_display:<12}", style), binding.description)
