"""What a synonym rule would change, before it is saved."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from hybrid.findings import QueryChange
from hybrid.results import Results
from hybrid.settings import Settings


def changed_queries(
    search: Callable[[str, Settings], Results], rule: str, queries: Iterable[str], settings: Settings
) -> list[QueryChange]:
    others = tuple(each for each in settings.extra_synonyms if each != rule)
    changes = []
    for query in dict.fromkeys(queries):
        before, after = (
            [hit.id for hit in search(query, replace(settings, extra_synonyms=rules)).hits]
            for rules in (others, (*others, rule))
        )
        if before != after:
            gained, lost = (
                [each for each in after if each not in before],
                [each for each in before if each not in after],
            )
            changes.append(QueryChange(query, gained, lost))
    return changes
