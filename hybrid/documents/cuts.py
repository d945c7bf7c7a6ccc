"""Chooses where to cut a long stretch of text, looking only at the text nearby.

Every paragraph, sentence and line start is a candidate with a priority: its strength, then a hash of the words
after it. A candidate becomes a cut when it beats all others within REACH characters. An edit can therefore
move only the cuts around it, and the passages elsewhere keep their vectors.
"""

import numpy as np

from hybrid.compiled.hashing import hash_bytes
from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of

REACH = 400
MAX_LENGTH = 1600

_WORD, _LINE, _SENTENCE, _INDENTED_PARAGRAPH, _PARAGRAPH = range(1, 6)
_SPACE, _NEWLINE = ord(" "), ord("\n")
_SENTENCE_ENDS = tuple(map(ord, ".!?…。"))
_CLOSERS = tuple(map(ord, "\"')]»”"))
_HASHED_CHARACTERS = 16


def find_cuts(text: str) -> list[int]:
    """The offsets at which passages start, 0 first. No passage is longer than MAX_LENGTH."""
    if len(text) <= MAX_LENGTH:
        return [0]
    cuts: list[int] = _find_cuts(np.frombuffer(text.encode("utf-32-le"), np.uint32)).tolist()
    return cuts


@kernel
def _find_cuts(text: Array) -> Array:
    offsets, priorities = np.empty(len(text) // 2 + 1, np.int32), np.empty(len(text) // 2 + 1, np.int32)
    count = _list_candidates(text, 0, len(text), _LINE, offsets, priorities)
    is_cut = np.zeros(len(text) + 1, np.bool_)
    for candidate in range(count):
        if REACH <= offsets[candidate] <= len(text) - REACH and _beats_neighbours(
            candidate, count, offsets, priorities
        ):
            is_cut[offsets[candidate]] = True
    is_cut[len(text)] = True

    cuts = np.empty(len(text) // REACH + 1, np.int64)
    found, start = 0, 0
    while start < len(text):
        cuts[found] = start
        found += 1
        stop = start + 1
        while not is_cut[stop] and stop - start < MAX_LENGTH + REACH:
            stop += 1
        if stop - start > MAX_LENGTH:
            stop = _best_cut(text, start + REACH, stop - REACH, offsets, priorities)
        start = stop
    return cuts[:found]


@inlined
def _list_candidates(text: Array, start: int, stop: int, weakest: int, offsets: Array, priorities: Array) -> int:
    count, newlines, line_start = 0, 0, start
    in_gap = after_sentence = False
    for at in range(start, stop):
        character = text[at]
        if character <= _SPACE:
            in_gap = True
            if character == _NEWLINE:
                newlines, line_start = newlines + 1, at + 1
            continue
        if in_gap:
            strength = _SENTENCE if after_sentence else _LINE if newlines else _WORD
            if newlines > 1:
                strength = _PARAGRAPH if line_start == at else _INDENTED_PARAGRAPH
            if strength >= weakest:
                hashed = hash_bytes(address_of(text) + 4 * at, 4 * min(_HASHED_CHARACTERS, len(text) - at), 0)
                offsets[count] = line_start if newlines else at
                priorities[count] = strength << 24 | hashed & 0xFFFFFF
                count += 1
            in_gap, newlines = False, 0
        after_sentence = character in _SENTENCE_ENDS or (after_sentence and character in _CLOSERS)
    return count


@inlined
def _beats_neighbours(candidate: int, count: int, offsets: Array, priorities: Array) -> bool:
    for direction in (-1, 1):
        other = candidate + direction
        while 0 <= other < count and abs(offsets[other] - offsets[candidate]) < REACH:
            if priorities[other] >= priorities[candidate]:
                return False
            other += direction
    return True


@inlined
def _best_cut(text: Array, start: int, stop: int, offsets: Array, priorities: Array) -> int:
    """The strongest place in a stretch that has no cut of its own; its end if it has not even a space."""
    cut, best = stop, 0
    for candidate in range(_list_candidates(text, start, stop, _WORD, offsets, priorities)):
        if priorities[candidate] >= best:
            cut, best = offsets[candidate], priorities[candidate]
    return cut
