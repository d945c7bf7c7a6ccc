"""Completion scripts, which shtab writes from the parser."""

from argparse import Namespace

from hybrid.cli.arguments import build_parser

_PATHS = ("PATH", "FILE", "QUERY FILE", "DATASET", "DIR", "QRELS")


def print_completion(arguments: Namespace, _: object) -> int:
    import shtab

    parser, commands = build_parser()
    for action in (action for command in commands.values() for action in command._actions):
        if action.metavar in _PATHS:
            action.complete = shtab.FILE  # type: ignore[attr-defined]
    script = shtab.complete(parser, arguments.shell)
    # `hybrid FOLDER` names no command, so where none matches, bash's own completion of paths takes over.
    print(script.replace("\ncomplete -o ", "\ncomplete -o default -o "))
    return 0
