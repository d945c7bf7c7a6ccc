"""Finds the headings of marked-up text. The text itself stays as written, so line numbers hold."""

import re

from hybrid.documents.extract import MAX_HEADING_LENGTH, Heading

_ORG_LINE = re.compile(r"^(\*{1,12}) (.+)", re.MULTILINE)
_LATEX_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection")
_LATEX_LINE = re.compile(
    rf"^\\({'|'.join(_LATEX_LEVELS)})\*?(?:\[[^\]\n]*+\])?\{{((?:[^{{}}\n]|\{{[^{{}}\n]*+\}})++)\}}", re.MULTILINE
)
_MARKDOWN_LINE = re.compile(
    r"""^[ ]{0,3}+(?:
        (?P<fence>```++|~~~++)(?P<language>[^\n`]*+)
      | (?P<hashes>\#{1,6}+)[ \t](?P<text>[^\n]*+)
      | (?P<underlined>[^\s>|*+`~-][^\n]{0,200}+)\n(?P<underline>==++|--++)[ ]*+
    )$""",
    re.VERBOSE | re.MULTILINE,
)
_RULE = re.compile(r"""\n[-=~^*#+"'`:.]{3}""")
_UNDERLINED = re.compile(
    r"""(?P<overline>[-=~^*#+"'`:.]{3,}+[ ]*+\n[ ]*+)?
    (?P<text>\S[^\n]{0,200}+)\n
    (?P<underline>={3,}+|-{3,}+|~{3,}+|\^{3,}+|\*{3,}+|\#{3,}+|\+{3,}+|"{3,}+|'{3,}+|`{3,}+|\.{3,}+)[ ]*+$""",
    re.VERBOSE | re.MULTILINE,
)
_INLINE_MARKUP = re.compile(r":[\w:-]{1,30}:`[!~]?|`+|\*\*")


def markdown_headings(text: str, start: int = 0) -> list[Heading]:
    """A scan of lines, since a Markdown parser takes seconds and hundreds of megabytes for a list of a few."""
    fence, headings = "", []
    for line in _MARKDOWN_LINE.finditer(text, start):
        if fence:
            if line["fence"] and line["fence"].startswith(fence) and not line["language"].strip():
                fence = ""
        elif line["fence"]:
            fence = line["fence"]
        elif line["hashes"]:
            words = line["text"].strip()
            closed = words.rstrip("#")
            headings.append(Heading(*line.span(), len(line["hashes"]), _plain(closed if closed[-1:] == " " else words)))
        else:
            headings.append(Heading(*line.span(), 1 if "=" in line["underline"] else 2, _plain(line["underlined"])))
    return headings


def org_headings(text: str) -> list[Heading]:
    return [Heading(*line.span(), len(line[1]), _plain(line[2])) for line in _ORG_LINE.finditer(text)]


def latex_headings(text: str) -> list[Heading]:
    return [Heading(*line.span(), _LATEX_LEVELS.index(line[1]), _plain(line[2])) for line in _LATEX_LINE.finditer(text)]


def underlined_headings(text: str) -> list[Heading]:
    """Headings as reStructuredText and plain text write them. Each new style of underline is one level deeper."""
    levels: dict[tuple[str, bool], int] = {}
    headings = []
    for match in filter(None, (_UNDERLINED.match(text, start) for start in _ruled_paragraphs(text))):
        level = levels.setdefault((match["underline"][0], bool(match["overline"])), len(levels))
        headings.append(Heading(match.start(), match.end(), level, _plain(match["text"])))
    return headings


def _ruled_paragraphs(text: str) -> dict[int, None]:
    """Where those start whose second or third line is like an underline. Trying the pattern everywhere takes longer."""
    starts: dict[int, None] = {}
    for rule in _RULE.finditer(text):
        start = text.rfind("\n", 0, rule.start()) + 1
        for _ in range(2):
            above = text.rfind("\n", 0, max(start - 1, 0)) + 1
            if not text[above:start].strip():
                starts[start] = None
                break
            start = above
    return starts


def _plain(heading: str) -> str:
    return _INLINE_MARKUP.sub("", heading[:MAX_HEADING_LENGTH])
