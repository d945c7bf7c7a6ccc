"""The queries that the user has been through, to go back and forward along."""

from typing import NamedTuple

from hybrid.results import Hit

_REMEMBERED = 200


class Step(NamedTuple):
    query: str
    selected: Hit | None = None
    inside: Hit | None = None
    is_jump: bool = False
    """Reached by a choice, not by typing."""


class Trail:
    def __init__(self) -> None:
        self._steps, self._at = [Step("")], 0

    @property
    def queries(self) -> list[str]:
        """The latest first."""
        return list(dict.fromkeys(step.query.strip() for step in reversed(self._steps) if step.query.strip()))

    def begin_with(self, earlier: list[str]) -> None:
        """Queries of earlier runs, the latest first."""
        steps = [Step(query) for query in reversed(earlier[:_REMEMBERED])]
        self._steps, self._at = [*steps, *self._steps], self._at + len(steps)

    def note(self, query: str, selected: Hit | None, inside: Hit | None) -> None:
        """Where the user is now. Typing on from the last step replaces it, unless that was chosen."""
        last = self._steps[self._at]
        if query.strip() == last.query.strip():
            self._steps[self._at] = last._replace(selected=selected, inside=inside)
        else:
            self._at += not (last.query and query.startswith(last.query) and not last.is_jump)
            self._steps[self._at :] = [Step(query, selected, inside)]

    def jump(self, query: str) -> None:
        self._at += 1
        self._steps[self._at :] = [Step(query, is_jump=True)]

    def is_on_jump(self, query: str) -> bool:
        return self._steps[self._at].is_jump and self._steps[self._at].query == query

    def move(self, step: int) -> Step:
        self._at = min(max(self._at + step, 0), len(self._steps) - 1)
        return self._steps[self._at]
