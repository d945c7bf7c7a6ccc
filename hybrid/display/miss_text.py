"""A miss report as groups of lines."""

from typing import NamedTuple

from hybrid.display.words import one_line
from hybrid.findings import MissReport

_SIDES = {"fused": "the fusion", "lexical": "words", "dense": "meaning"}


class MissRow(NamedTuple):
    text: str
    query: str
    id: str
    """The document to inspect; empty where the row is about the query."""


def miss_summary(report: MissReport) -> str:
    counts = ", ".join(
        f"{count:,} by {name}{' only' * (name in ('words', 'meaning'))}" for name, count in report.found_by.items()
    )
    return f"relevant documents in the first {report.k}: {counts}"


def miss_groups(report: MissReport) -> list[tuple[str, list[MissRow]]]:
    groups = []
    for side, name in _SIDES.items():
        for code, count in report.causes[side].items():
            misses = sorted(
                (each for each in report.misses if side in each.causes and each.causes[side].code == code),
                key=lambda each: -each.grade,
            )
            rows = [
                MissRow(one_line(f"{each.query[:60]} → {each.id}: {each.causes[side].message}"), each.query, each.id)
                for each in misses
            ]
            groups.append((f"missed by {name}, {code.replace('_', ' ')}: {count:,}", rows))
    lost = {
        each.query: each.id for each in reversed(report.misses) if "fused" in each.causes and each.found_by != "neither"
    }
    hurt = [
        MissRow(
            one_line(f"{each.query[:60]}: words {each.lexical:.2f}, meaning {each.dense:.2f}, fused {each.hybrid:.2f}"),
            each.query,
            lost.get(each.query, ""),
        )
        for each in report.fusion_hurt
    ]
    return [*groups, (f"queries where the fusion hurt nDCG: {len(hurt):,}", hurt)] if hurt else groups
