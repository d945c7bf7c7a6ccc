"""Runs the chosen command, which returns its exit status, or starts the UI."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable

from hybrid.cli import output, quality, searching, upkeep
from hybrid.cli.completion import print_completion
from hybrid.cli.messages import Messages
from hybrid.cli.ranking_options import settings_of
from hybrid.errors import HybridError
from hybrid.locations import bundled
from hybrid.saved_settings import saved_theme

_SAMPLE_QUERIES = (
    "auto coverage for young drivers",
    "как вернуть деньги за лечение",
    "ERR_POOL_4471",
    "задержали рейс",
)


def run(arguments: Namespace) -> int:
    commands: dict[str, Callable[[Namespace, Messages], int]] = {
        "ui": _ui,
        "index": upkeep.index,
        "search": searching.search,
        "similar": searching.search,
        "why": searching.why,
        "analyze": searching.analyze,
        "eval": quality.evaluate,
        "tune": quality.tune,
        "judge": quality.judge,
        "log": quality.log,
        "status": upkeep.status,
        "check": upkeep.check,
        "forget": upkeep.forget,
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
