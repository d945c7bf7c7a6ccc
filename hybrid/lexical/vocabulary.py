"""Numbers the distinct words of a text as they are written, so that each is analysed only once."""

import numpy as np

from hybrid.compiled.hashing import PADDING, hash_word, head_of, same_bytes
from hybrid.compiled.jit import Array, inlined, kernel
from hybrid.compiled.memory import address_of, leading_zeros, unsigned
from hybrid.text.tokenizer import END, IS_EXTRA, START

EXTRA = 1 << 31

# A slot tells a word of up to eight bytes by itself, which saves most words a second miss of the cache.
_SLOT = np.dtype([("head", "i8"), ("length", "u4"), ("number", "u4")])


class Vocabulary:
    """Words are numbered from 1. Word n lies in `text` from `starts[n]` to a NUL before `starts[n + 1]`."""

    def __init__(self) -> None:
        self.count = 0
        self._text = np.empty(0, np.uint8)
        self._starts = np.zeros(2, np.int64)
        self._slots = np.zeros(1, _SLOT)

    def number(self, text: bytes, spans: Array) -> Array:
        """The number of the word at each span, plus EXTRA if it is an extra one."""
        most = self.count + len(spans)
        # A byte is in at most three words.
        self._text = with_room(self._text, self._starts[self.count + 1], 3 * len(text) + len(spans) + len(PADDING))
        self._starts = with_room(self._starts, self.count + 2, len(spans))
        if len(self._slots) < 1.5 * most:
            self._slots = _rehashed(self._slots, self._text, self._starts, 2 * most + self.count)
        numbers, source = np.empty(len(spans), np.uint32), np.frombuffer(text + PADDING, np.uint8)
        self.count = _number_words(source, spans, self._text, self._starts, self._slots, self.count, numbers)
        return numbers

    def words(self) -> list[str]:
        return self._text[: self._starts[self.count + 1]].tobytes().decode().split("\0")[:-1]

    def rough_order(self) -> list[int]:
        """The places in `words`, sorted by their first eight bytes."""
        used = self._slots[self._slots["number"] != 0]
        order: list[int] = (used["number"][np.argsort(used["head"].view(">u8"))] - 1).tolist()
        return order


def sorted_distinct(words: list[str]) -> tuple[list[str], Array]:
    """And each word's place among them. A set, a sort and a dict of so many strings take three times as long."""
    text, vocabulary = "\0".join([*words, ""]).encode(), Vocabulary()
    spans = np.zeros((len(words), 3), np.int32)
    spans[:, END] = np.flatnonzero(np.frombuffer(text, np.uint8) == 0)
    spans[1:, START] = spans[:-1, END] + 1
    numbers, distinct = vocabulary.number(text, spans), vocabulary.words()
    order = sorted(vocabulary.rough_order(), key=distinct.__getitem__)
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order))
    return list(map(distinct.__getitem__, order)), places[numbers - 1]


def with_room(array: Array, used: int, more: int) -> Array:
    """It grows in long steps, since pages that are never written take no memory."""
    if len(array) >= used + more:
        return array
    grown = np.empty(8 * used + 2 * more, array.dtype)
    grown[:used] = array[:used]
    return grown


@inlined
def home_slot(hashed: int, slot_count: int) -> int:
    return (hashed & 0x7FFFFFFF) * slot_count >> 31


@inlined
def slot_tag(hashed: int, entries: int) -> int:
    """More of the hash, in the bits of a stored slot that no entry's number needs."""
    bits = 64 - leading_zeros(entries)
    return (hashed >> 32 + bits << bits) & 0xFFFFFFFF  # type: ignore[no-any-return]


@inlined
def next_slot(slot: int, slot_count: int) -> int:
    return slot + 1 if slot + 1 < slot_count else 0


@kernel
def hash_slots(text: Array, ends: Array, slot_count: int) -> Array:
    """A stored dictionary's table. The text must be padded."""
    slots = np.zeros(slot_count, np.uint32)
    for number in range(1, len(ends)):
        hashed = hash_word(address_of(text) + ends[number - 1], ends[number] - ends[number - 1])
        slot = home_slot(hashed, slot_count)
        while slots[slot]:
            slot = next_slot(slot, slot_count)
        slots[slot] = slot_tag(hashed, len(ends) - 1) | number
    return slots


@kernel
def _rehashed(old: Array, text: Array, starts: Array, slot_count: int) -> Array:
    slots = np.zeros(slot_count, _SLOT)
    for each in old:
        if each.number:
            slots[
                _find_slot(address_of(text) + starts[each.number], int(np.int64(each.length)), text, starts, slots)
            ] = each
    return slots


@kernel
def _number_words(
    source: Array, spans: Array, text: Array, starts: Array, slots: Array, count: int, numbers: Array
) -> int:
    for index in range(len(spans)):
        start, length = spans[index, START], spans[index, END] - spans[index, START]
        slot = slots[unsigned(_find_slot(address_of(source) + start, length, text, starts, slots))]
        if not slot.number:
            count += 1
            for offset in range(length):
                text[starts[count] + offset] = source[start + offset]
            text[starts[count] + length], starts[count + 1] = 0, starts[count] + length + 1
            slot.head, slot.length, slot.number = head_of(address_of(source) + start, length), length, count
        numbers[index] = slot.number + EXTRA * spans[index, IS_EXTRA]
    return count


@inlined
def _find_slot(word: int, length: int, text: Array, starts: Array, slots: Array) -> int:
    """The slot that holds the word, or the empty one where it belongs."""
    at, head = home_slot(hash_word(word, length), len(slots)), head_of(word, length)
    while slots[unsigned(at)].number:
        slot = slots[unsigned(at)]
        is_like = (slot.head == head) & (slot.length == length)
        if is_like and (length <= 8 or same_bytes(word + 8, address_of(text) + starts[slot.number] + 8, length - 8)):
            break
        at = next_slot(at, len(slots))
    return at
