"""BM25 the slow, plain way: the oracle for the kernels."""

import math
from collections import Counter, defaultdict

from hybrid.query.parser import parse
from hybrid.text.analyzer import analyze


class Exhaustive:
    def __init__(self, passages):
        """`passages` are (document, text) pairs in the order that breaks ties."""
        self.documents = [document for document, _ in passages]
        self.lengths, self.postings = [], defaultdict(dict)
        for number, (_, text) in enumerate(passages):
            tokens = analyze(text)
            self.lengths.append(len(tokens))
            for label, count in Counter([t.stem for t in tokens] + [f"={t.form}" for t in tokens]).items():
                self.postings[label][number] = count

    def rank(self, query, settings, by_document=False):
        """(passage number, score) pairs, best first."""
        k1, b, total = settings.k1, settings.b, len(self.lengths)
        average = sum(self.lengths) / max(total, 1)
        scores, allowed = Counter(), set(self.documents)
        for term in parse(query).terms:
            postings = self.postings[term.label]
            weight = math.log(1 + (total - len(postings) + 0.5) / (len(postings) + 0.5)) * (k1 + 1) * 2**32
            for number, tf in postings.items():  # in fixed point, so that a tie here is a tie there
                scores[number] += int(weight * (tf / (tf + k1 * (1 - b) + k1 * b / average * self.lengths[number]))) + 1
            if term.required or settings.all_words:
                allowed &= {self.documents[number] for number in postings}
        ranked = sorted((-score, number) for number, score in scores.items() if self.documents[number] in allowed)
        best = {}
        for score, number in ranked:
            best.setdefault(self.documents[number] if by_document else number, (number, -score / 2**32))
        return list(best.values())
