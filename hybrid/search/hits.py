"""Dresses a search's candidates as hits: their text, their place, and what each term added to the score."""

import os
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from hybrid.documents.stamps import current_stamp
from hybrid.results import DenseSide, Excerpt, Hit, LexicalSide, Location, Matches, Results, Stats
from hybrid.search.dead_ends import find_dead_ends
from hybrid.search.filtering import split_path
from hybrid.search.fusion import Candidate, Placed
from hybrid.search.pipeline import OneDocument, Search
from hybrid.search.term_scores import TermScores
from hybrid.search.weakness import is_weak
from hybrid.store.snapshot import Snapshot

COUNT_LIMIT = 10_000


class HitBuilder:
    candidates = 0

    def __init__(self, search: Search) -> None:
        self.search = search
        self._snapshot = search.view.snapshot
        self._scores = TermScores(search)
        self._is_current: dict[int, bool] = {}

    def results(self, k: int, compare: bool, pending_files: int, started: float) -> Results:
        search, wanted = self.search, k
        while True:  # files that changed since they were indexed drop out, and others must take their places
            current = list(islice(self._current(search.candidates(wanted)), None if compare else k))
            self.candidates = search.candidate_count
            if len(current) >= k or self.candidates < wanted or wanted >= self._snapshot.live_passages:
                break
            wanted = 4 * self.candidates

        with search.timed("hits"):
            lexical = sorted(
                (each.lexical.rank, place) for place, each in enumerate(current) if compare and each.lexical
            )
            dense = sorted((each.dense.rank, place) for place, each in enumerate(current) if compare and each.dense)
            lists = [range(len(current))[:k], *([place for _, place in side[:k]] for side in (lexical, dense))]
            shown = {place: current[place] for place in set().union(*lists)}
            self._scores.prepare(side.passage for each in shown.values() for side in (each.lexical, each.dense) if side)
            hits = {place: self._hit(place + 1, candidate) for place, candidate in shown.items()}
        fused_hits, lexical_hits, dense_hits = ([hits[place] for place in places] for places in lists)

        with search.timed("judging"):
            terms, matches = self._scores.query_terms(), self._count_matches()
            best = search.lexical_ranking.passages[:1].tolist()
            weak = bool(current) and is_weak(search, terms, self._scores[best[0]].terms if best else None)
            dead_ends = [] if self._is_current or not search.by_document else find_dead_ends(search)
        embedded = search.reader.embedded_share(search.view, search.dense)
        stale_files = list(self._is_current.values()).count(False)
        latency = {**search.latency_ms, "total": (time.perf_counter() - started) * 1000}
        return Results(
            query=search.text,
            mode=search.mode,
            terms=[term.label for term in search.query.terms],
            query_terms=terms,
            restrictions=[search.text[each.start : each.end] for each in search.query.constraints if not each.loosened],
            corrections=list(search.plan.corrected.corrections),
            completions=search.plan.completions,
            settled=search.plan.settled(search.text),
            matches=matches,
            weak=weak,
            dead_ends=dead_ends,
            notes=search.plan.notes,
            hits=fused_hits,
            lexical_hits=lexical_hits,
            dense_hits=dense_hits,
            stats=Stats(embedded, max(pending_files, stale_files), *search.lexical_ranking[2:], latency),
            settings=search.settings,
            weights=dict(zip(("lexical", "dense"), search.weights, strict=True)),
            dense_off=search.dense_off,
            origin=self,
        )

    def lexical_side(self, placed: Placed, rrf: float, returned: bool = True) -> LexicalSide:
        _, terms, bonuses, _ = self._scores[placed.passage]
        return LexicalSide(placed.rank, placed.score, rrf, placed.passage, terms, bonuses, returned)

    def excerpt(self, passage: int) -> Excerpt:
        stored, _, _, spans = self._scores[passage]
        text, line, headings, place, *_ = stored.passage
        kind, _, label = (place or (f"line {line}" if line else f"section {headings}")).partition(" ")
        lines_down = text.count("\n", 0, spans[0][0]) if spans and not stored.document_id else 0
        return Excerpt(
            passage=passage,
            line=line or None,
            match_line=line + lines_down if line else None,
            location=Location(kind, label),
            headings=headings,
            text=text,
            word_matches=spans,
        )

    def document_of(self, hit: Hit) -> OneDocument:
        return OneDocument(self.search.view, int(self._snapshot.layout.document_of[hit.passage]))

    def is_unchanged(self, hit: Hit) -> bool:
        row = self._snapshot.commit.find(os.fsencode(hit.file))
        return row is not None and current_stamp(row.path) == row.stamp

    def _count_matches(self) -> Matches | None:
        search = self.search
        if search.mode == "dense" or not search.by_document:
            return None
        count = len(search.matching_documents(search.dense_within, COUNT_LIMIT + 1))
        return Matches(min(count, COUNT_LIMIT), exact=count <= COUNT_LIMIT)

    def _current(self, candidates: Iterable[Candidate]) -> Iterable[Candidate]:
        commit = self._snapshot.commit
        for candidate in candidates:
            file = self._snapshot.file_of(candidate.passage)
            if file not in self._is_current:
                self._is_current[file] = current_stamp(commit.paths[file]) == commit.stamps[file]
            if self._is_current[file]:
                yield candidate

    def _hit(self, rank: int, candidate: Candidate) -> Hit:
        lexical, dense = candidate.lexical, candidate.dense
        shown = candidate.passage
        others = [placed.passage for placed in (lexical, dense) if placed and placed.passage != shown]
        stored = self._scores[shown].stored
        root, path = locate(self._snapshot, shown, self.search.reader.index.shown_roots)
        copies = self.search.view.copies.others_like(shown) if self.search.settings.collapse else []
        return Hit(
            **vars(self.excerpt(shown)),
            rank=rank,
            id=stored.document_id or path,
            root=root,
            path=path,
            title=stored.title,
            date=stored.date or None,
            skipped=self._snapshot.commit.notes[self._snapshot.file_of(shown)],
            score=candidate.score,
            lexical=self.lexical_side(lexical, candidate.lexical_rrf) if lexical else None,
            dense=DenseSide(dense.rank, dense.score, candidate.dense_rrf, dense.passage) if dense else None,
            pending=candidate.pending,
            pending_rrf=candidate.pending_rrf,
            name_rrf=candidate.name_rrf,
            copies=[os.fsdecode(self._snapshot.commit.paths[each]) for each in copies],
            other=self.excerpt(others[0]) if others else None,
            shown_path=f"{os.path.basename(root)}/{path}" if len(self.search.view.filters.roots) > 1 else path,
            stands_for_document=self.search.by_document,
            origin=self,
        )


def locate(snapshot: Snapshot, passage: int, roots: Iterable[Path]) -> tuple[str, str]:
    file = snapshot.file_of(passage)
    return split_path(os.fsdecode(snapshot.commit.paths[file]), roots)
