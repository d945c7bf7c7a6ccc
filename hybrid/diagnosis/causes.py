"""Names the one cause that best explains why a side, or the fusion, does not show a document."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hybrid.diagnosis.evidence import Asked, Evidence
from hybrid.diagnosis.shading import best_sentence
from hybrid.diagnosis.standing import is_among
from hybrid.query.tree import Constraint, Filter, Not, Phrase
from hybrid.results import Cause
from hybrid.search.fusion import Candidate, Placed
from hybrid.search.pipeline import Search
from hybrid.store.top_k import Ranking

FOUND = Cause("found", "among the hits")

_COMMON_SHARE = 0.05  # of the passages
_MINOR_SHARE = 0.4  # of the idf of the query's words
_TELLING_SHARE = 0.25  # of the idf of the missing words
_WORDS_NAMED = 4


class Cut(NamedTuple):
    """The last place that counts as found, and the score there."""

    rank: int
    score: float

    @classmethod
    def of(cls, ranking: Ranking, rank: int) -> "Cut":
        return cls(rank, float(ranking.scores[:rank][-1]) if len(ranking.scores) else 0.0)


def unmet_constraints(search: Search, document: int) -> list[Constraint]:
    only, conditions = np.array([document], np.int32), search.conditions
    if is_among(document, search.dense_within):
        return []
    return [
        each
        for each in search.query.constraints
        if not len(conditions.listed(conditions.meeting([each.condition], only)))
    ]


def barring_cause(evidence: Evidence) -> Cause | None:
    """A condition of the query, which keeps the document from both sides."""
    unmet = unmet_constraints(evidence.search, evidence.document)
    if not unmet:
        return None
    clause = evidence.search.text[unmet[0].start : unmet[0].end]
    more = f" (and {len(unmet) - 1} more of the conditions)" if len(unmet) > 1 else ""
    match unmet[0].condition:
        case Filter() | Not(Filter()):
            return Cause("filtered_out", f"the filter {clause} leaves it out{more}")
        case Not():
            return Cause("excluded", f"{clause} excludes it{more}")
        case Phrase():
            return Cause("required_absent", f"it lacks the phrase {clause}{more}")
    return Cause("required_absent", f"it lacks {clause}{more}{_variants(evidence, '; it has ')}")


def lexical_cause(evidence: Evidence, placed: Placed | None, cut: Cut) -> Cause:
    if placed and placed.rank <= cut.rank:
        return FOUND
    search, missing, present = evidence.search, evidence.missing, evidence.present
    if not evidence.asked and placed:
        return Cause("outscored", "it meets the conditions, and those that come before it do too")
    if missing and not is_among(evidence.document, search.lexical_within):
        return Cause(
            "required_absent", f"all words must match, and it lacks {_named(missing)}{_variants(evidence, '; it has ')}"
        )
    if missing and evidence.languages:
        shared = f"only {_named(present)} {_is_or_are(present)} in both" if present else "no word matches"
        return Cause(
            "another_language", "the query is in {} and the document in {}: ".format(*evidence.languages) + shared
        )
    explained = sum(each.idf for each in missing if each.word.form in evidence.variants)
    if explained and (placed is None or explained >= _TELLING_SHARE * sum(each.idf for each in missing)):
        return Cause("other_form", _variants(evidence, "it writes "))
    if placed is None:
        return Cause("no_common_word", "it has none of the query's words" if missing else "the query has no words")
    elsewhere = [each for each in present if not _scores_in(search, each, placed.passage)]
    if elsewhere and placed.score + sum(each.score for each in elsewhere) >= cut.score:
        here = [each for each in present if each not in elsewhere]
        return Cause(
            "spread_over_passages", f"its best passage has {_named(here)}, but {_named(elsewhere)} only in others"
        )
    passages = search.view.snapshot.text_passages
    is_minor = sum(each.idf for each in present) < _MINOR_SHARE * sum(each.idf for each in evidence.asked)
    if present and is_minor and all(each.df > max(_COMMON_SHARE * passages, 2) for each in present):
        return Cause("only_common_words", f"it has only the common {_named(present)}, and lacks {_named(missing)}")
    if cause := _length_cause(evidence, placed, cut):
        return cause
    if missing:
        return Cause("missing_words", f"it lacks {_named(missing)}, and has only {_named(present)}")
    if elsewhere:
        return Cause("spread_over_passages", f"it has all the words, but its best passage lacks {_named(elsewhere)}")
    return Cause("outscored", "it has all the words, but others have them more often, closer together or in a title")


def dense_cause(evidence: Evidence, placed: Placed | None, cut: Cut) -> Cause:
    search, snapshot = evidence.search, evidence.search.view.snapshot
    if placed and placed.rank <= cut.rank:
        if evidence.document in snapshot.layout.document_of[search.dense_ranking.passages]:
            return FOUND
        return Cause(
            "missed_by_graph", f"the exact scan ranks it #{placed.rank}, but the HNSW graph did not propose it"
        )
    passages = [
        each for each in snapshot.passages_of(np.array([evidence.document])).tolist() if snapshot.has_text[each]
    ]
    dense = search.dense or search.reader.dense(search.view)
    waiting = sum(not (dense and dense.is_embedded(each)) for each in passages)
    if not passages:
        return Cause("not_indexed", "it has no text to embed")
    if waiting:
        part = "it is" if waiting == len(passages) else f"{waiting:,} of its {len(passages):,} passages are"
        return Cause("not_embedded", f"{part} not embedded yet; `hybrid index` does that")
    if placed is None:
        return Cause("not_asked", search.dense_off or "the query has no text for the model")
    distance = f"{cut.score - placed.score:.3f} below #{cut.rank}"
    if evidence.languages and _is_outranked_in_the_query_s_language(evidence, cut):
        return Cause(
            "another_language",
            "the model prefers {} passages, like the query, to this {} one".format(*evidence.languages),
        )
    sentence, cosine = best_sentence(search, placed.passage)
    if cosine >= cut.score:
        return Cause("diluted", f"the rest of its passage drowns a sentence that would be found alone: “{sentence}”")
    if placed.rank <= 2 * cut.rank:
        return Cause("far_in_meaning", f"a near miss: the model finds {placed.rank - 1:,} closer ({distance})")
    return Cause("far_in_meaning", f"the model finds {placed.rank - 1:,} documents closer in meaning ({distance})")


def fused_cause(search: Search, place: tuple[int, Candidate] | None, ahead: list[Candidate], k: int) -> Cause:
    """`ahead` are the hits shown."""
    if place and place[0] <= k:
        return FOUND
    depth = search.settings.depth
    sides = {"words": place[1].lexical, "meaning": place[1].dense} if place else {}
    counted = {name: placed.rank for name, placed in sides.items() if placed and placed.rank <= depth}
    if 0 in search.weights:
        silent = "meaning" if search.weights[0] else "words"
        return Cause(
            "outvoted", f"the weight of {silent} is 0, and the other side does not have it among its first {k}"
        )
    if not counted:
        return Cause("below_depth", f"neither side has it in its top {depth}, which is all that the fusion takes")
    votes = " and ".join(f"#{rank} by {name}" for name, rank in counted.items())
    both = sum(bool(each.lexical and each.dense) for each in ahead)
    if len(counted) == 1 and both:
        return Cause(
            "outvoted",
            f"it is {votes} alone, and {'all' if both == len(ahead) else both} of the hits have both sides' votes",
        )
    if len(counted) == 1:
        return Cause("outvoted", f"it is {votes}, and the other side gives it no vote")
    return Cause("outvoted", f"it is {votes}, and the hits stand higher on the whole")


def _length_cause(evidence: Evidence, placed: Placed, cut: Cut) -> Cause | None:
    """Tried: whether it would be found if length did not count."""
    search, lexical = evidence.search, evidence.search.view.lexical
    length, average = lexical.length_of(placed.passage), lexical.average_length
    if length <= average:
        return None
    blind = replace(
        search.settings, b=0, scorer="bm25" if search.settings.scorer == "tfidf" else search.settings.scorer
    )
    best = lexical.top(search.clauses, blind, cut.rank, by_document=True, within=search.lexical_within)
    if evidence.document not in search.view.snapshot.layout.document_of[best.passages]:
        return None
    return Cause("outweighed_by_length", f"its passage has {length} words, against an average of {average:.0f}")


def _is_outranked_in_the_query_s_language(evidence: Evidence, cut: Cut) -> bool:
    """In a collection that is all in the other language, the language explains nothing."""
    search = evidence.search
    documents = search.view.snapshot.layout.document_of[search.dense_ranking.passages[: min(cut.rank, 5)]].tolist()
    return 2 * sum(Evidence(search, each).languages is None for each in documents) > len(documents)


def _scores_in(search: Search, asked: Asked, passage: int) -> bool:
    return bool(
        search.view.lexical.explain(
            [search.plan.clauses[search.plan.terms.index(asked.word)]], search.settings, [passage]
        ).totals[0]
    )


def _variants(evidence: Evidence, opening: str) -> str:
    pairs = [f"“{written}” for “{asked}”" for asked, written in evidence.variants.items()]
    return opening + ", ".join(pairs[:_WORDS_NAMED]) if pairs else ""


def _named(words: Iterable[Asked]) -> str:
    forms = [f"“{each.word.written}”" for each in words]
    more = f" and {len(forms) - _WORDS_NAMED} more" if len(forms) > _WORDS_NAMED else ""
    return ", ".join(forms[:_WORDS_NAMED]) + more


def _is_or_are(words: list[Asked]) -> str:
    return "is" if len(words) == 1 else "are"
