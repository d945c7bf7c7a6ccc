"""Jupyter notebooks: each cell's source, and its output where that is text."""

import json
from typing import Any

from hybrid.documents.extract import Extract, ExtractBuilder
from hybrid.documents.formats.headings import markdown_headings
from hybrid.documents.formats.plain import without_base64


def read_notebook(source: str) -> Extract:
    notebook, builder = json.loads(source), ExtractBuilder()
    sheets = notebook.get("worksheets", [notebook])  # before version 4, cells lay in worksheets
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        builder.place("cell", number)
        text = _text(cell.get("source", cell.get("input")))
        builder.paragraph(text, markdown_headings(text) if cell.get("cell_type") == "markdown" else [])
        for output in cell.get("outputs", []):
            builder.paragraph(
                _text(output.get("text") or output.get("data", {}).get("text/plain") or output.get("evalue"))
            )
    return builder.finish(_text(notebook.get("metadata", {}).get("title")))


def _text(lines: Any) -> str:
    return without_base64("".join(lines or ""))
