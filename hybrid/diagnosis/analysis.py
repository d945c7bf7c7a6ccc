"""Shows each step that the analyzer takes with a text."""

from hybrid.query.parser import parse
from hybrid.results import Analysis, AnalyzedWord
from hybrid.text.analyzer import analyze, is_russian
from hybrid.text.stop_words import STOP_WORDS


def analysis_of(text: str) -> Analysis:
    terms = ["+" * term.required + term.label for term in parse(text).terms]
    words = [
        AnalyzedWord(
            text[start:end], start, end, form, stem, "ru" if is_russian(form) else "en", form in STOP_WORDS, extra
        )
        for start, end, form, stem, extra in analyze(text)
    ]
    return Analysis(words, terms)
