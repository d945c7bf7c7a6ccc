"""BM25 the slow, plain way: the oracle for the kernels."""

import math
from collections import Counter, defaultdict

from hybrid.query.parser import parse
from hybrid.text.analyzer import analyze


class Exhaustive:
    def __init__(self, passages):
        """`passages` are (document, text) pairs in the order that breaks ties."""
        self.documents = [document for document, _ in passages]
        self.with_text = sum(bool(text) for _, text in passages)
        self.lengths, self.postings = [], defaultdict(dict)
        for number, (_, text) in enumerate(passages):
            tokens = analyze(text)
            self.lengths.append(sum(not token.is_extra for token in tokens))
            for label, count in Counter([t.stem for t in tokens] + [f"={t.form}" for t in tokens]).items():
                self.postings[label][number] = count

    def rank(self, query, settings, by_document=False):
        """(passage number, score) pairs, best first."""
        k1, b, total = settings.k1, settings.b, self.with_text
        average = sum(self.lengths) / max(total, 1) or 1
        scores, allowed = Counter(), set(self.documents)
        for term in parse(query).terms:
            postings = self.postings[term.label]
            weight = math.log(1 + (max(total - len(postings), 0) + 0.5) / (len(postings) + 0.5)) * (k1 + 1) * 2**32
            share = settings.form_share if term.favours_form else 0
            for part, label in ((1 - share, term.label), (share, f"={term.form}")):
                for number, tf in self.postings[label].items() if part else ():
                    norm = tf + k1 * (1 - b) + k1 * b / average * self.lengths[number]
                    scores[number] += int(weight * part * (tf / norm)) + 1  # in fixed point, so that ties stay ties
            if term.required or (settings.all_words and not term.is_part):
                allowed &= {self.documents[number] for number in postings}
        ranked = sorted((-score, number) for number, score in scores.items() if self.documents[number] in allowed)
        best = {}
        for score, number in ranked:
            best.setdefault(self.documents[number] if by_document else number, (number, -score / 2**32))
        return list(best.values())
