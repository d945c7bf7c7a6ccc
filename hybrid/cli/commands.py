"""What each command does. Each returns its exit status."""

import os
import shlex
import sys
import threading
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import hybrid
from hybrid.cli import inspection, output, quality
from hybrid.cli.arguments import repeated_options, settings_of
from hybrid.cli.completion import print_completion
from hybrid.cli.messages import Messages
from hybrid.cli.opening import open_any, open_indexed, place_of
from hybrid.display.remarks import WEAK, corrections_text, dropped
from hybrid.display.words import counted, percent, short_path
from hybrid.errors import HybridError, ModelUnavailableError, NotIndexedError
from hybrid.locations import bundled
from hybrid.results import Activity, Results, to_json
from hybrid.saved_settings import saved_theme
from hybrid.settings import Mode

_SAMPLE_QUERIES = (
    "auto coverage for young drivers",
    "как вернуть деньги за лечение",
    "ERR_POOL_4471",
    "задержали рейс",
)


def run(arguments: Namespace) -> int:
    commands: dict[str, Callable[[Namespace, Messages], int]] = {
        "ui": _ui,
        "index": _index,
        "search": _search,
        "similar": _search,
        "why": _why,
        "analyze": _analyze,
        "eval": quality.evaluate,
        "tune": quality.tune,
        "judge": quality.judge,
        "log": quality.log,
        "status": _status,
        "check": _check,
        "forget": _forget,
        "completion": print_completion,
    }
    messages = Messages()
    if hasattr(arguments, "k1"):
        settings_of(arguments, None)  # a wrong option is refused before anything is opened
    try:
        return commands[arguments.command](arguments, messages)
    finally:
        messages.clear()


def _ui(arguments: Namespace, _: Messages) -> int:
    if not (sys.stdin.isatty() and (sys.stderr if arguments.pick else sys.stdout).isatty()):
        raise HybridError("the UI needs a terminal; in scripts use `hybrid search`, or --pick")
    os.environ.setdefault("TEXTUAL_FPS", "240")  # a change waits for the next frame; frames without one cost nothing
    from hybrid.tui.app import HybridApp
    from hybrid.tui.engine import Launch

    target = str(bundled("assets/library")) if arguments.sample else arguments.path
    launch = Launch(target, arguments.model, not arguments.no_embed, arguments.pick)
    theme, examples = arguments.theme or saved_theme(target), _SAMPLE_QUERIES if arguments.sample else ()
    app, stdout = HybridApp(launch, settings_of(arguments, target), theme, examples), os.dup(1)
    os.dup2(2 if arguments.pick else 1, 1)  # Textual draws on stderr, but asks stdout for the terminal's size
    try:
        failure = app.run()
    finally:
        os.dup2(stdout, 1)
    if failure:
        raise HybridError(failure)
    if app.picked:
        output.print_paths([app.picked], null=False)
    return 2 if app.return_code else int(arguments.pick and not app.picked)


def _index(arguments: Namespace, messages: Messages) -> int:
    paths = arguments.paths
    if len(paths) > 1 and not arguments.name:
        raise HybridError("several folders form one collection; name it with --name")
    if arguments.name:
        collection = hybrid.Collection.define(
            arguments.name, paths, on_progress=messages.progress, on_notice=messages.notice
        )
    else:
        collection = open_any(paths[0] if paths else ".", messages)
    with collection:
        embed = not arguments.no_embed
        collection.update(embed and not arguments.watch, model=arguments.model, compact=arguments.compact)
        counts = collection.counts()
        messages.clear()
        if arguments.json:
            output.print_json(counts)
        else:
            output.print_counts(counts)
        if arguments.watch:
            _watch(collection, embed, messages)
    return 0


