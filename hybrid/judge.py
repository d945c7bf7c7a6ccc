"""The part of a Collection that keeps judgments and the query log, and measures the ranking by them."""

import contextlib
import functools
from pathlib import Path
from typing import TYPE_CHECKING

from hybrid.child import JobOverError
from hybrid.errors import HybridError
from hybrid.evaluation.following import locate_judgments
from hybrid.evaluation.judgments import BEST_GRADE, editing, judged_id, judgment_of, normal_query
from hybrid.evaluation.query_log import QueryLog
from hybrid.explorer import Explorer
from hybrid.findings import Judgment, LogReport, MissReport, Tuning
from hybrid.indexing.repair import healing
from hybrid.locations import settings_file
from hybrid.progress import Job
from hybrid.results import Hit, Results
from hybrid.saved_settings import with_values
from hybrid.search.reader import View
from hybrid.search.target import find_target
from hybrid.searcher import Cancelled, OnProgress, job_until, require_positive
from hybrid.settings import DEFAULTS, Settings
from hybrid.store.user_files import write_user_file

if TYPE_CHECKING:  # measuring brings in libraries that a search does without
    from hybrid.evaluation.bench import Bench
    from hybrid.evaluation.dataset import Dataset
    from hybrid.evaluation.runs import Metrics


class Judge(Explorer):
    _dataset: "Dataset | None" = None
    """If set, its judgments stand in for the user's."""

    def judge(
        self, query: str, subject: Hit | str | Path, grade: int | None = BEST_GRADE, *, should_win: bool = False
    ) -> None:
        """Grade a hit, a file or a record for a query, from 0 (not relevant) to 3; None takes the grade back."""
        if not query.strip() or not (grade is None or (type(grade) is int and 0 <= grade <= BEST_GRADE)):
            raise HybridError(f"a judgment needs a query, and a grade from 0 to {BEST_GRADE}")
        known = self.judgments(query)  # also follows a file that has moved, so that its judgment is replaced
        gone = [each for each in known if not each.is_indexed and subject in (each.id, each.file, Path(each.file))]
        if gone and grade is None:
            with editing() as judgments:
                judgments.pop((gone[0].query, gone[0].file, gone[0].record), None)
            return
        if isinstance(subject, Hit):
            view, document = subject.origin.document_of(subject)
        else:
            view = self._view()
            document = self._document_named(view, str(subject))
        judged = judgment_of(view, query, document, grade or 0, should_win)
        with editing() as judgments:
            judgments[judged.key] = judged
            if grade is None:
                del judgments[judged.key]

    def judgments(self, query: str | None = None) -> list[Judgment]:
        """This collection's, or those of one query."""
        roots = self._reader.index.shown_roots
        located = self._healing(lambda: locate_judgments(self._reader.view(), roots))
        return [
            Judgment(
                each.query,
                judged_id(each, roots),
                each.file,
                each.record,
                each.grade,
                each.should_win,
                document is not None,
            )
            for each, document in located
            if query is None or each.query == normal_query(query)
        ]

    def export_qrels(self, path: str | Path) -> int:
        """Returns how many there were."""
        from hybrid.evaluation.trec import Qrel, write_qrels

        judgments = self.judgments()
        write_qrels(Path(path).expanduser(), (Qrel(each.query, each.id, each.grade) for each in judgments))
        return len(judgments)

    def import_qrels(self, path: str | Path, queries: str | Path | None = None) -> int:
        """Takes all of the file or nothing. `queries` has their ids and texts, unless the ids are the texts."""
        from hybrid.evaluation.trec import read_qrels

        self.judgments()
        view, read = self._view(), []
        documents = functools.cache(lambda name: self._document_named(view, name))
        for place, qrel in read_qrels(Path(path).expanduser(), Path(queries).expanduser() if queries else None):
            try:
                read.append(judgment_of(view, qrel.query, documents(qrel.document), qrel.grade, False))
            except HybridError as error:
                raise HybridError(f"{place}: {error}") from None
        with editing() as judgments:
            judgments |= {
                each.key: each for each in read if each.key not in judgments or judgments[each.key].grade != each.grade
            }
        return len(read)

    def measure(
        self, k: int = 10, *, settings: Settings = DEFAULTS, exponential: bool = False, runs: str | Path | None = None
    ) -> "Metrics":
        """Each mode's metrics on the judgments. `runs` is a folder for TREC run files."""
        from hybrid.evaluation.runs import run_queries, summarize
        from hybrid.evaluation.trec import write_run

        require_positive(k)
        if runs is not None:
            Path(runs).mkdir(parents=True, exist_ok=True)
        bench = self._bench(self._job())
        found = run_queries(bench, settings, k, self._job())
        for mode, run in found.rankings.items() if runs is not None else ():
            write_run(Path(runs or ".", f"{mode}.trec"), run, by_text=not bench.is_plain)
        return summarize(bench, found, k, exponential)

    def miss_report(
        self, k: int = 10, *, settings: Settings = DEFAULTS, cancelled: Cancelled = None, on_progress: OnProgress = None
    ) -> MissReport | None:
        """Which side has each relevant document among its first k, and why the other has not."""
        from hybrid.evaluation.misses import miss_report

        require_positive(k)
        job = job_until(cancelled, on_progress or self._on_progress, self._on_notice)
        with contextlib.suppress(JobOverError):
            return miss_report(self._bench(job), settings, k, job)
        return None

    def tune(self, settings: Settings = DEFAULTS) -> Tuning:
        """Searches k1, b, the RRF constant and the weights. It saves nothing; `save_knobs` does."""
        from hybrid.evaluation.tuning import tune

        return tune(self._bench(self._job()), settings, self._job())

    def log_query(self, results: Results) -> str:
        """Write a settled query to the log, if `settings.log` allows it. Returns what `log_opened` needs."""
        return QueryLog(self._reader.index).add_query(results) if results.settings.log else ""

    def log_opened(self, entry: str, hit: Hit) -> None:
        if entry:
            QueryLog(self._reader.index).add_opened(entry, hit)

    def log_report(self) -> LogReport:
        return QueryLog(self._reader.index).report()

    def clear_log(self) -> None:
        QueryLog(self._reader.index).clear()

    @staticmethod
    def keep_log(keep: bool) -> None:
        """For every collection, in the UI and on the command line."""
        write_user_file(settings_file(), with_values({"log": keep}))

    def history(self) -> list[str]:
        """The queries in the log, the latest first."""
        return QueryLog(self._reader.index).queries()

    def known_queries(self, recent: int = 30) -> list[str]:
        """The judged ones, and the latest in the log."""
        judged = (each.query for each in self.judgments())
        return list(dict.fromkeys([*judged, *map(normal_query, self.history()[:recent])]))

    def _bench(self, job: Job) -> "Bench":
        from hybrid.evaluation.bench import Bench

        return healing(self._reader, job, lambda: Bench(self._reader, self._dataset, job))

    def _document_named(self, view: View, name: str) -> int:
        target = find_target(view, self._reader.index.shown_roots, name)
        if len(target.documents) != 1:
            raise HybridError(
                f"{name} is not indexed: {target.problem}"
                if target.problem
                else f"{name} holds several records; add # and an id"
            )
        return target.documents[0]
