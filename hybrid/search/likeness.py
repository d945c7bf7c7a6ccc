"""What `like:` stands for: the passages of a file, and the words that tell them from the rest."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hybrid.compiled.jit import Array
from hybrid.errors import HybridError
from hybrid.lexical.lookup import Member
from hybrid.query.tree import Word
from hybrid.search.reader import View
from hybrid.search.target import find_target
from hybrid.text.analyzer import telling_words

MAX_WORDS = 12

_READ_PASSAGES = 40  # evenly spread, so that a novel costs no more than an essay
_WEIGHED_WORDS = 400
_ONE_PASSAGE = re.compile(r"(.+)@([0-9]{1,9})", re.DOTALL)


class Example(NamedTuple):
    documents: list[int]
    passages: Array
    problem: str = ""


def find_example(view: View, name: str) -> Example:
    """A file or record as `why` takes it, perhaps with @ and the number of one of its passages."""
    numbered, problem = _ONE_PASSAGE.fullmatch(name), ""
    for own, number in ((name, None), *([(numbered[1], int(numbered[2]))] if numbered else ())):
        try:
            target = find_target(view, view.filters.roots, own)
        except (HybridError, OSError, ValueError) as error:  # no system call takes a NUL, or a name without end
            problem = str(error)
            continue
        passages = view.snapshot.passages_of(np.array(target.documents, np.int64))
        if target.problem or not (number is None or 0 < number <= len(passages)):
            problem = f"{own} is not indexed: {target.problem}" if target.problem else f"{own} has no passage {number}"
            break
        return Example(target.documents, passages[number - 1 : number] if number else passages)
    return Example([], np.empty(0, np.int32), problem)


def distinctive_words(view: View, examples: Iterable[Example]) -> list[Word]:
    """By tf-idf, in the form that is commonest there. A word that occurs nowhere else would find nothing."""
    counts, holders, forms = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for example in examples:
        for passage in example.passages[:: len(example.passages) // _READ_PASSAGES + 1].tolist():
            tokens = telling_words(view.snapshot.passage(passage).passage.text)
            counts.update(token.stem for token in tokens)
            holders.update({token.stem for token in tokens})
            forms.update((token.stem, token.form) for token in tokens)
    form_of = dict(pair for pair, _ in reversed(forms.most_common()))
    words = [Word(stem, form_of[stem]) for stem, _ in counts.most_common(_WEIGHED_WORDS)]
    frequencies = view.lexical.document_frequencies([Member(word) for word in words])
    weights = {
        word: (1 + math.log(counts[word.label])) * view.lexical.idf(df)
        for word, df in zip(words, frequencies, strict=True)
        if df > holders[word.label]
    }
    return sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_WORDS]
