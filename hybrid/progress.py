"""How long work reports to its caller, and how the caller ends it early."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Stage = Literal[
    "compiling",
    "scanning",
    "indexing",
    "merging",
    "checking",
    "downloading",
    "exporting",
    "embedding",
    "linking",
    "evaluating",
    "diagnosing",
]

_LABELS: dict[Stage, str] = {
    "compiling": "compiling the engine (first run only)",
    "scanning": "looking for changes",
    "indexing": "indexing words",
    "merging": "merging segments",
    "checking": "checking segments",
    "downloading": "downloading the model",
    "exporting": "preparing the model (first run only)",
    "embedding": "embedding",
    "linking": "building the vector graph",
    "evaluating": "running the queries",
    "diagnosing": "diagnosing the misses",
}


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int = 0
    total: int = 0
    seconds_left: float | None = None

    @property
    def label(self) -> str:
        return _LABELS[self.stage]

    @property
    def time_left(self) -> str:
        """Such as "3 min left"; empty while there is no estimate."""
        if self.seconds_left is None:
            return ""
        if self.seconds_left < 60:
            return f"{math.ceil(self.seconds_left)} s left"
        if self.seconds_left < 5400:
            return f"{round(self.seconds_left / 60)} min left"
        return f"{self.seconds_left / 3600:.1f} h left"


@dataclass
class Job:
    """Handed down through long work, which polls `over` and stops at its next consistent state."""

    on_progress: Callable[[Progress], None] | None = None
    on_notice: Callable[[str], None] | None = None
    deadline: float = math.inf  # on the time.monotonic clock
    cancelled: threading.Event = field(default_factory=threading.Event)
    _started: tuple[Stage, float, int] | None = field(default=None, init=False)
    _reported_at: float = field(default=0.0, init=False)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def has_deadline(self) -> bool:
        return self.deadline != math.inf

    @property
    def over(self) -> bool:
        return self.cancelled.is_set() or self.seconds_left <= 0

    def report(self, stage: Stage, done: int = 0, total: int = 0) -> None:
        """Pass progress on, ten times a second at most, with the time left at the stage's pace so far."""
        now = time.monotonic()
        if self._started is None or self._started[0] != stage or done < self._started[2]:
            self._started = stage, now, done
        elif now - self._reported_at < 0.1 and done != total:
            return
        self._reported_at = now
        _, since, done_at_start = self._started
        measurable = total > 0 and done > done_at_start and now - since > 1
        left = (total - done) * (now - since) / (done - done_at_start) if measurable else None
        if self.on_progress:
            self.on_progress(Progress(stage, done, total, left))

    def notice(self, message: str) -> None:
        if self.on_notice:
            self.on_notice(message)
