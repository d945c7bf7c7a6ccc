"""The commands that look after an index: index, status, check and forget."""

import sys
import threading
from argparse import Namespace

import hybrid
from hybrid.cli import output
from hybrid.cli.messages import Messages
from hybrid.cli.opening import open_any, open_indexed
from hybrid.display.words import short_path
from hybrid.errors import HybridError, NotIndexedError
from hybrid.results import to_json
from hybrid.state import Activity


def index(arguments: Namespace, messages: Messages) -> int:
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


def status(arguments: Namespace, messages: Messages) -> int:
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


def check(arguments: Namespace, messages: Messages) -> int:
    with open_indexed(arguments.target, messages) as collection:
        problems = collection.check(mend=arguments.repair)
    messages.clear()
    if arguments.json:
        output.print_json({"ok": not problems, "problems": problems, "repaired": bool(problems) and arguments.repair})
    else:
        output.print_problems(problems, arguments.repair)
    return 1 if problems else 0


def forget(arguments: Namespace, messages: Messages) -> int:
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
