"""The text of an HTML page, as its reader sees it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hybrid.documents.extract import Extract, Heading, iso_date

_NOT_CONTENT = (
    "script, style, template, noscript, svg, nav, [role=navigation], aside:has(nav, input), "
    "body > header:not(:has(h1)), body > footer"
)
_DATES = "meta[property='article:published_time'], meta[name=date], meta[name='dcterms.date']"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = "address article aside blockquote caption details div dl fieldset figure footer form header hr main ol p pre"
_BREAKS = {
    **dict.fromkeys([*_BLOCKS.split(), "section", "table", "ul", *_HEADINGS], "\n\n"),
    **dict.fromkeys(["br", "dd", "dt", "figcaption", "legend", "li", "option", "summary", "tr"], "\n"),
    **dict.fromkeys(["button", "img", "label", "sup", "td", "th"], " "),
}
_STRENGTH = {"": 0, " ": 1, "\n": 2, "\n\n": 3}
_SPACES = re.compile(r"[ \t\n\f]+")


def read_html(markup: str) -> Extract:
    page = LexborHTMLParser(markup)
    title = page.css_first("head > title")
    hidden = {node.mem_id for node in page.css(_NOT_CONTENT)}
    pieces, headings = list[str](), list[Heading]()
    length, gap, heading_start, first_piece, preformatted = 0, "", 0, 0, 0
    for node, entering in _walk(page.body, hidden):
        tag = node.tag or ""
        if node.is_text_node and entering:
            text = node.text_content or ""
            words = text if preformatted else _SPACES.sub(" ", text)
            if not preformatted and words.startswith(" "):
                gap, words = gap or " ", words[1:]
            if words:
                pieces.append((gap if pieces else "") + words.removesuffix(" "))
                length, gap = length + len(pieces[-1]), " " if words.endswith(" ") else ""
        elif tag in _BREAKS:
            gap = max(gap, _BREAKS[tag], key=_STRENGTH.__getitem__)
            if tag == "pre":
                preformatted += 1 if entering else -1
            elif tag in _HEADINGS and entering:
                heading_start, first_piece = length, len(pieces)
            elif tag in _HEADINGS and first_piece < len(pieces):
                headings.append(Heading(heading_start, length, int(tag[1]), "".join(pieces[first_piece:])))
                first_piece = len(pieces)

    date = iso_date(meta.attributes.get("content") or "") if (meta := page.css_first(_DATES)) else ""
    return Extract("".join(pieces), headings, title.text() if title else "", date)


def _walk(root: LexborNode | None, hidden: set[int]) -> Iterator[tuple[LexborNode, bool]]:
    """Each node on entering it and on leaving it, without recursion: pages can nest deeply."""
    stack = [(root, True)] if root else []
    while stack:
        node, entering = stack.pop()
        if node.mem_id in hidden:
            continue
        yield node, entering
        if entering and node.is_element_node:
            stack.append((node, False))
            stack.extend((child, True) for child in reversed(list(node.iter(include_text=True))))
