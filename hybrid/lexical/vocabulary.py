"""Numbers the distinct words of a text as they are written, so that each is analysed only once."""

import numpy as np

from hybrid.compiled.hashing import hash_bytes, same_bytes
from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of


class Vocabulary:
    """Words are numbered from 1. Word n lies in `text` from `ends[n - 1]` to `ends[n]`."""

    def __init__(self) -> None:
        self.count = 0
        self._text = np.empty(0, np.uint8)
        self._ends = np.zeros(1, np.int64)
        self._slots = np.zeros(1, np.uint32)

    def number(self, text: bytes, spans: Array) -> Array:
        """The number of the word at each span."""
        self._text = _with_room(self._text, self._ends[self.count] + 3 * len(text))  # a byte is in at most three words
        self._ends = _with_room(self._ends, self.count + len(spans) + 1)
        if len(self._slots) < 1.5 * (self.count + len(spans)):
            self._slots = hash_slots(self._text, self._ends[: self.count + 1], 4 * (self.count + len(spans)))
        numbers = np.empty(len(spans), np.uint32)
        source = np.frombuffer(text, np.uint8)
        self.count = _number_words(source, spans, self._text, self._ends, self._slots, self.count, numbers)
        return numbers

    def words(self) -> list[str]:
        ends = self._ends[1 : self.count + 1]
        joined = np.insert(self._text[: self._ends[self.count]], ends, 0)
        return joined.tobytes().decode().split("\0")[:-1]


def _with_room(array: Array, size: int) -> Array:
    if len(array) >= size:
        return array
    grown = np.empty(2 * size, array.dtype)
    grown[: len(array)] = array
    return grown


@inlined
def home_slot(word: int, length: int, slot_count: int) -> int:
    return (hash_bytes(word, length, 0) & 0x7FFFFFFF) * slot_count >> 31


@inlined
def next_slot(slot: int, slot_count: int) -> int:
    return slot + 1 if slot + 1 < slot_count else 0


@kernel
def hash_slots(text: Array, ends: Array, slot_count: int) -> Array:
    slots = np.zeros(slot_count, np.uint32)
    for number in range(1, len(ends)):
        slot = home_slot(address_of(text) + ends[number - 1], ends[number] - ends[number - 1], slot_count)
        while slots[slot]:
            slot = next_slot(slot, slot_count)
        slots[slot] = number
    return slots


@kernel
def _number_words(
    source: Array, spans: Array, text: Array, ends: Array, slots: Array, count: int, numbers: Array
) -> int:
    for index in range(len(spans)):
        start, length = spans[index, 0], spans[index, 1] - spans[index, 0]
        slot = _find_slot(address_of(source) + start, length, text, ends, slots)
        if not slots[slot]:
            for offset in range(length):
                text[ends[count] + offset] = source[start + offset]
            count += 1
            ends[count], slots[slot] = ends[count - 1] + length, count
        numbers[index] = slots[slot]
    return count


@inlined
def _find_slot(word: int, length: int, text: Array, ends: Array, slots: Array) -> int:
    """The slot that holds the word, or the empty one where it belongs."""
    slot = home_slot(word, length, len(slots))
    while slots[slot]:
        begin, end = ends[slots[slot] - 1], ends[slots[slot]]
        if end - begin == length and same_bytes(word, address_of(text) + begin, length):
            break
        slot = next_slot(slot, len(slots))
    return slot
