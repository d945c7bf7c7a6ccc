"""Turns users' text and our numbers into something safe and short to print."""

import os
from pathlib import Path

_REPLACED = [*range(0x80, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000)]
_VISIBLE = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"},  # ␛ and its kin
    0x7F: 0x2421,
    **dict.fromkeys(_REPLACED, 0xFFFD),  # C1 controls, bidi overrides, and the bytes of names that are not UTF-8
    **dict.fromkeys([0x2028, 0x2029], ord(" ")),
}
_ON_ONE_LINE = _VISIBLE | {ord("\n"): ord(" "), ord("\t"): ord(" ")}


def printable(text: str) -> str:
    """Nothing in the result acts on a terminal. It has the same length, so offsets into the text still hold."""
    return text.translate(_VISIBLE)


def one_line(text: str) -> str:
    return text.translate(_ON_ONE_LINE)


def short_path(path: str | Path) -> str:
    full, home = str(path), str(Path.home())
    return one_line("~" + full[len(home) :] if (full + os.sep).startswith(home + os.sep) else full)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Rounded down: 100% means all."""
    return f"{int(share * 100 + 1e-9)}%"


def size(count: float) -> str:
    for unit in ("B", "kB", "MB"):
        if count < 1000:
            return f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:.1f} GB"


def fraction(value: float, digits: int) -> str:
    """Without the leading zero."""
    return f"{value:.{digits}f}".replace("0.", ".", 1) if abs(value) < 1 else f"{value:.{digits}f}"


def number(value: float) -> str:
    """A BM25 score or an idf, which is tiny for a word that nearly every passage holds."""
    return f"{value:.2f}" if value >= 0.1 else fraction(value, 4)
