"""The entry point: turns outcomes into exit statuses, as grep has them."""

import io
import os
import sys

from hybrid.cli.arguments import parse_arguments
from hybrid.display.words import one_line
from hybrid.errors import describe

_ERROR, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a letter shows ? for it
    try:
        parsed = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        from hybrid.cli.commands import run  # after parsing, so that --help is quick

        status = run(parsed)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails aloud
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("HYBRID_DEBUG"):
            raise
        print(f"hybrid: {one_line(describe(error))}", file=sys.stderr)
        return _ERROR
    return status
