"""The sizes past which a file is skipped."""

from hybrid.documents.model import UnreadableFileError

MAX_TEXT_BYTES = 64 << 20  # a text file, a line of JSON Lines, or the text of one document
MAX_DOCUMENT_BYTES = 512 << 20  # a file that goes to a parser
MAX_UNPACKED_BYTES = 2048 << 20  # all the parts of a zipped format


def require_within(size: int, limit: int, what: str = "larger") -> None:
    if size > limit:
        raise UnreadableFileError(f"{what} than {limit >> 20:,} MiB")
