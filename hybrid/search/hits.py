"""Dresses a search's candidates as hits: their text, their place, and what each term added to the score."""

import os
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from hybrid.documents.stamps import current_stamp
from hybrid.results import (
    DenseSide,
    Excerpt,
    Hit,
    LexicalSide,
    Location,
    QueryTerm,
    Results,
    Span,
    Stats,
    TermScore,
)
from hybrid.search.fusion import Candidate, Placed
from hybrid.search.pipeline import OneDocument, Search
from hybrid.store.segment import StoredPassage
from hybrid.store.snapshot import Snapshot
from hybrid.text.analyzer import Token, analyze


class HitBuilder:
    def __init__(self, search: Search) -> None:
        self.search = search
        self._snapshot = search.view.snapshot
        self._frequencies = search.view.lexical.document_frequencies(search.query.terms)
        self._is_current: dict[int, bool] = {}
        self._matches: dict[int, tuple[StoredPassage, str, list[list[Token]]]] = {}

    def results(self, text: str, k: int, compare: bool, pending_files: int, started: float) -> Results:
        search, wanted = self.search, k
        while True:  # files that changed since they were indexed drop out, and others must take their places
            ranked = search.rank(wanted)
            current = list(islice(self._current(ranked), None if compare else k))
            if len(current) >= k or len(ranked) < wanted:
                break
            wanted = 4 * len(ranked)

        with search.timed("hits"):
            lexical = sorted(
                (each.lexical.rank, place) for place, each in enumerate(current) if compare and each.lexical
            )
            dense = sorted((each.dense.rank, place) for place, each in enumerate(current) if compare and each.dense)
            lists = [range(len(current))[:k], *([place for _, place in side[:k]] for side in (lexical, dense))]
            hits = {place: self._hit(place + 1, current[place]) for place in set().union(*lists)}
        fused_hits, lexical_hits, dense_hits = ([hits[place] for place in places] for places in lists)

        terms, ranking = search.query.terms, search.lexical_ranking
        embedded = search.reader.embedded_share(search.view)
        stale_files = list(self._is_current.values()).count(False)
        latency = {**search.latency_ms, "total": (time.perf_counter() - started) * 1000}
        return Results(
            query=text,
            mode=search.mode,
            terms=[term.label for term in terms],
            query_terms=[
                QueryTerm(t.label, t.form, df, t.required) for t, df in zip(terms, self._frequencies, strict=True)
            ],
            hits=fused_hits,
            lexical_hits=lexical_hits,
            dense_hits=dense_hits,
            stats=Stats(embedded, max(pending_files, stale_files), *ranking[2:], latency),
            settings=search.settings,
            dense_off=search.dense_off,
        )

    def lexical_side(self, placed: Placed, rrf: float, returned: bool = True) -> LexicalSide:
        _, searched, matches = self._read(placed.passage)
        terms, lexical = [], self.search.view.lexical
        for term, df, tokens in zip(self.search.query.terms, self._frequencies, matches, strict=True):
            if tokens:
                frequencies = len(tokens), sum(token.form == term.form for token in tokens)
                idf, score = lexical.explain_term(term, placed.passage, frequencies, df, self.search.settings)
                written = searched[tokens[0].start : tokens[0].end]
                form_tf = frequencies[1] if term.favours_form and self.search.settings.form_share else None
                terms.append(TermScore(term.label, written, len(tokens), df, idf, score, form_tf))
        return LexicalSide(placed.rank, placed.score, rrf, placed.passage, terms, returned=returned)

    def excerpt(self, passage: int) -> Excerpt:
        stored, _, matches = self._read(passage)
        text, line, headings, place = stored.passage
        spans = _joined((token.start, token.end) for tokens in matches for token in tokens if token.end <= len(text))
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

    def _current(self, candidates: list[Candidate]) -> Iterable[Candidate]:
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
        stored = self._read(shown)[0]
        root, path = locate(self._snapshot, shown, self.search.reader.index.shown_roots)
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
            other=self.excerpt(others[0]) if others else None,
            stands_for_document=self.search.by_document,
            origin=self,
        )

    def _read(self, passage: int) -> tuple[StoredPassage, str, list[list[Token]]]:
        """The passage, all the text that was indexed for it, and each term's occurrences there."""
        if passage not in self._matches:
            stored, terms = self._snapshot.passage(passage), self.search.query.terms
            searched, texts = f"{stored.passage.text}\n{stored.names}", {term.label.removeprefix("=") for term in terms}
            tokens = [token for token in analyze(searched) if token.stem in texts or token.form in texts]
            self._matches[passage] = stored, searched, [list(filter(term.matches, tokens)) for term in terms]
        return self._matches[passage]


def _joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap or touch made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def locate(snapshot: Snapshot, passage: int, roots: Iterable[Path]) -> tuple[str, str]:
    file = snapshot.file_of(passage)
    return split_path(os.fsdecode(snapshot.commit.paths[file]), roots)


def split_path(file: str, roots: Iterable[Path]) -> tuple[str, str]:
    """The root that holds a file, and the path from there. A file that is its own root is shown from its folder."""
    for root in map(str, roots):
        if file.startswith(prefix := os.path.join(root, "")):
            return root, file[len(prefix) :].replace(os.sep, "/")
    return os.path.split(file)
