"""The entry point: turns outcomes into exit statuses, as grep has them."""

import gc
import io
import os
import sys
from typing import NoReturn

from hybrid.cli.arguments import parse_arguments
from hybrid.display.words import one_line
from hybrid.errors import describe

_ERROR, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def run_process() -> NoReturn:
    """The installed command. It spares a short run the garbage collector's walks through Numba's many objects."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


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