def _watch(collection: "hybrid.Collection", embed: bool, messages: Messages) -> None:
    problems = {""}

    def show(activity: Activity) -> None:
        nonlocal problems
        current = {"", activity.words_problem, activity.vectors_problem}
        for problem in current - problems:
            messages.notice(problem)
        problems = current
        if progress := activity.words or activity.vectors:
            messages.progress(progress)
        else:
            messages.clear()

    sys.stdout.flush()
    messages.notice("watching for changes; Ctrl-C stops")
    collection.follow(show, embed=embed)
    while not threading.Event().wait(0.5):  # Windows hears no Ctrl-C during a wait without a timeout
        pass


def _search(arguments: Namespace, messages: Messages) -> int:
    """`similar` too."""
    query = " ".join(arguments.query) if arguments.command == "search" else ""
    if arguments.command == "search" and not query.strip():
        raise HybridError("the query is empty; give some words")
    if arguments.json and (arguments.only_paths or arguments.null):
        raise HybridError("--json has the paths already; leave out --files and -0")
    with open_any(arguments.target, messages, with_model=arguments.mode != "lexical") as collection:
        settings = settings_of(arguments, place_of(arguments, collection))
        model_problem = _catch_up(collection, query, arguments, arguments.mode)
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


def _why(arguments: Namespace, messages: Messages) -> int:
    query = " ".join(arguments.query[:-1])
    if not query.strip():
        raise HybridError("give a query and then a file, as in: hybrid why 'tax refund' letter.pdf")
    with open_any(arguments.target, messages, with_model=True) as collection:
        if problem := _catch_up(collection, query, arguments, "hybrid"):
            messages.notice(problem)
        why = collection.why(
            query, arguments.query[-1], arguments.k, settings=settings_of(arguments, place_of(arguments, collection))
        )
        shading = collection.shade(why) if arguments.shade else None
    messages.clear()
    if arguments.json:
        output.print_json(to_json(why) | {"shading": shading})
    else:
        inspection.print_why(why, shading, repeated_options(arguments))
    return 0


def _catch_up(collection: "hybrid.Collection", query: str, arguments: Namespace, mode: Mode) -> str:
    """Returns why the model is unavailable, if it is."""
    if not (arguments.no_refresh and collection.is_indexed):
        try:
            collection.catch_up(
                query, settings=settings_of(arguments, place_of(arguments, collection)), embed=mode != "lexical"
            )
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


def _analyze(arguments: Namespace, _: Messages) -> int:
    analysis = hybrid.Collection.analyze(" ".join(arguments.text))
    (output.print_json if arguments.json else output.print_analysis)(analysis)
    return 0


def _status(arguments: Namespace, messages: Messages) -> int:
    try:
        with open_indexed(arguments.target, messages) as collection:
            status = collection.status()
    except NotIndexedError:
        if arguments.target or not hybrid.Collection.list_all():
            raise
        status = None
    messages.clear()
    listings = hybrid.Collection.list_all()
    if arguments.json:
        output.print_json({**(to_json(status) or {}), "collections": listings})
    else:
        output.print_status(status, listings, arguments.skipped)
    return 0


def _check(arguments: Namespace, messages: Messages) -> int:
    with open_indexed(arguments.target, messages) as collection:
        problems = collection.check(mend=arguments.repair)
    messages.clear()
    if arguments.json:
        output.print_json({"ok": not problems, "problems": problems, "repaired": bool(problems) and arguments.repair})
    else:
        output.print_problems(problems, arguments.repair)
    return 1 if problems else 0


def _forget(arguments: Namespace, messages: Messages) -> int:
    with open_indexed(arguments.path or arguments.target, messages) as collection:
        what = collection.name if collection.name and not collection.is_part else short_path(collection.roots[0])
        # Naming the collection and choosing its folders is the only thing in an index that the user typed.
        if collection.name and not arguments.yes:
            question = f"{what} from {collection.name}" if collection.is_part else f"the collection {what}"
            if not sys.stdin.isatty():
                raise HybridError(f"this would remove {question}; confirm with --yes")
            print(f"Remove {question}? [y/N] ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes", "д", "да"):
                return 1
        collection.forget()
        messages.notice(f"removed the index of {what}")
    return 0
