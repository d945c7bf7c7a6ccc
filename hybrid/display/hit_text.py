"""A hit as Rich text: its place, its passage, and the arithmetic of its score. Users' text is never markup."""

import re

from rich.text import Text

from hybrid.display.palette import GLYPHS, Palette
from hybrid.display.words import fraction, number, one_line, printable
from hybrid.results import Excerpt, Hit, Results, TermScore
from hybrid.settings import Settings

_BAR_CELLS = 8
_MAX_TERM_WIDTH = 16
_SNIPPET_LEAD = 30
_RUN = re.compile("[^ ]+")
_draws_a_line = re.compile(r"[-=~^*#_|+]{4,}").fullmatch  # a shorter run may be an operator
_BONUSES = {"proximity": "the words stand close", "name": "the query is its name or title"}
_SOURCES = {
    "synonym": "synonym of {}",
    "typo": "for {}",
    "fuzzy": "near {}",
    "prefix": "from {}…",
    "kin": "akin to {}",
    "form": "a form of {}",
}


def name_of(hit: Hit) -> str:
    """Title and headings; failing a title, the record's id or the file's name."""
    title = hit.title or (hit.id if hit.is_record else hit.file.name)
    return one_line(f"{title} › {hit.headings}" if hit.headings else title)


def glyph_of(hit: Hit, palette: Palette) -> Text:
    """A hit that only passes a filter was found by neither side."""
    if hit.lexical and not (hit.lexical.score or hit.dense):
        return Text("·", palette.muted)
    return Text(GLYPHS[hit.found_by], palette.of(hit.found_by))


def scorer_name(settings: Settings) -> str:
    return "TF-IDF" if settings.scorer == "tfidf" else "BM25"


def fusion_name(settings: Settings) -> str:
    return "RRF" if settings.fusion == "rrf" else "sum"


def fused_score(hit: Hit) -> str:
    """Five characters."""
    return fraction(hit.score, 4) if hit.score < 1 else f"{hit.score:.3f}"[:5]


def own_place(excerpt: Excerpt) -> str:
    """Such as "page 3"; empty where the line or the headings already tell."""
    kind, label = excerpt.location.kind, excerpt.location.label
    if kind == "line" or not label or f" › {label} › " in f" › {excerpt.headings} › ":
        return ""
    return one_line(label if label.casefold().startswith(f"{kind} ") else f"{kind} {label}")


def place_of(hit: Hit) -> str:
    record = f" [{hit.id}]" if hit.is_record and hit.line else ""
    return one_line(
        f"{hit.shown_path}{f':{hit.line}' if hit.line else ''}{record}{f', {own_place(hit)}' * bool(own_place(hit))}"
    )


def copies_text(hit: Hit) -> str:
    return f"  +{len(hit.copies):,} {'copy' if len(hit.copies) == 1 else 'copies'}" if hit.copies else ""


def highlighted(excerpt: Excerpt, palette: Palette) -> Text:
    if isinstance(excerpt, Hit) and not excerpt.text:
        return Text(
            one_line(f"Found by its name. {f'Not read: {excerpt.skipped}.' if excerpt.skipped else 'It has no text.'}")
        )
    text = Text(printable(excerpt.text))
    for span in set(excerpt.meaning_matches) - set(excerpt.word_matches):
        text.stylize(palette.meaning_match, *span)
    for span in excerpt.word_matches:
        text.stylize(palette.word_match, *span)
    return text


def _focus_of(excerpt: Excerpt, reach: int) -> int:
    """The offset of the match after which most different matched words come within `reach` characters."""
    spans = excerpt.word_matches or excerpt.meaning_matches
    words = [(start, excerpt.text[start:end].lower()) for start, end in spans[:100]]
    starts = (start for start, _ in words)
    return max(starts, key=lambda at: len({word for start, word in words if at <= start < at + reach}), default=0)


def snippet(excerpt: Excerpt, palette: Palette, length: int) -> Text:
    """One line around the best matches."""
    start = max(_focus_of(excerpt, length - _SNIPPET_LEAD) - _SNIPPET_LEAD, 0)
    if start:
        start = excerpt.text.find(" ", start, start + _SNIPPET_LEAD) + 1 or start
    whole, parts, runs, size = highlighted(excerpt, palette), ["…"] if start else [], [], int(start > 0)
    for run in _RUN.finditer(one_line(whole.plain[start : start + 3 * length])):
        if not _draws_a_line(run[0]) and size <= length:
            runs.append((start + run.start(), start + run.end(), size))
            parts.append(f"{run[0]} ")
            size += len(parts[-1])
    line = Text("".join(parts).removesuffix(" "))
    for begin, end, style in whole.spans:
        for first, stop, at in runs if start < end and begin < start + 3 * length else ():
            if begin < stop and first < end:
                line.stylize(style, at + max(begin - first, 0), at + min(end, stop) - first)
    line.truncate(length, overflow="ellipsis")
    return line


