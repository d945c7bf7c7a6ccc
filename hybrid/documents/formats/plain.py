"""Text, markup and source code. The text stays as written, so that its lines are the file's."""

import contextlib
import json
import re
import tomllib

import yaml

from hybrid.documents.decoding import text_of
from hybrid.documents.extract import Extract, iso_date
from hybrid.documents.formats import headings
from hybrid.documents.kinds import suffix_of

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ ]*+\n(.{0,20000}?)^(?:\1|\.\.\.)[ ]*+$", re.DOTALL | re.MULTILINE)
_ORG_FIELD = re.compile(r"^#\+(title|date):(.*)", re.IGNORECASE | re.MULTILINE)
_LATEX_FIELD = re.compile(r"^\\(title|date)\{([^{}]{1,300})\}", re.MULTILINE)
_DATA_URI = re.compile(r";base64,[A-Za-z0-9+/=]{40,}")
_ARMOURED = re.compile(
    r"(-----BEGIN (?:CERTIFICATE|PUBLIC KEY|PGP [A-Z ]*?(?<!PRIVATE KEY BLOCK))-----\n)((?:[A-Za-z0-9+/=]*\n)++)"
)
_JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[\\nrt/])++")


def read_plain(data: bytes, name: str) -> Extract:
    text, suffix = without_base64(text_of(data)), suffix_of(name)
    fields: dict[str, object] = {}
    found = []
    if suffix in (".md", ".markdown", ".mdx", ".qmd", ".rmd"):
        front_matter = _FRONT_MATTER.match(text)
        fields = _front_matter_fields(*front_matter.groups()) if front_matter else {}
        found = headings.markdown_headings(text, front_matter.end() if front_matter else 0)
    elif suffix == ".org":
        fields, found = {key.lower(): value for key, value in _ORG_FIELD.findall(text)}, headings.org_headings(text)
    elif suffix in (".tex", ".ltx"):
        fields, found = dict(_LATEX_FIELD.findall(text)), headings.latex_headings(text)
    elif suffix in (".rst", ".txt", ".text", ""):
        found = headings.underlined_headings(text)
    elif suffix == ".json":
        text = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"').replace("\n", " "), text)
    title = fields.get("title")
    date = fields.get("date")
    day = "" if isinstance(date, list | dict) else iso_date(str(date))
    return Extract(text, found, title if isinstance(title, str) else "", day, line=None)


def without_base64(text: str) -> str:
    """Pictures in data URIs, certificates and signatures. Every line keeps its number."""
    text = _DATA_URI.sub(";…", text) if ";base64," in text else text
    return _ARMOURED.sub(lambda block: block[1] + "\n" * block[2].count("\n"), text) if "--BEGIN " in text else text


def _front_matter_fields(fence: str, source: str) -> dict[str, object]:
    with contextlib.suppress(yaml.YAMLError, ValueError, RecursionError):
        fields = tomllib.loads(source) if fence == "+++" else yaml.load(source, yaml.BaseLoader)  # strings only
        return fields if isinstance(fields, dict) else {}
    return {}
