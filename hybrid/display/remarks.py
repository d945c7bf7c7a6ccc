"""What is worth saying about a search, apart from its hits."""

from collections.abc import Mapping

from hybrid.display.words import counted, one_line
from hybrid.results import Hit, Matches, Results

WEAK = "the matches are weak: nothing here seems to be about this"


def corrections_text(results: Results) -> str:
    corrected, typed = zip(*((each.corrected, each.typed) for each in results.corrections), strict=True)
    return one_line(f"searched for {' '.join(corrected)} instead of {' '.join(typed)}")


def dropped(results: Results) -> str:
    """What the first dead end's query does without."""
    return "them" if sum(each.query == results.dead_ends[0].query for each in results.dead_ends) > 1 else "it"


def matches_text(matches: Matches) -> str:
    return f"{'' if matches.exact else 'at least '}{matches.count:,} {'match' if matches.count == 1 else 'matches'}"


def move_text(hit: Hit, before: Mapping[object, int] | None = None) -> str:
    """How far it has moved from its rank `before` or, failing that, in the reranking."""
    if before is not None and hit.key not in before:
        return "new"
    if before is None and (hit.reranked is None or hit.reranked.score is None):
        return ""
    steps = (before[hit.key] if before is not None else hit.reranked.previous_rank if hit.reranked else 0) - hit.rank
    return f"{'↑' if steps > 0 else '↓'}{abs(steps)}" if steps else "="


def work_text(results: Results) -> str:
    return f"{counted(results.stats.postings_scanned, 'posting')} · {results.stats.passages_scored:,} scored"
