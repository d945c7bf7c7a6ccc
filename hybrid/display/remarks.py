"""What is worth saying about a search, apart from its hits."""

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


def move_text(hit: Hit) -> str:
    """How far the reranker moved it."""
    if hit.reranked is None or hit.reranked.score is None:
        return ""
    steps = hit.reranked.previous_rank - hit.rank
    return f"{'↑' if steps > 0 else '↓'}{abs(steps)}" if steps else "="


def work_text(results: Results) -> str:
    return f"{counted(results.stats.postings_scanned, 'posting')} · {results.stats.passages_scored:,} scored"
