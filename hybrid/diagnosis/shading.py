"""What carried a passage's vector score: each sentence and word is taken out, and the rest embedded again."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence

from hybrid.child import JobOverError
from hybrid.documents.model import embedded_text
from hybrid.findings import Shade, Shading
from hybrid.progress import Job
from hybrid.results import Span
from hybrid.search.pipeline import Search
from hybrid.text.analyzer import analyze
from hybrid.text.stop_words import STOP_WORDS

_SENTENCE = re.compile(r"\S.*?(?:[.!?…](?=\s)|(?=\n\s*\n)|\Z)", re.DOTALL)
_MAX_SENTENCES, _MAX_WORDS = 24, 48
_SHORTEST_SENTENCE = 40  # scraps lie near every query
_CHUNK_TEXTS = 2  # a query that arrives meanwhile waits for one chunk


def shade(search: Search, passage: int, job: Job) -> Shading:
    """Of a long passage's words, those of the weightiest sentences are tried."""
    stored = search.view.snapshot.passage(passage)
    text = stored.passage.text
    whole = cosines_without(search, passage, [[]], job)[0]

    spans = _sentences(text)
    cosines = cosines_without(search, passage, [[span] for span in spans], job) if len(spans) > 1 else []
    sentences = [Shade(*span, whole - cosine) for span, cosine in zip(spans, cosines, strict=False)]

    places: dict[str, list[Span]] = defaultdict(list)
    tokens = [token for token in analyze(text) if not token.is_extra and token.form not in STOP_WORDS]
    for token in tokens:
        places[token.stem].append((token.start, token.end))
    weightiest = sorted(sentences, key=lambda each: -each.drop) or [Shade(0, len(text), 0.0)]
    stems = dict.fromkeys(token.stem for each in weightiest for token in tokens if each.start <= token.start < each.end)
    tried = [places[stem] for stem in stems][:_MAX_WORDS]
    drops = zip(tried, cosines_without(search, passage, tried, job), strict=True)
    words = [Shade(*span, whole - cosine) for own, cosine in drops for span in own]
    return Shading(passage, whole, sentences, sorted(words, key=lambda each: each.start))


def best_sentence(search: Search, passage: int) -> tuple[str, float]:
    """The start of the sentence that is closest to the query alone, and its cosine, if there are several."""
    text = search.view.snapshot.passage(passage).passage.text
    sentences = [text[start:end] for start, end in _sentences(text) if end - start >= _SHORTEST_SENTENCE]
    if len(sentences) < 3 or search.vector is None:
        return "", -1.0
    cosines = search.reader.model.interactive_encoder().encode_documents(sentences, Job()) @ search.vector
    return textwrap.shorten(sentences[int(cosines.argmax())], 90, placeholder="…"), float(cosines.max())


def cosines_without(search: Search, passage: int, removals: Sequence[Sequence[Span]], job: Job) -> list[float]:
    """The title and headings that were embedded with the passage stay."""
    stored, encoder = search.view.snapshot.passage(passage), search.reader.model.interactive_encoder()
    context = embedded_text(stored.title, stored.passage).removesuffix(stored.passage.text.strip())
    query, cosines = encoder.encode_query(search.plan.natural_text) if search.vector is None else search.vector, []
    for start in range(0, len(removals), _CHUNK_TEXTS):
        if job.over:
            raise JobOverError
        texts = [context + _without(stored.passage.text, spans) for spans in removals[start : start + _CHUNK_TEXTS]]
        cosines += (encoder.encode_documents(texts, job) @ query).tolist()
    return cosines


def _sentences(text: str) -> list[Span]:
    """Where there are too many, neighbours are taken together."""
    spans = [match.span() for match in _SENTENCE.finditer(text)]
    step = -(-len(spans) // _MAX_SENTENCES) or 1
    return [(spans[at][0], spans[at : at + step][-1][1]) for at in range(0, len(spans), step)]


def _without(text: str, spans: Sequence[Span]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end + (text[end : end + 1] == " ") :]
    return text.strip()
