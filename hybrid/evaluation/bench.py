"""Judged queries over an index, whether they come from a public set or from the user."""

from collections import defaultdict

import ir_measures
import numpy as np

from hybrid.compiled.jit import Array
from hybrid.errors import HybridError
from hybrid.evaluation.dataset import Dataset
from hybrid.evaluation.following import locate_judgments
from hybrid.evaluation.judgments import Stored, judged_id
from hybrid.evaluation.trec import scored
from hybrid.progress import Job
from hybrid.search.fusion import Candidate
from hybrid.search.pipeline import Search
from hybrid.search.reader import Reader
from hybrid.settings import Mode, Settings

Run = dict[str, list[str]]
"""By query: document ids, best first."""

_NAMED = 3


class Bench:
    """Pins one view, so that document numbers hold."""

    def __init__(self, reader: Reader, dataset: Dataset | None, job: Job) -> None:
        """Without a dataset, the user's judgments. A dataset's queries are plain text, where + or - is no operator."""
        self.reader, self.view, self.is_plain = reader, reader.view(), dataset is not None
        self._has_vectors = reader.embedded_share(self.view) > 0  # without any, the dense side finds nothing
        self._ids: dict[int, str] = {}
        self.documents: dict[str, int] = {}
        """By id, for those that are judged and there."""
        if dataset:
            self.queries, self.grades = dataset.queries, dataset.grades
            self.documents = {self.id_of(each): each for each in self.view.filters.live_documents.tolist()}
        else:
            self.grades = defaultdict(dict)
            for judged, document in locate_judgments(self.view, reader.index.shown_roots):
                name = judged_id(judged, reader.index.shown_roots)
                self.grades[judged.query][name] = judged.grade
                self.documents |= {} if document is None else {name: document}
            self.queries = {query: query for query in self.grades}
            if not self.queries:
                raise HybridError("nothing is judged here yet; grade hits with Ctrl+Y in the UI, or use `hybrid judge`")
        relevant = {name for grades in self.grades.values() for name, grade in grades.items() if grade > 0}
        if unknown := sorted(relevant - self.documents.keys()):
            more = f" and {len(unknown) - _NAMED:,} more" if len(unknown) > _NAMED else ""
            job.notice(
                f"judged relevant but not in the index, and counted as missed: {', '.join(unknown[:_NAMED])}{more}"
            )

    def search(self, query: str, mode: Mode, settings: Settings) -> Search:
        return Search(
            self.reader,
            self.queries[query],
            mode,
            settings,
            wait=self._has_vectors,
            view=self.view,
            plain=self.is_plain,
        )

    def ids_of(self, candidates: list[Candidate]) -> list[str]:
        documents = self.view.snapshot.layout.document_of[[each.passage for each in candidates]].tolist()
        return list(dict.fromkeys(map(self.id_of, documents)))

    def id_of(self, document: int) -> str:
        if document not in self._ids:
            snapshot = self.view.snapshot
            first = int(snapshot.layout.first_passage[document])
            file, record = snapshot.commit.paths[snapshot.file_of(first)].decode(), snapshot.passage(first).document_id
            own = judged_id(Stored("", file, 0, record), self.reader.index.shown_roots)
            self._ids[document] = record if self.is_plain else own
        return self._ids[document]

    def measure(self, run: Run, measures: list[ir_measures.Measure]) -> Array:
        """By measure and query. A query that found nothing scores 0."""
        column = {query: place for place, query in enumerate(self.queries)}
        values, found = (
            np.zeros((len(measures), len(column))),
            {query: scored(ids) for query, ids in run.items() if ids},
        )
        for each in ir_measures.iter_calc(measures, dict(self.grades), found) if found else ():
            values[measures.index(each.measure), column[each.query_id]] = each.value
        return values


def paired_p(differences: Array) -> float:
    """Of a two-sided paired t-test."""
    from scipy import stats  # a third of a second

    if len(differences) < 2 or not differences.any():
        return 1.0
    return float(stats.ttest_1samp(differences, 0).pvalue) if np.ptp(differences) > 1e-12 else 0.0
