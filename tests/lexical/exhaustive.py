"""Scoring the slow, plain way: the oracle for the kernels."""

import functools
import math
from collections import Counter, defaultdict

from hybrid.documents.kinds import without_suffix
from hybrid.indexing.batch import Batch
from hybrid.lexical.fields import name_keys
from hybrid.query.tree import ANY_FIELD, BODY, KEY, Phrase
from hybrid.search.pipeline import Search
from hybrid.search.reader import VERSIONS, Reader
from hybrid.store.catalog import Catalog, FileRow, pack_spans
from hybrid.store.registry import IndexFolder
from hybrid.text.analyzer import analyze

UNIT = 2**32  # scores are in fixed point, so that ties stay ties


def build_index(folder, documents, segments, deleted_share, rng):
    """Each document is a file named by its id. Returns a reader, and the live documents in the order of paths."""
    batch = Batch(Catalog(folder))
    for number, document in enumerate(documents, 1):
        spans = []
        batch.add(document, spans)
        batch.rows.append(FileRow(document.id.encode(), 1, True, 0, "", pack_spans(spans)))
        if number % (len(documents) // segments + 1) == 0:
            batch.commit(VERSIONS)
    batch.commit(VERSIONS)
    deleted = {document.id for document in documents if rng.random() < deleted_share}
    batch.removed = [path.encode() for path in deleted]
    batch.commit()
    live = sorted((each for each in documents if each.id not in deleted), key=lambda each: each.id)
    return Reader(IndexFolder(folder, (folder.parents[-1],))), live


def search_of(reader, text, settings, **options):
    return Search(reader, text, "lexical", settings, **options)


class Exhaustive:
    def __init__(self, documents):
        """The documents come in the order that breaks ties."""
        passages = [(place, document, each) for place, document in enumerate(documents) for each in document.passages]
        self.documents = [place for place, _, _ in passages]
        self.names = [(document.id, passage.line) for _, document, passage in passages]
        self.with_text = sum(bool(passage.text) for _, _, passage in passages)
        self.lengths = [[] for _ in range(KEY + 1)]
        self.positions = [defaultdict(lambda: defaultdict(list)) for _ in range(KEY + 1)]  # by field, label, passage
        for number, (_, document, passage) in enumerate(passages):
            name = without_suffix(document.name)
            keys = name_keys(document.name)[0], name_keys(name)[1], name_keys(document.title)[1]
            keys = " ".join(keys) if passage is document.passages[0] else ""
            for field, text in enumerate((passage.text, document.title, passage.headings, name, keys)):
                length = 0
                for token in analyze(text):
                    length += not token.is_extra
                    for label in (token.stem, f"={token.form}"):
                        self.positions[field][label][number].append(max(length - 1, 0))
                self.lengths[field].append(length)
        holders = [self.with_text, *(sum(map(bool, lengths)) for lengths in self.lengths[1:])]
        self.averages = [sum(each) / max(count, 1) or 1 for each, count in zip(self.lengths, holders, strict=True)]
        self.frequencies = functools.cache(self._frequencies)

    def rank(self, clauses, settings, by_document=False, allowed=None):
        """(passage number, score) pairs, best first."""
        scores, nearby, weights, words = Counter(), defaultdict(list), [], 0
        keys = [member for clause in clauses for member in clause if member.term.fields == 1 << KEY]
        for clause in (each for each in clauses if each[0] not in keys):
            best = {}
            for member in clause:
                for number, score in self._member_scores(member, settings, weights).items():
                    if score > best.get(number, (0,))[0]:
                        best[number] = score, member
            words += any(self._positions(member) for member in clause)
            for number, (score, member) in best.items():
                scores[number] += score
                nearby[number] += [self._positions(member)[number]] if number in self._positions(member) else []
        proximity = settings.proximity if settings.is_full and words > 1 else 0
        for number, places in nearby.items() if proximity else ():
            if len(places) == words:
                ends = (
                    (start, [min(p for p in [*each, math.inf] if p >= start) for each in places])
                    for start in set().union(*places)
                )
                window = min(max(lasts) - start + 1 for start, lasts in ends)
                scores[number] += int(scores[number] * proximity * (words / max(window, words)))
        for number in {number for key in keys for number in self.positions[KEY][key.term.label]}:
            scores[number] += int(functools.reduce(float.__add__, weights, 0.0) * (1 + proximity)) + 1

        ranked = sorted((-score, n) for n, score in scores.items() if allowed is None or self.documents[n] in allowed)
        best = {}
        for score, number in ranked:
            best.setdefault(self.documents[number] if by_document else number, (number, -score / UNIT))
        return list(best.values())

    def _positions(self, member):
        """In the text. A prefix or a phrase has none."""
        return self.positions[BODY][member.term.label] if member.term.fields & 1 and not member.lists else {}

    def _member_scores(self, member, settings, weights):
        term, k1, b = member.term, settings.k1, settings.b
        fields = [field for field, weight in enumerate(settings.field_weights) if weight]
        fields = fields if term.fields == ANY_FIELD else [term.fields.bit_length() - 1]
        counts = {field: len(self.frequencies(term, field)) for field in fields}
        df = member.df or counts.get(BODY) or max(counts.values())
        idf = math.log(1 + (max(self.with_text - df, 0) + 0.5) / (df + 0.5))
        share = settings.form_share if settings.is_full and term.favours_form else 0
        scores = Counter()
        for part, each in [(1 - share, term), *([(share, term._replace(label=f"={term.form}"))] if share else [])]:
            weight = idf * ((1 if settings.scorer == "tfidf" else k1 + 1) * UNIT) * (member.boost * part)
            weights += [weight] if df else []
            found = defaultdict(list)
            for field in fields:
                field_weight = settings.field_weights[field] or 1
                fixed, per_word = k1 * (1 - b) / field_weight, k1 * b / self.averages[field] / field_weight
                for number, tf in self.frequencies(each, field).items():
                    found[number].append((tf, self.lengths[field][number], fixed, per_word))
            for number, matches in found.items():
                tf, length, fixed, per_word = matches[0]
                if settings.scorer == "tfidf":
                    score = weight * math.sqrt(tf / max(length, tf))
                elif len(matches) == 1:
                    score = weight * (tf / (tf + fixed + per_word * length))
                else:
                    shares = (tf / (fixed + per * length) if k1 else math.inf for tf, length, fixed, per in matches)
                    score = weight / (1 + 1 / functools.reduce(float.__add__, shares))
                scores[number] += int(score) + 1
        return scores

    def _frequencies(self, term, field):
        positions = self.positions[field]
        if isinstance(term, Phrase):
            starts = ((number, place) for number, places in positions[term.labels[0]].items() for place in set(places))
            return Counter(n for n, place in starts if self._continues(term.labels, field, n, place))
        if term.label.endswith("*"):
            highest = Counter()
            for label in [label for label in positions if label.startswith(f"={term.form}")]:
                highest |= {number: len(places) for number, places in positions[label].items()}
            return highest
        return {number: len(places) for number, places in positions[term.label].items()}

    def _continues(self, labels, field, number, place):
        for label in labels:
            while field == BODY and place >= self.lengths[BODY][number]:
                if self.documents[number : number + 2] != [self.documents[number]] * 2:
                    return False
                number, place = number + 1, 0
            if place not in self.positions[field][label].get(number, ()):
                return False
            place += 1
        return True
