"""Chooses where to cut a long stretch of text, looking only at the text nearby.

Every paragraph, sentence and line start is a candidate with a priority: its strength, then a hash of the words
after it. A candidate becomes a cut when it beats all others within REACH characters. An edit can therefore
move only the cuts around it, and the passages elsewhere keep their vectors.
"""

import numpy as np

from hybrid.compiled.hashing import mix
from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import unsigned

REACH = 400
MAX_LENGTH = 1600

_WORD, _LINE, _SENTENCE, _INDENTED_PARAGRAPH, _PARAGRAPH = range(1, 6)
_SPACE, _NEWLINE = ord(" "), ord("\n")
_SENTENCE_ENDS = tuple(map(ord, ".!?…。"))
_CLOSERS = tuple(map(ord, "\"')]»”"))
_HASHED_CHARACTERS = 16

# By character, with the last for all that lie above: the strongest gap that can begin with it or right after it.
_ANNOUNCES = np.zeros(max(_SENTENCE_ENDS) + 2, np.uint8)
_ANNOUNCES[: _SPACE + 1], _ANNOUNCES[_NEWLINE], _ANNOUNCES[list(_SENTENCE_ENDS)] = _WORD, _PARAGRAPH, _SENTENCE


def find_cuts(text: str) -> list[int]:
    """The offsets at which passages start, 0 first. No passage is longer than MAX_LENGTH."""
    if len(text) <= MAX_LENGTH:
        return [0]
    encoding, width = ("ascii", np.uint8) if text.isascii() else ("utf-32-le", np.uint32)
    cuts: list[int] = _find_cuts(np.frombuffer(text.encode(encoding), width)).tolist()
    return cuts


@kernel
def _find_cuts(text: Array) -> Array:
    offsets, priorities = np.empty(len(text) // 2 + 1, np.int32), np.empty(len(text) // 2 + 1, np.int32)
    count = _list_candidates(text, 0, len(text), _LINE, offsets, priorities)
    winners, won = np.empty(len(text) // REACH + 1, np.int64), 0
    for candidate in range(count):
        is_inside = REACH <= offsets[candidate] <= len(text) - REACH
        if is_inside and _beats_neighbours(candidate, count, offsets, priorities):
            winners[won], won = offsets[candidate], won + 1
    winners[won] = len(text)

    cuts, found, start = np.empty(len(text) // REACH + 1, np.int64), 0, 0
    for stop in winners[: won + 1]:
        while start < stop:
            cuts[found], found = start, found + 1
            last = min(stop - REACH, start + MAX_LENGTH)
            start = _best_cut(text, start + REACH, last, offsets, priorities) if stop - start > MAX_LENGTH else stop
    return cuts[:found]


@inlined
def _list_candidates(text: Array, at: int, stop: int, weakest: int, offsets: Array, priorities: Array) -> int:
    count = 0
    while True:
        while at < stop and _ANNOUNCES[unsigned(min(text[unsigned(at)], len(_ANNOUNCES) - 1))] < weakest:
            at += 1
        after_sentence = at < stop and text[at] > _SPACE
        at += after_sentence
        while after_sentence and at < stop and text[at] in _CLOSERS:
            at += 1
        gap, newlines, line_start = at, 0, at
        while at < stop and text[unsigned(at)] <= _SPACE:
            if text[unsigned(at)] == _NEWLINE:
                newlines, line_start = newlines + 1, at + 1
            at += 1
        if at == stop:
            return count
        if at > gap:
            strength = _SENTENCE if after_sentence else _LINE if newlines else _WORD
            if newlines > 1:
                strength = _PARAGRAPH if line_start == at else _INDENTED_PARAGRAPH
            offsets[count], priorities[count] = line_start if newlines else at, strength << 24 | _hash_at(text, at)
            count += 1


@inlined
def _hash_at(text: Array, at: int) -> int:
    """24 bits, the same however wide the array's characters are."""
    length = min(_HASHED_CHARACTERS, len(text) - at)
    state = mix(0, 4 * length)
    for first in range(at, at + length - 1, 2):
        state = mix(state, int(np.int64(text[unsigned(first)]) | np.int64(text[unsigned(first + 1)]) << 32))
    return mix(state, 0) & 0xFFFFFF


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
