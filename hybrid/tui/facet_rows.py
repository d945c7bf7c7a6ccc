"""The collection, or the matches of a query, as rows whose values are filters."""

from rich.text import Text

from hybrid.display.palette import Palette
from hybrid.display.words import counted, one_line
from hybrid.sights import Facet, Facets, Overview
from hybrid.state import Counts
from hybrid.tui.help import motto
from hybrid.tui.menu import Row

SKIPPED = object()
"""The value of the row that leads to the skipped files."""

_IN_OVERVIEW = 8
_LABEL_CELLS, _BAR_CELLS = 44, 16


def facet_rows(facets: Facets, palette: Palette) -> list[Row]:
    sections = {"Folders": facets.folders, "Types": facets.types, "Dates": facets.dates}
    sections = {title: [each for each in own if each.documents < facets.documents] for title, own in sections.items()}
    drawn = {title: _section(title, own, palette.words, palette) for title, own in sections.items()}
    first = len(_heading("", palette)) + _IN_OVERVIEW
    rows = [row for own in drawn.values() for row in own[:first]]
    for title, own in drawn.items():
        rows += [*_heading(f"More {title.lower()}", palette), *own[first:]] if own[first:] else []
    return [
        Row(
            Text(
                f"{counted(facets.documents, 'document')}{'' if rows else ', alike in folder, type and date'}",
                palette.muted,
            )
        ),
        *rows,
    ]


def overview_rows(
    overview: Overview, topics: list[Facet], counts: Counts, examples: tuple[str, ...], palette: Palette
) -> list[Row]:
    rows = [Row(motto(palette).append(" Or choose below.", palette.muted))]
    if examples:
        rows += [*_heading("Try", palette), *(Row(Text(f"  {each}"), each) for each in examples)]
    folders = "Folders" if len(overview.folders) <= _IN_OVERVIEW else "Folders (Ctrl+B lists more)"
    rows += _section(folders, overview.folders[:_IN_OVERVIEW], palette.words, palette)
    so_far = "" if counts.embedded == 1 else ", of what has vectors so far"
    rows += _section(f"Topics{so_far}", topics, palette.meaning, palette)
    rows += _section("Types", overview.types[:_IN_OVERVIEW], palette.words, palette)
    rows += _heading("Recent files", palette)
    rows += (Row(Text(f"  {one_line(each.label)}"), each.filter) for each in overview.recent)
    if counts.skipped:
        rows += [*_heading("Skipped", palette), Row(Text(f"  {counted(counts.skipped, 'file')}, and why"), SKIPPED)]
    return rows


def _heading(title: str, palette: Palette) -> list[Row]:
    return [Row(Text()), Row(Text(title, f"bold {palette.muted}"))]


def _section(title: str, facets: list[Facet], colour: str, palette: Palette) -> list[Row]:
    rows, most = _heading(title, palette) if facets else [], max((each.documents for each in facets), default=1)
    for each in facets:
        label = Text(one_line(each.label))
        label.truncate(_LABEL_CELLS, overflow="ellipsis", pad=True)
        bar = "━" * -(-each.documents * _BAR_CELLS // most)
        rows.append(
            Row(Text.assemble("  ", label, (f"{each.documents:>10,} ", palette.muted), (bar, colour)), each.filter)
        )
    return rows
