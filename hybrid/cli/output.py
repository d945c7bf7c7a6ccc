"""What the commands print on stdout."""

import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from hybrid.display.hit_text import (
    breakdown,
    copies_text,
    fused_score,
    fusion_name,
    glyph_of,
    name_of,
    own_place,
    place_of,
    scorer_name,
    snippet,
)
from hybrid.display.palette import TERMINAL
from hybrid.display.remarks import matches_text, move_text, work_text
from hybrid.display.words import counted, fraction, number, one_line, percent, short_path, size
from hybrid.findings import Analysis
from hybrid.results import Hit, Results, to_json
from hybrid.state import Counts, Listing, Problem, Status

_SNIPPET_LENGTH = 200
_SKIPPED_SHOWN = 10

# JSON leaves these bare, but terminals act on them, and UTF-8 cannot hold a surrogate.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def print_json(value: Any) -> None:
    text = json.dumps(to_json(value), ensure_ascii=False)
    sys.stdout.flush()
    sys.stdout.buffer.write(_NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n")


def print_paths(files: Iterable[Path], null: bool) -> None:
    """Each once. A program gets the exact bytes, unless a line break in a name would make two paths of it."""
    sys.stdout.flush()
    for path in dict.fromkeys(map(_from_here, files)):
        is_exact = not sys.stdout.isatty() and (null or "\n" not in path)
        sys.stdout.buffer.write(os.fsencode(path if is_exact else one_line(path)) + (b"\0" if null else b"\n"))


def _from_here(file: Path) -> str:
    """A program that is given it must not take it for an option."""
    path = os.path.relpath(file) if file.is_relative_to(os.getcwd()) else str(file)
    return os.path.join(os.curdir, path) if path.startswith(("-", "+")) else path


def print_hits(results: Results, explain: bool) -> None:
    """For a pipe, one `path:line:text` a hit."""
    if not (sys.stdout.isatty() or explain):
        for hit in results.hits:
            path = _from_here(hit.file)
            place = f"({own_place(hit)}) " if own_place(hit) else ""
            print(f"{one_line(path)}:{hit.match_line or 1}:{place}{snippet(hit, TERMINAL, _SNIPPET_LENGTH).plain}")
        return
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 120)
    for hit in results.hits:
        console.print(
            Text.assemble(
                f"{hit.rank:>2} ",
                glyph_of(hit, TERMINAL),
                " ",
                (place_of(hit), "bold"),
                "  ",
                name_of(hit),
                (copies_text(hit), TERMINAL.muted),
            )
        )
        scores = breakdown(hit, results, TERMINAL) if explain else [_score_line(hit, results)]
        for line in (snippet(hit, TERMINAL, _SNIPPET_LENGTH), *scores):
            console.print(Padding(line, (0, 0, 0, 5), expand=False))
        console.print()
    if results.matches:
        counts = counted(len(results.hits), "hit"), f"{matches_text(results.matches)} by words", work_text(results)
        console.print(Text(" · ".join(counts), TERMINAL.muted))


def _score_line(hit: Hit, results: Results) -> Text:
    parts = (
        [Text(f"{fusion_name(results.settings)} {fused_score(hit)}", TERMINAL.muted)]
        if results.mode == "hybrid"
        else []
    )
    if hit.lexical:
        parts.append(
            Text(f"{scorer_name(results.settings)} #{hit.lexical.rank} {number(hit.lexical.score)}", TERMINAL.words)
        )
    if hit.dense:
        parts.append(Text(f"vector #{hit.dense.rank} {fraction(hit.dense.score, 2)}", TERMINAL.meaning))
    if hit.pending:
        parts.append(Text("vector pending", TERMINAL.muted))
    if move := move_text(hit):
        parts.append(Text(f"reranked {move}"))
    return Text("  ").join(parts)


def print_analysis(analysis: Analysis) -> None:
    table = Table("at", "word", "form", "stemmer", "stem", "", box=None, pad_edge=False)
    for each in analysis.words:
        remark = "extra: takes no position" if each.is_extra else "stop word" if each.is_stop_word else ""
        cells = (f"{each.start}-{each.end}", each.word, each.form, each.language, each.stem, remark)
        table.add_row(*(Text(one_line(cell)) for cell in cells))
    Console(highlight=False).print(table)
    print(f"\nas a query: {one_line(' '.join(analysis.terms))}")


def print_counts(counts: Counts) -> None:
    skipped = f" · {counts.skipped:,} skipped (see `hybrid status`)" if counts.skipped else ""
    content = f"{counted(counts.files, 'file')} · {counted(counts.passages, 'passage')}"
    print(f"{content} · vectors {percent(counts.embedded)}{skipped}")


def print_problems(problems: list[Problem], repaired: bool) -> None:
    for each in problems:
        print(f"{one_line(each.path)}: {each.problem}")
    print("no damage found" if not problems else "rebuilt" if repaired else "`hybrid check --repair` rebuilds this")


def print_status(status: Status | None, listings: list[Listing], all_skipped: bool) -> None:
    if status:
        for label, value in _status_rows(status).items():
            print(f"{label:<12}{value}")
        shown = status.skipped if all_skipped else status.skipped[:_SKIPPED_SHOWN]
        for skipped in shown:
            print(f"  {one_line(skipped.path)}: {one_line(skipped.reason)}")
        if len(shown) < len(status.skipped):
            print(f"  and {len(status.skipped) - len(shown):,} more; --skipped lists them")
        print()
    print("collections")
    for listing in listings:
        print(f"  {size(listing.size_bytes):>8}  {_title(listing)}")


def _status_rows(status: Status) -> dict[str, str]:
    lag = f", last current {status.refresh_lag_seconds:,.0f} s ago" if status.refresh_lag_seconds else ""
    return {
        "folder": _title(status),
        "index": short_path(status.index),
        "content": ", ".join(
            map(counted, (status.files, status.documents, status.passages), ("file", "document", "passage"))
        ),
        "embedded": f"{percent(status.embedded)}, model {one_line(status.model)} ({status.precision or 'not ready'})",
        "size": f"{size(status.size_bytes)}, of which vectors {size(status.vector_bytes)}",
        "segments": f"{status.segments}, {percent(status.deleted_share)} deleted",
        "dictionary": f"{counted(status.dictionary_terms, 'term')}, {status.bytes_per_posting:.2f} bytes a posting",
        "pending": f"{counted(status.pending_files, 'file')}{lag}",
        "skipped": f"{counted(len(status.skipped), 'file')}, in whole or in part",
    }


def _title(listing: Listing) -> str:
    folders = ", ".join(map(short_path, listing.roots))
    return f"{one_line(listing.name)}: {folders}" if listing.name else folders
