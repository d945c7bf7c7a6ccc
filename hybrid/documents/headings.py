"""Finds the headings of marked-up text. The text itself stays as written, so line numbers hold."""

import functools
import re
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from hybrid.documents.cutter import Heading

_UNDERLINED = re.compile(
    r"""(?:\A|(?<=\n\n))
    (?P<overline>[-=~^*#+"'`:.]{3,}+[ ]*+\n[ ]*+)?
    (?P<text>\S[^\n]{0,200}+)\n
    (?P<underline>={3,}+|-{3,}+|~{3,}+|\^{3,}+|\*{3,}+|\#{3,}+|\+{3,}+|"{3,}+|'{3,}+|`{3,}+|\.{3,}+)[ ]*+$""",
    re.VERBOSE | re.MULTILINE,
)
_INLINE_MARKUP = re.compile(r":[\w:-]+:(?=`)|`+|\*\*")


def markdown_headings(text: str) -> list[Heading]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    return [
        Heading(line_starts[token.map[0]], line_starts[token.map[1]], int(token.tag[1]), _plain(inline.content))
        for token, inline in pairwise(_markdown_blocks().parse(text))
        if token.type == "heading_open" and token.level == 0 and token.map
    ]


def underlined_headings(text: str) -> list[Heading]:
    """Headings as reStructuredText and plain text write them. Each new style of underline is one level deeper."""
    levels: dict[tuple[str, bool], int] = {}
    headings = []
    for match in _UNDERLINED.finditer(text):
        level = levels.setdefault((match["underline"][0], bool(match["overline"])), len(levels))
        headings.append(Heading(match.start(), match.end(), level, _plain(match["text"])))
    return headings


@functools.cache
def _markdown_blocks() -> MarkdownIt:
    return MarkdownIt("commonmark").use(front_matter_plugin).disable("inline")


def _plain(heading: str) -> str:
    return _INLINE_MARKUP.sub("", heading)
