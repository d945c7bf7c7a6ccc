"""Finds the documents that meet a query's conditions. Each step looks only at what the steps before have left."""

from collections.abc import Sequence

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.lexical.lookup import Clause
from hybrid.query.tree import ANY_FIELD, NAME, All, Condition, Either, Filter, Not, Phrase, Term, Word
from hybrid.search.likeness import find_example
from hybrid.search.plan import Plan
from hybrid.search.reader import Reader, View


class Conditions:
    work = (0, 0, 0)
    """Postings scanned, probes and two-pointer steps."""

    def __init__(self, reader: Reader, view: View, plan: Plan) -> None:
        self._reader, self._view, self._plan = reader, view, plan

    def meeting(self, conditions: Sequence[Condition], within: Array | None, negated: bool = False) -> Array | None:
        """In rising order. None stands for all documents, here and in `within`."""
        terms = [each for each in conditions if isinstance(each, Word | Phrase)]
        if terms:
            within = self.holding([self._clause(term, negated) for term in terms], within)
        others = (each for each in conditions if not isinstance(each, Word | Phrase))
        for condition in sorted(others, key=lambda each: isinstance(each, Not)):
            within = self._meeting_one(condition, within, negated)
        return within

    def holding(self, clauses: Sequence[Clause], within: Array | None) -> Array:
        documents, scanned, probes, steps = self._view.lexical.matching(clauses, within)
        self.work = self.work[0] + scanned, self.work[1] + probes, self.work[2] + steps
        return documents

    def listed(self, documents: Array | None) -> Array:
        return self._view.filters.live_documents if documents is None else documents

    def _meeting_one(self, condition: Filter | All | Either | Not, within: Array | None, negated: bool) -> Array | None:
        match condition:
            case All(parts):
                return self.meeting(parts, within, negated)
            case Either(parts):
                members = [m for part in parts if isinstance(part, Word | Phrase) for m in self._clause(part, negated)]
                found = [self.holding([members], within)] if members else []
                others = (part for part in parts if not isinstance(part, Word | Phrase))
                found += (self.listed(self._meeting_one(part, within, negated)) for part in others)
                flags = self._flags(np.concatenate(found))
            case Not(part):
                flags = ~self._flags(self.listed(self.meeting([part], within, not negated)))
            case Filter("like", name):  # a file is not like itself
                own = find_example(self._view, name).documents
                flags = ~self._flags(self._view.copies.with_copies(own)) & bool(own)
            case Filter("topic", words):
                topics = self._reader.topics(self._view)
                flags = topics.passing(words) if topics else self._flags(np.empty(0, np.int64))
            case _:
                flags = self._view.filters.passing(condition)
        documents = self.listed(within)
        kept: Array = documents[flags[documents]]
        return kept

    def _flags(self, documents: Array) -> Array:
        flags = np.zeros(len(self._view.snapshot.layout.order), np.bool_)
        flags[documents] = True
        return flags

    def _clause(self, term: Term, negated: bool) -> Clause:
        clause = self._plan.literal_clause(term) if negated else self._plan.clause(term)
        # The name field lacks the suffix, so only a key knows that "report.pdf" is there.
        is_name = isinstance(term, Phrase) and term.fields in (ANY_FIELD, 1 << NAME)
        return [*clause, *self._plan.keys_of(term.form, as_title=False)] if is_name else clause
