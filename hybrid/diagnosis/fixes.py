"""Proposes changes that may find a document, runs each, and keeps those that show it or halve its rank."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hybrid.child import JobOverError
from hybrid.diagnosis.causes import unmet_constraints
from hybrid.diagnosis.evidence import Evidence
from hybrid.diagnosis.standing import exact_top, fused_place, true_places
from hybrid.diagnosis.why import Case
from hybrid.diagnosis.word_pairs import pair_words
from hybrid.documents.cuts import MAX_LENGTH
from hybrid.errors import ModelUnavailableError
from hybrid.findings import Fix, Why
from hybrid.lexical.lookup import Member
from hybrid.progress import Job
from hybrid.query.parser import MAX_QUERY_LENGTH
from hybrid.query.words import read_piece
from hybrid.search.dead_ends import without
from hybrid.search.pipeline import Search
from hybrid.settings import option_for
from hybrid.text.analyzer import analyze, fold, stem

_PASSAGES_READ, _WORDS_TRIED, _KEPT = 3, 3, 4


class _Proposal(NamedTuple):
    kind: Any
    description: str
    query: str
    changes: dict[str, Any]


def with_fixes(why: Why, job: Job) -> Why:
    if not isinstance(why.origin, Case) or why.fused.cause == "not_indexed":
        return why
    if why.fused.rank == 1 and why.lexical.cause == "found":
        return why
    # Where the fusion shows it already, what is left to mend is the side of words.
    counted = 2 if why.fused.cause == "found" else 1
    evidence, before = why.origin.evidence, _merit(why.fused.rank, why.lexical.rank)[:counted]
    fixes = []
    for proposal in [*_rewrites(why, evidence, job), *_settings(why, evidence.search)]:
        if job.over:
            raise JobOverError
        fix = _try(proposal, evidence)
        if fix and _merit(fix.rank, fix.lexical_rank)[:counted] < before and fix.rank <= max(why.k, before[0] / 2):
            fixes.append(fix)
    fixes.sort(key=lambda fix: _merit(fix.rank, fix.lexical_rank))
    rewrites, adjustments = ([fix for fix in fixes if bool(fix.options) == kind][:_KEPT] for kind in (False, True))
    return replace(why, fixes=rewrites, adjustments=adjustments)


def _merit(rank: int | None, lexical_rank: int | None) -> tuple[float, float]:
    return rank or math.inf, lexical_rank or math.inf


def _try(proposal: _Proposal, evidence: Evidence) -> Fix | None:
    original, document = evidence.search, evidence.document
    if not proposal.query.strip() or len(proposal.query) > MAX_QUERY_LENGTH:
        return None
    if original.text[-1:].isspace() and not proposal.query[-1].isspace():  # or its last word would be a prefix again
        proposal = proposal._replace(query=f"{proposal.query} ")
    settings = replace(original.settings, **proposal.changes)
    search = Search(
        original.reader,
        proposal.query,
        "hybrid",
        settings,
        view=original.view,
        plain=original.is_plain,
        typing=original.is_typing,
    )
    if not (place := fused_place(search, document)):
        return None
    by_words = true_places(search, "lexical", [document]).get(document)
    rule = proposal.changes.get("extra_synonyms", [""])[-1]
    return Fix(
        kind=proposal.kind,
        description=proposal.description,
        query=proposal.query,
        options=["--synonym", rule]
        if rule
        else [part for each in proposal.changes.items() for part in option_for(*each)],
        rank=place[0],
        lexical_rank=by_words.rank if by_words else None,
        synonym=rule,
        settings=settings,
    )


def _rewrites(why: Why, evidence: Evidence, job: Job) -> Iterator[_Proposal]:
    search, text = evidence.search, evidence.search.text
    if unmet := unmet_constraints(search, evidence.document):
        clauses = " ".join(text[each.start : each.end] for each in unmet)
        yield _Proposal("clause", f"without {clauses}", without(text, unmet), {})

    typed = {each.word.form: fold(search.plan.typed(each.word)) for each in evidence.missing}
    own_words = {**_words_by_meaning(evidence, job), **evidence.variants}
    own_words = {form: own_words[form] for form in [form for form in typed if form in own_words][: 2 * _WORDS_TRIED]}
    for form, own in list(own_words.items())[:_WORDS_TRIED]:
        kind = "spelling" if form in evidence.variants else "word"
        yield _Proposal(kind, f"{typed[form]} → {own}", _replaced(text, {typed[form]: own}), {})
        rules = (*search.settings.extra_synonyms, f"{form} => {form}, {own}")
        yield _Proposal("synonym", f"synonym: {form} also finds {own}", text, {"extra_synonyms": rules})
    if len(own_words) > 1:
        description = ", ".join(f"{typed[form]} → {own}" for form, own in own_words.items())
        yield _Proposal("word", description, _replaced(text, {typed[form]: own for form, own in own_words.items()}), {})

    lacking = [each.word for each in evidence.missing if each.df and each.word in search.query.optional]
    if evidence.present and not unmet:
        for words in dict.fromkeys([*((word,) for word in lacking[:_WORDS_TRIED]), tuple(lacking)]):
            if words and (shorter := _replaced(text, {typed[word.form]: "" for word in words})) != text:
                named = ", ".join(typed[word.form] for word in words) if len(words) < 4 else "the words that it lacks"
                yield _Proposal("clause", f"without {named}", shorter, {})
    if not unmet and why.fused.cause != "found" and (word := _telling_word(evidence)):
        yield _Proposal("word", f"add its word {word}", f"{text.rstrip()} {word}", {})


def _settings(why: Why, search: Search) -> Iterator[_Proposal]:
    settings = search.settings
    by_words, by_meaning = why.lexical.rank or math.inf, why.dense.rank or math.inf
    favoured = "lexical_weight" if by_words < by_meaning else "dense_weight"
    proposals: list[tuple[bool, str, dict[str, Any]]] = [
        (settings.all_words, "match any word", {"all_words": False}),
        (bool(search.plan.corrected.pieces), "keep the words as typed", {"typos": False}),
        (why.lexical.cause == "outweighed_by_length", "hold length less against it", {"b": round(settings.b / 3, 2)}),
        (
            True,
            f"trust {'words' if by_words < by_meaning else 'meaning'} more",
            {favoured: min(3 * getattr(settings, favoured), 1000) or 1},
        ),
        (settings.rrf_constant > 1, "let one side's high rank count for more", {"rrf_constant": 1}),
        (settings.depth < max(by_words, by_meaning) <= 1000, "fuse deeper", {"depth": 1000}),
    ]
    if why.fused.cause != "found":
        yield from (_Proposal("setting", text, search.text, changes) for applies, text, changes in proposals if applies)


def _words_by_meaning(evidence: Evidence, job: Job) -> dict[str, str]:
    """For missing words: the closest in the document's best passages, unless the query has that too."""
    search, only = evidence.search, np.array([evidence.document], np.int32)
    passages = exact_top(search, "dense")(_PASSAGES_READ, by_document=False, within=only).passages.tolist()
    text = " ".join(search.view.snapshot.passage(each).passage.text for each in passages)
    if text and evidence.missing:
        with contextlib.suppress(ModelUnavailableError):
            asked, encoder = [each.word.form for each in evidence.missing], search.reader.model.interactive_encoder()
            pairs, _ = pair_words(asked, text[: f"{text} ".rfind(" ", 0, MAX_LENGTH + 1)], encoder, job)
            known = {stem(each.word.form) for each in evidence.asked}
            return {pair.term: fold(pair.matched) for pair in pairs if stem(fold(pair.matched)) not in known}
    return {}


def _telling_word(evidence: Evidence) -> str:
    """The rarest word of its title, which a searcher may well remember."""
    search = evidence.search
    title = search.view.snapshot.passage(int(search.view.snapshot.layout.first_passage[evidence.document])).title
    asked = {each.word.label for each in evidence.asked}
    words = [
        word
        for word in read_piece(title).words
        if word.form.isalpha() and not word.is_stop_word and word.label not in asked
    ]
    frequencies = search.view.lexical.document_frequencies([Member(word) for word in words])
    return min(zip(frequencies, (word.form for word in words), strict=True), default=(0, ""))[1]


def _replaced(text: str, words: dict[str, str]) -> str:
    typed = text.split()
    for token in reversed(analyze(text)):
        if token.form in words and not token.is_extra:
            text = text[: token.start] + words[token.form] + text[token.end :]
    pieces = (piece if piece in typed else piece.strip(".,:_").rstrip("-") for piece in text.split())
    return " ".join(filter(None, pieces))
