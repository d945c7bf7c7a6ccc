"""Records what the user does with results: the settled queries, the hits opened, and the grades given."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import hybrid
from hybrid.results import Hit, Results
from hybrid.tui.engine import Engine

_NEXT_GRADE = {None: 3, 3: 2, 2: 1, 1: 0, 0: None}


class Feedback:
    """Writes go through one thread, in order, and none is dropped for a later one."""

    def __init__(self, engine: Engine, on_graded: Callable[[], object]) -> None:
        self._engine, self._on_graded = engine, on_graded
        self._writer, self._is_closed = ThreadPoolExecutor(1), False
        self._logged, self._entry = ("", ""), ""
        self._grades: dict[tuple[str, str, str], int] = {}

    def grade_of(self, query: str, hit: Hit) -> int | None:
        return self._grades.get((" ".join(query.split()), str(hit.file), hit.id if hit.is_record else ""))

    def load(self) -> None:
        self._write(lambda _: None, reloads=True)

    def follow_files(self) -> None:
        if self._grades:
            self.load()

    def settle(self, results: Results) -> None:
        def log(collection: "hybrid.Collection") -> None:
            self._entry = collection.log_query(results)

        if (results.query.strip(), results.mode) != self._logged:
            self._logged = results.query.strip(), results.mode
            self._write(log)

    def opened(self, results: Results, hit: Hit) -> None:
        self.settle(results)
        self._write(lambda collection: collection.log_opened(self._entry, hit))

    def grade(self, results: Results, hit: Hit) -> None:
        """3, 2, 1, 0, and then no grade."""

        def judge(collection: "hybrid.Collection") -> None:
            collection.judge(results.settled, hit, _NEXT_GRADE.get(self.grade_of(results.settled, hit)))

        self._write(judge, reloads=True)

    def should_win(self, query: str, file: str, then: Callable[[], object]) -> None:
        def judge(collection: "hybrid.Collection") -> None:
            collection.judge(query, file, should_win=True)
            self._engine.hand_over(then)

        self._write(judge, reloads=True)

    def close(self) -> None:
        self._is_closed = True
        self._writer.shutdown()

    def _write(self, action: Callable[["hybrid.Collection"], None], reloads: bool = False) -> None:
        def work(collection: "hybrid.Collection") -> None:
            action(collection)
            if reloads:
                grades = {(each.query, each.file, each.record): each.grade for each in collection.judgments()}
                if grades != self._grades:
                    self._grades = grades
                    self._engine.hand_over(self._on_graded)

        if not self._is_closed:  # a timer can still fire while the app quits
            self._writer.submit(self._engine.run, work)
