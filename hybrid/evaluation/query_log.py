"""A collection's log of settled queries and opened hits, as JSON lines. It stays on this machine."""

import contextlib
import json
import os
import secrets
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hybrid.findings import LogReport
from hybrid.locations import data_folder
from hybrid.results import Hit, Results, to_json
from hybrid.search.pipeline import Search
from hybrid.store import disk
from hybrid.store.registry import IndexFolder
from hybrid.text.analyzer import ANALYZER_VERSION

MAX_BYTES = 2 << 20  # then it becomes the one older file that is kept

_LOGGED_HITS = 5
_REFORMULATION_SECONDS = 60


class QueryLog:
    def __init__(self, index: IndexFolder) -> None:
        self.path = data_folder() / "logs" / f"{index.path.name}.jsonl"
        self._older = self.path.with_suffix(".older.jsonl")

    def add_query(self, results: Results) -> str:
        """Returns the entry's id."""
        search: Search = results.origin.search
        entry = {
            "id": secrets.token_hex(6),
            "query": results.query,
            "mode": results.mode,
            "terms": results.terms,
            "expanded": [[member.term.label for member in clause] for clause in search.plan.clauses],
            "corrections": to_json(results.corrections),
            "versions": {
                "analyzer": ANALYZER_VERSION,
                "synonyms": search.plan.synonyms_version,
                "index": search.view.snapshot.commit.checksum,
            },
            "candidates": results.origin.candidates,
            "weak": results.weak,
            "hits": [
                {
                    "id": hit.id,
                    "found_by": hit.found_by,
                    "matched": [term.term for term in (hit.lexical.terms if hit.lexical else ())],
                }
                for hit in results.hits[:_LOGGED_HITS]
            ],
            "postings_scanned": results.stats.postings_scanned,
            "latency_ms": {phase: round(ms, 3) for phase, ms in results.stats.latency_ms.items()},
        }
        self._append(entry)
        return str(entry["id"])

    def add_opened(self, entry: str, hit: Hit) -> None:
        self._append({"opened": hit.id, "of": entry, "rank": hit.rank, "found_by": hit.found_by})

    def queries(self) -> list[str]:
        """The latest first."""
        return list(dict.fromkeys(each["query"] for each in reversed(self._read()) if "query" in each))

    def report(self) -> LogReport:
        entries = self._read()
        opens = [each for each in entries if "opened" in each]
        opened = {each["of"] for each in opens}
        queries = [each for each in entries if "query" in each]
        times = defaultdict(list)
        for each in queries:
            for phase, ms in each["latency_ms"].items():
                times[phase].append(ms)
        return LogReport(
            path=str(self.path),
            queries=len(queries),
            latency_ms={phase: percentiles(values) for phase, values in times.items()},
            empty=list(dict.fromkeys(each["query"] for each in reversed(queries) if not each["hits"] or each["weak"])),
            reformulated=[
                (one["query"], other["query"])
                for one, other in reversed(list(pairwise(queries)))
                if one["id"] not in opened and _is_reformulation(one, other)
            ],
            opens_by_position=dict(sorted(Counter(each["rank"] for each in opens).items())),
            opens_by_side=dict(Counter(each["found_by"] for each in opens).most_common()),
        )

    def clear(self) -> None:
        disk.remove([self.path, self._older])

    def _append(self, entry: dict[str, Any]) -> None:
        """One write to a file in append mode, so processes do not mix their lines. A log never fails a search."""
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
                os.replace(self.path, self._older)
            line = json.dumps({"time": round(time.time(), 1), **entry}, ensure_ascii=False) + "\n"
            with open(self.path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(line.encode(errors="replace"))

    def _read(self) -> list[dict[str, Any]]:
        """A line that a crash cut short is passed over."""
        entries = []
        for line in (line for path in (self._older, self.path) for line in _lines(path)):
            with contextlib.suppress(ValueError):
                entries.append(json.loads(line))
        kinds = ({"time", "id", "query", "terms", "hits", "weak", "latency_ms"}, {"opened", "of", "rank", "found_by"})
        return [each for each in entries if isinstance(each, dict) and any(keys <= each.keys() for keys in kinds)]


def percentiles(values: list[float]) -> dict[str, float]:
    return dict(zip(("p50", "p95", "p99"), np.percentile(values, [50, 95, 99]).tolist(), strict=True))


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().split(b"\n") if path.exists() else []


def _is_reformulation(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Soon after, with a term in common, and more than typing on."""
    is_soon = other["time"] - one["time"] < _REFORMULATION_SECONDS
    return (
        is_soon
        and bool(set(one["terms"]) & set(other["terms"]))
        and not other["query"].startswith(one["query"].rstrip())
    )
