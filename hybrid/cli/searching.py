"""The commands that answer a query: search, similar, why and analyze."""

import shlex
from argparse import Namespace
from pathlib import Path

import hybrid
from hybrid.cli import inspection, output
from hybrid.cli.messages import Messages
from hybrid.cli.opening import open_any, place_of
from hybrid.cli.ranking_options import repeated_options, settings_of
from hybrid.display.remarks import WEAK, corrections_text, dropped
from hybrid.display.words import counted, percent
from hybrid.errors import HybridError, ModelUnavailableError
from hybrid.results import Results, to_json
from hybrid.settings import Mode, Settings


def search(arguments: Namespace, messages: Messages) -> int:
    """`similar` too."""
    query = " ".join(arguments.query) if arguments.command == "search" else ""
    if arguments.command == "search" and not query.strip():
        raise HybridError("the query is empty; give some words")
    if arguments.json and (arguments.only_paths or arguments.null):
        raise HybridError("--json has the paths already; leave out --files and -0")
    with open_any(arguments.target, messages, with_model=arguments.mode != "lexical") as collection:
        settings = settings_of(arguments, place_of(arguments, collection))
        model_problem = _catch_up(collection, query, arguments.mode, settings, arguments.no_refresh)
        query = query or collection.like(arguments.files)
        results = collection.search(
            query, arguments.mode, arguments.k, settings=settings, explain=arguments.explain, rerank=arguments.rerank
        )
        collection.log_query(results)
        trace = collection.trace(results) if arguments.trace else None
        strips = collection.closest_words(results, collection.term_strips(results, bins=40)) if trace else []
    messages.clear()
    if arguments.json:
        output.print_json(to_json(results) | ({"strips": strips, "trace": trace} if trace else {}))
    elif arguments.only_paths or arguments.null:
        output.print_paths(
            (Path(each) for hit in results.hits for each in (str(hit.file), *hit.copies)), arguments.null
        )
    else:
        output.print_hits(results, arguments.explain)
        if trace:
            inspection.print_trace(strips, trace)
    _tell_how_it_was_read(results, messages)
    _tell_what_is_missing(results, model_problem, messages)
    return 0 if results.hits else 1


def why(arguments: Namespace, messages: Messages) -> int:
    query = " ".join(arguments.query[:-1])
    if not query.strip():
        raise HybridError("give a query and then a file, as in: hybrid why 'tax refund' letter.pdf")
    with open_any(arguments.target, messages, with_model=True) as collection:
        settings = settings_of(arguments, place_of(arguments, collection))
        if problem := _catch_up(collection, query, "hybrid", settings, arguments.no_refresh):
            messages.notice(problem)
        why = collection.why(query, arguments.query[-1], arguments.k, settings=settings)
        shading = collection.shade(why) if arguments.shade else None
    messages.clear()
    if arguments.json:
        output.print_json(to_json(why) | {"shading": shading})
    else:
        inspection.print_why(why, shading, repeated_options(arguments))
    return 0


def _catch_up(collection: "hybrid.Collection", query: str, mode: Mode, settings: Settings, no_refresh: bool) -> str:
    """Returns why the model is unavailable, if it is."""
    if not (no_refresh and collection.is_indexed):
        try:
            collection.catch_up(query, settings=settings, embed=mode != "lexical")
        except ModelUnavailableError as error:
            if mode == "dense":
                raise
            return str(error)
    return ""


def _tell_how_it_was_read(results: Results, messages: Messages) -> None:
    for note in results.notes:
        messages.notice(note)
    if results.corrections:
        messages.notice(f"{corrections_text(results)}; --no-typos keeps what you typed")
    if results.dead_ends:
        first = results.dead_ends[0]
        causes = "; ".join(each.message for each in results.dead_ends if each.query == first.query)
        offer = f"; without {dropped(results)}: hybrid search {shlex.quote(first.query)}"
        messages.notice(causes + offer if first.query else causes)
    if results.weak:
        messages.notice(WEAK)


def _tell_what_is_missing(results: Results, model_problem: str, messages: Messages) -> None:
    if results.dense_off:
        messages.notice(f"searching by words only: {model_problem or results.dense_off}")
    elif results.mode != "lexical" and results.stats.embedded < 1:
        messages.notice(
            f"{percent(results.stats.embedded)} of the passages are embedded; `hybrid index` embeds the rest"
        )
    if results.stats.pending_files:
        messages.notice(
            f"{counted(results.stats.pending_files, 'changed file')} still pending; `hybrid index` catches up"
        )


def analyze(arguments: Namespace, _: Messages) -> int:
    analysis = hybrid.Collection.analyze(" ".join(arguments.text))
    (output.print_json if arguments.json else output.print_analysis)(analysis)
    return 0
