"""The byte format of the inverted index, and the small codecs that its writer and reader share.

Each field has these arrays, under names such as "title.lengths":

    lengths    uint16 a passage: its exact number of words, without the extra ones (see text/tokenizer.py).
               Empty if the field has no terms; the key field has none
    breaks     uint32 pairs of a passage and a position in it, which no phrase reaches across
    terms      UTF-8, sorted and joined: every stem and every written form; then eight zeros
    entries    three uint32 a term, after a row of zeros: where its text ends in `terms`, where the list of that
               stem starts in `postings`, where the list of that form starts
    slots      a hash table of entry numbers, 0 for empty, probed linearly. The bits above those that the last
               number needs are from the hash
    postings   the lists. A stem with a single form shares its list with that form
    positions  for each posting, its word numbers within the passage, as variable-byte gaps. A form's own list
               has them only where the passage also holds another form of its stem, each run after one byte: the
               posting's index in its block. Elsewhere they are the stem's

A list:

    vbyte      twice the number of postings, plus one if it is a form's own list
    2 bytes    bound of the whole list
    vbyte      for a form's own list: how many bytes before it the stem's list starts
    2 vbytes   the number of bytes of its positions and, if there are any, where they start
    16 bytes   a skip entry for each full block of 128 postings: uint32 last passage, uint32 end of the block,
               uint32 end of its positions, the bits of a gap, the bits of a frequency, 2 bytes of bound
    blocks     128 bit-packed gaps less one, then 128 bit-packed frequencies less one
    tail       for each other posting vbyte((gap - 1) * 2 + (frequency > 1)), and if so vbyte(frequency - 2)

A bound is the highest frequency and the lowest length / frequency. BM25 rises with the first and falls with the
second whatever k1, b and the average length are, so no change of these ever makes a bound wrong.
"""

import numpy as np

from hybrid.compiled.jit import inlined
from hybrid.compiled.memory import load_i64, load_u8, store_u8

BLOCK = 128
NO_LIST = 0  # `postings` starts with one unused byte

ENTRY_BYTES = 12
TEXT_END, STEM_LIST, FORM_LIST = range(3)

SKIP_BYTES = 16
SKIP_LAST, SKIP_END, SKIP_POSITIONS_END, SKIP_GAP_BITS, SKIP_FREQUENCY_BITS, SKIP_BOUND = 0, 4, 8, 12, 13, 14

MAX_HEADER_BYTES = 5 + 2 + 5 + 5 + 5
MAX_TAIL_POSTING_BYTES = 5 + 3

# What a bound's two bytes stand for: 1 / frequency, where 255 means "or more", and a ratio in sixteenths of an octave.
INVERSE_FREQUENCIES = np.array([1.0, *(1 / frequency for frequency in range(1, 255)), 0.0])
# With extra words a ratio can be below 1, so the lowest code stands for 0.
RATIOS = np.array([0.0, *(2 ** (code / 16) * (1 - 1e-9) for code in range(1, 256))])


@inlined
def write_bound(at: int, highest_frequency: int, lowest_ratio: float) -> None:
    store_u8(at, min(highest_frequency, 255))
    store_u8(at + 1, min(int(np.log2(max(lowest_ratio, 1.0)) * 16), 255))


@inlined
def write_vbyte(at: int, value: int) -> int:
    """Seven bits a byte, lowest first. Returns the address after it."""
    while value >= 0x80:
        store_u8(at, value | 0x80)
        at, value = at + 1, value >> 7
    store_u8(at, value)
    return at + 1


@inlined
def read_vbyte(at: int) -> tuple[int, int]:
    """The value, and the address after it."""
    byte = load_u8(at)
    value, shift = byte & 0x7F, 7
    while byte >= 0x80:
        at += 1
        byte = load_u8(at)
        value, shift = value | (byte & 0x7F) << shift, shift + 7
    return value, at + 1


@inlined
def packed_bytes(bits: int) -> int:
    return BLOCK // 8 * bits


@inlined
def unpack(at: int, bits: int, index: int) -> int:
    """Any one value of a packed block. The load may reach 8 bytes past the block, which the file always has."""
    position = index * bits
    return load_i64(at + (position >> 3)) >> (position & 7) & ((1 << bits) - 1)
