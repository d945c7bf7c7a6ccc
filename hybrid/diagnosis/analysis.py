"""Shows each step that the analyzer takes with a text."""

from hybrid.findings import Analysis, AnalyzedWord
from hybrid.query.parser import parse
from hybrid.query.tree import All, Condition, Either, Filter, Not, Query, field_prefix
from hybrid.text.analyzer import analyze, is_russian
from hybrid.text.stop_words import STOP_WORDS


def analysis_of(text: str, query: Query | None = None) -> Analysis:
    """`query` is what a search has made of the text."""
    query = query or parse(text)
    terms = [_written(each.condition, "+") for each in query.constraints] + [_written(word) for word in query.optional]
    words = [
        AnalyzedWord(
            text[start:end], start, end, form, stem, "ru" if is_russian(form) else "en", form in STOP_WORDS, extra
        )
        for start, end, form, stem, extra in analyze(text)
    ]
    return Analysis(words, terms)


def _written(condition: Condition, sign: str = "") -> str:
    match condition:
        case All(parts) | Either(parts):
            return f"{sign}({(' AND ' if isinstance(condition, All) else ' OR ').join(map(_written, parts))})"
        case Not(part):
            return f"-{_written(part)}"
        case Filter(kind, value):
            return f"{kind}:{value}"
    return f"{sign}{field_prefix(condition.fields)}{condition.label}"
