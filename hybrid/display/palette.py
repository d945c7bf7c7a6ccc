"""One colour for words and one for meaning, each backed by a glyph and a text style for those who see no colour."""

from typing import NamedTuple

from hybrid.results import FoundBy


class Palette(NamedTuple):
    words: str
    meaning: str
    both: str
    muted: str
    problem: str

    @property
    def word_match(self) -> str:
        return f"bold underline {self.words}"

    @property
    def meaning_match(self) -> str:
        return f"bold italic {self.meaning}"

    def of(self, found_by: FoundBy) -> str:
        return {"both": self.both, "meaning": self.meaning}.get(found_by, self.words)


DARK = Palette(words="#f2b455", meaning="#5cc8e8", both="#8fd694", muted="#8b93a3", problem="#ff8585")
LIGHT = Palette(words="#a85400", meaning="#006b96", both="#227a35", muted="#667080", problem="#c02626")
TERMINAL = Palette(words="yellow", meaning="cyan", both="green", muted="dim", problem="red")

GLYPHS: dict[FoundBy, str] = {"both": "◆", "words": "◑", "meaning": "◐", "pending": "◌"}
