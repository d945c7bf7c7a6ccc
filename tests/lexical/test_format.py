"""Decodes a segment from the description in lexical/format.py alone."""

import random
import struct
from collections import defaultdict
from itertools import pairwise

import pytest

from hybrid.lexical.writer import LexicalWriter
from hybrid.text.analyzer import analyze, stem


def vbytes(data, at):
    while True:
        value = shift = 0
        while True:
            value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
            if data[at - 1] < 128:
                break
        yield value, at


def unpacked(data, bits):
    whole = int.from_bytes(data[: 16 * bits], "little")
    return [(whole >> index * bits & (1 << bits) - 1) + 1 for index in range(128)]


def decode_list(data, at):
    """The (passage, frequency) pairs, the stem's list if it is a form's own, where their positions start, and the end
    of each full block's and of all."""
    own = at
    doubled, at = next(vbytes(data, at))
    count, at, stem_list, start = doubled // 2, at + 2, None, 0
    if doubled % 2:
        back, at = next(vbytes(data, at))
        stem_list = own - back
    size, at = next(vbytes(data, at))
    if size:
        start, at = next(vbytes(data, at))
    skips = [struct.unpack_from("<IIIBB", data, at + 16 * block) for block in range(count // 128)]
    at = blocks = at + 16 * len(skips)
    postings, passage = [], -1
    for last, end, _, gap_bits, frequency_bits in skips:
        gaps, frequencies = unpacked(data[at:], gap_bits), unpacked(data[at + 16 * gap_bits :], frequency_bits)
        postings += [(passage := passage + gap, frequency) for gap, frequency in zip(gaps, frequencies, strict=True)]
        assert passage == last
        at = blocks + end
    tail = vbytes(data, at)
    for _ in range(count % 128):
        code = next(tail)[0]
        passage += code // 2 + 1
        postings.append((passage, next(tail)[0] + 2 if code % 2 else 1))
    return postings, stem_list, start, [*(skip[2] for skip in skips), size]


@pytest.mark.parametrize("seed", range(4))
def test_lists_and_positions_decode_to_the_text(seed):
    rng = random.Random(seed)
    words = ["the", "Car", "cars", "сталь", "стал", "Ёж", *(f"w{number}" for number in range(300))]
    weights = [1 / (rank + 1) for rank in range(len(words))]
    texts = [" ".join(rng.choices(words, weights, k=rng.choice([0, 3, 20, 400]))) for _ in range(256 * (seed + 1))]
    writer, stems, forms = LexicalWriter(), defaultdict(dict), defaultdict(dict)
    for passage, text in enumerate(texts):
        writer.add(text)
        for position, token in enumerate(analyze(text)):
            stems[token.stem].setdefault(passage, []).append(position)
            forms[token.form].setdefault(passage, []).append(position)
    arrays = writer.finish()

    assert arrays["lengths"].tolist() == [len(analyze(text)) for text in texts]
    postings, positions, entries = (
        arrays["postings"].tobytes(),
        arrays["positions"].tobytes(),
        arrays["entries"].tolist(),
    )
    terms = [arrays["terms"][before[0] : entry[0]].tobytes().decode() for before, entry in pairwise(entries)]
    assert terms == sorted(stems.keys() | forms.keys())
    stem_lists = {term: entry[1] for term, entry in zip(terms, entries[1:], strict=True)}
    for term, (_, stem_list, form_list) in zip(terms, entries[1:], strict=True):
        for offset, expected in ((stem_list, stems[term]), (form_list, forms[term])):
            decoded, its_stem, start, stored_ends = decode_list(postings, offset) if offset else ([], None, 0, [])
            assert decoded == [(passage, len(places)) for passage, places in expected.items()]
            assert its_stem in (None, stem_lists.get(stem(term)))
            at, ends = start, []
            for index, (passage, places) in enumerate(expected.items()):
                if not its_stem or places != stems[stem(term)][passage]:
                    assert not its_stem or positions[at] == index % 128
                    gaps = vbytes(positions, at + bool(its_stem))
                    read = [next(gaps) for _ in places]
                    assert [gap for gap, _ in read] == [b - a for a, b in zip([0, *places], places, strict=False)]
                    at = read[-1][1]
                ends.append(at - start)
            assert stored_ends == ends[127::128] + ends[-1:]