def breakdown(hit: Hit, results: Results, palette: Palette, max_terms: int = 100) -> list[Text]:
    mode, settings, lines = results.mode, results.settings, []
    if mode != "dense":
        lines += _lexical_lines(hit, settings, palette, max_terms)
    if mode != "lexical":
        lines.append(_dense_line(hit, settings, palette))
    if hit.miss:
        side = "words" if hit.found_by == "meaning" else "meaning"
        lines.append(Text.assemble(("missed ", "bold"), (f"by {side}: ", palette.muted), one_line(hit.miss.message)))
    if mode == "hybrid":
        lines.append(_fusion_line(hit, results, palette))
    if hit.reranked and hit.reranked.score is not None:
        moved = f"  was #{hit.reranked.previous_rank}"
        lines.append(Text.assemble((f"rerank #{hit.rank} {hit.reranked.score:.2f}", "bold"), (moved, palette.muted)))
    return lines


def _lexical_lines(hit: Hit, settings: Settings, palette: Palette, max_terms: int) -> list[Text]:
    label, side = Text(f"{scorer_name(settings):<7}", f"bold {palette.words}"), hit.lexical
    if side is None:
        return [Text.assemble(label, ("not found by words", palette.muted))]
    if not side.terms:
        return [Text.assemble(label, ("meets the query's conditions, with no word to score", palette.muted))]
    terms = sorted(side.terms, key=lambda term: -term.score)
    shown = terms if len(terms) <= max_terms else terms[: max_terms - 1]
    width = min(max(map(len, [*map(_word_of, terms), *side.bonuses])), _MAX_TERM_WIDTH)
    df_width = max(len(f"{term.df:,}") for term in terms)
    total = f"#{side.rank} {number(side.score)}"
    parts = [(_word_of(term), term.score, _term_details(term, df_width)) for term in shown]
    parts += [(name, score, _BONUSES[name]) for name, score in side.bonuses.items()]
    lines: list[Text] = []
    for text, score, details in parts:
        name = Text(one_line(text), palette.words)
        name.truncate(width, overflow="ellipsis", pad=True)
        lines.append(
            Text.assemble(
                *(("       ", " " * len(total)) if lines else (label, (total, "bold"))),
                "  ",
                name,
                " ",
                (_bar(score / side.score), palette.words),
                f" {number(score):>5} {score / side.score:4.0%}",
                (f"  {details}", palette.muted),
            )
        )
    if rest := terms[len(shown) :]:
        summary = f"{len(rest)} more terms: {sum(term.score for term in rest):.2f}"
        lines.append(Text(" " * (9 + len(total)) + summary, palette.muted))
    return lines


def _word_of(term: TermScore) -> str:
    """As the passage has it, since a stem such as copi is no word."""
    return term.matched.lower() if term.term.isalpha() else term.term.removeprefix("=") if term.source else term.term


def _term_details(term: TermScore, df_width: int) -> str:
    details = [
        f"tf {term.tf:<2} df {term.df:<{df_width},} idf {number(term.idf)}",
        "" if term.form_tf in (None, term.tf) else f"{term.form_tf} in the typed form",
        f"in {', '.join(term.fields)}" if term.fields else "",
        one_line(_SOURCES[term.source].format(term.typed)) if term.source else "",
    ]
    return "  ".join(filter(None, details))


def _dense_line(hit: Hit, settings: Settings, palette: Palette) -> Text:
    line, side = Text.assemble(("vector ", f"bold {palette.meaning}")), hit.dense
    if side is None:
        return line.append(
            "no text to embed"
            if not hit.text
            else "not embedded yet"
            if hit.pending
            else f"not in the top {settings.depth}",
            palette.muted,
        )
    line.append(f"#{side.rank} {fraction(side.score, 3)}", "bold")
    for pair in side.terms:
        if pair.term != pair.matched.lower():
            line.append_text(Text.assemble("  ", one_line(pair.term), (" ≈ ", palette.muted)))
            line.append(one_line(pair.matched), palette.meaning_match)
            line.append(f" {fraction(pair.score, 2)}", palette.muted)
    if same := [pair.matched for pair in side.terms if pair.term == pair.matched.lower()]:
        line.append(f"  same: {one_line(', '.join(same))}", palette.muted)
    return line


def _fusion_line(hit: Hit, results: Results, palette: Palette) -> Text:
    settings, (by_words, by_meaning) = results.settings, results.weights.values()

    def part(weight: float, rank: int, worth: float) -> str:
        return f"{weight:.3g}/({settings.rrf_constant:g}+{rank})" if settings.fusion == "rrf" else fraction(worth, 4)

    parts = [
        Text(part(weight, side.rank, side.rrf), colour) if side and side.returned else Text("0", palette.muted)
        for side, weight, colour in ((hit.lexical, by_words, palette.words), (hit.dense, by_meaning, palette.meaning))
    ]
    if (hit.pending_rrf or hit.name_rrf) and hit.lexical:
        credit = part(by_meaning, hit.lexical.rank, hit.score - hit.lexical.rrf)
        parts[1] = Text(f"{credit} {'for its name' if hit.name_rrf else 'assumed'}", palette.muted)
    return Text.assemble(
        (f"{fusion_name(settings):<7}", "bold"), Text(" + ").join(parts), " = ", (fused_score(hit), "bold")
    )


def _bar(share: float) -> str:
    cells, half = divmod(max(round(min(share, 1) * _BAR_CELLS * 2), 1), 2)
    return ("━" * cells + "╸" * half).ljust(_BAR_CELLS)
