"""Breaks passages' lexical scores down into terms and bonuses, with the numbers that ranking itself used."""

from collections.abc import Iterable
from typing import NamedTuple

from hybrid.lexical.fields import headings_text
from hybrid.lexical.lookup import Member, term_count
from hybrid.query.tree import BODY, FIELD_NAMES, KEY, Term, alternatives_in, field_prefix
from hybrid.results import QueryTerm, Span, TermScore
from hybrid.search.highlights import Occurrences, joined
from hybrid.search.pipeline import Search
from hybrid.store.segment import StoredPassage
from hybrid.store.top_k import SCORE_UNIT


class Breakdown(NamedTuple):
    stored: StoredPassage
    terms: list[TermScore]
    bonuses: dict[str, float]
    matches: list[Span]


class _Column(NamedTuple):
    """A member's place among the kernel's terms."""

    typed: Term | None
    member: Member
    number: int
    has_form: bool
    """The next term is its typed form."""


class TermScores:
    def __init__(self, search: Search) -> None:
        self._search, self._known = search, dict[int, Breakdown]()
        self._columns: list[_Column] = []
        number, settings = 0, search.settings
        for typed, clause in zip([*search.plan.terms, None], search.clauses, strict=False):
            for member in clause:
                has_form = term_count([member], settings.form_share * settings.is_full) > 1
                self._columns.append(_Column(typed, member, number, has_form))
                number += 1 + has_form

    def query_terms(self) -> list[QueryTerm]:
        plan, optional = self._search.plan, {*self._search.query.optional, *self._search.query.favoured}
        optional.update(*(alternatives_in(each.condition) for each in plan.query.constraints))
        terms = []
        for term, clause, df in zip(plan.terms, plan.clauses, plan.frequencies, strict=True):
            also = [
                each.term.form
                for each in clause
                if each.term.form != term.form and each.source not in ("prefix", "form") and "*" not in each.term.label
            ]
            terms.append(
                QueryTerm(
                    term.label, term.form, df, term not in optional, field_prefix(term.fields) + term.written, also
                )
            )
        return terms

    def __getitem__(self, passage: int) -> Breakdown:
        if passage not in self._known:
            self.prepare([passage])
        return self._known[passage]

    def prepare(self, passages: Iterable[int]) -> None:
        """Many at once cost little more than one."""
        search, unknown = self._search, sorted(set(passages) - self._known.keys())
        if not unknown:
            return
        totals, scores, frequencies, df = search.view.lexical.explain(search.clauses, search.settings, unknown)
        rows, by_term = zip(unknown, totals.tolist(), scores.tolist(), frequencies.tolist(), strict=True), df.tolist()
        for passage, total, own_scores, own_frequencies in rows:
            self._known[passage] = self._break_down(
                search.view.snapshot.passage(passage), total, own_scores, own_frequencies, by_term
            )

    def _break_down(
        self, stored: StoredPassage, total: int, scores: list[int], frequencies: list[list[int]], df: list[int]
    ) -> Breakdown:
        texts = stored.passage.text, stored.title, headings_text(stored.passage), stored.name
        body = Occurrences(texts[BODY], (each.member.term for each in self._columns if frequencies[each.number][BODY]))
        terms, matches, bonuses = [], [], {"proximity": total - sum(scores), "name": 0}
        for typed, member, number, has_form in self._columns:
            counts, term = frequencies[number], member.term
            spans = body.of(term) if counts[BODY] else []
            matches += spans
            if typed is None:
                bonuses["name"] += scores[number]
            elif scores[number]:
                field = next(field for field, count in enumerate(counts) if count)
                first = (spans or Occurrences(texts[field], [term]).of(term))[:1]
                terms.append(
                    TermScore(
                        term=term.label,
                        matched=texts[field][slice(*first[0])] if first else term.form,
                        tf=counts[BODY],
                        df=df[number],
                        idf=self._search.view.lexical.idf(df[number]),
                        score=scores[number] / SCORE_UNIT,
                        form_tf=frequencies[number + 1][BODY] if has_form else None,
                        fields={FIELD_NAMES[field]: counts[field] for field in range(BODY + 1, KEY) if counts[field]},
                        source=member.source,
                        typed=self._search.plan.typed(typed),
                    )
                )
        return Breakdown(
            stored, terms, {name: each / SCORE_UNIT for name, each in bonuses.items() if each}, joined(matches)
        )
