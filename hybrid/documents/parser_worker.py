"""The child process behind Parsers."""

from collections.abc import Callable
from pathlib import Path

import xxhash

from hybrid.child import Message, Reply, first_line, run_child
from hybrid.documents import limits
from hybrid.documents.formats.any_format import read_any
from hybrid.documents.model import UnreadableFileError, digest_of


def parse_files(reply: Reply, next_request: Callable[[], Message]) -> None:
    while request := next_request():
        try:
            reply(_parse(Path(request["path"])))
        except UnreadableFileError as error:
            reply({"skipped": str(error)})
        except (KeyboardInterrupt, SystemExit, ImportError):
            raise
        except BaseException as error:  # each library has errors of its own, and a Rust panic is no Exception
            reply({"skipped": f"damaged: {first_line(error)}".encode(errors="replace").decode()})


def _parse(path: Path) -> Message:
    limits.require_within(path.stat().st_size, limits.MAX_DOCUMENT_BYTES)
    data = path.read_bytes()
    extracts = read_any(data, path.name)
    for extract in extracts:
        limits.require_within(len(extract.text), limits.MAX_TEXT_BYTES, "its text is longer")
    return {"digest": digest_of(xxhash.xxh3_64(data)), "extracts": list(map(vars, extracts))}


if __name__ == "__main__":
    run_child(parse_files, "{}")
