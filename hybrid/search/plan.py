"""Expands a query against an index: corrections, synonyms, prefixes and phrases become clauses for the kernels."""

import functools
import os
from itertools import islice, product

from hybrid.lexical.expansions import Neighbour
from hybrid.lexical.fields import name_keys
from hybrid.lexical.lookup import Clause, Member
from hybrid.locations import synonyms_file
from hybrid.query.filters import comparable
from hybrid.query.parser import parse
from hybrid.query.spelling import is_known_word, stray_forms
from hybrid.query.synonyms import NO_SYNONYMS, Rule, Synonyms, load_synonyms, parse_synonyms
from hybrid.query.tree import KEY, Filter, Phrase, Term, Word
from hybrid.search.corrections import NOT_CORRECTED, correct
from hybrid.search.kin import in_latin, root_of
from hybrid.search.likeness import Example, distinctive_words, find_example
from hybrid.search.reader import View
from hybrid.settings import Settings
from hybrid.text.analyzer import fold, forms_of, is_russian, stem

MAX_FUZZY_WORDS = 50
MAX_FAVOURED_PHRASES = 16
MAX_EXAMPLES = 32
MAX_PHRASE_VARIANTS = 32
MAX_NAMESAKES = 10  # a title that more documents share, such as Introduction, is a word and not a name
SHORTEST_PREFIX = 2
MOST_KIN_PER_WORD = 10  # a root that is commoner still is a word of its own, as программа is beside программист

# What a match is worth, against one of the typed word.
SYNONYM_BOOST = 0.9
EDIT_BOOST = 0.8  # for each edit
COMPLETION_BOOST = 0.7  # where what has been typed is a word already
FAVOURED_BOOST = 0.5

_COMPLETIONS = 5
_COMPLETIONS_WITH_POSITIONS = 2


class Plan:
    corrected = NOT_CORRECTED
    keys: Clause = ()
    """Matches the documents that the whole query names."""

    def __init__(self, text: str, view: View, settings: Settings, *, plain: bool = False, typing: bool = False) -> None:
        """While `typing`, the last word may be unfinished. With `plain`, no character is an operator."""
        self._view, self._lexical, self._typing = view, view.lexical, typing
        self._stray_boost = 1 - settings.form_share if settings.is_full else 0.0
        self._members: dict[Term, Member] = {}
        self._forms: dict[Term, list[Neighbour]] = {}
        plain = plain or (" NOT " in text and bool(self.keys_of(text)))  # a title such as "Do NOT delete"
        self.query = parse(text, plain=plain)
        self._synonyms = synonyms_of(settings)
        if settings.extra_synonyms:
            self._synonyms = self._synonyms.plus(parse_synonyms(settings.extra_synonyms, "--synonym"))
        self._rules = self._find_rules()
        if settings.typos and (absent := self._absent_forms()):
            self.corrected = correct(self.query, absent, view.lexical, typing)
            if self.corrected.pieces:
                self.query = parse(text, plain=plain, corrections=self.corrected.pieces)
                self._rules = self._find_rules()
        self.typed_text, self.examples = self.query.natural_text, self._find_examples()
        self.terms = self.query.terms
        self.clauses = [self.clause(term) for term in self.terms]
        if settings.is_full:
            if settings.kin_weight:
                self.clauses = [
                    [*clause, *self._kin(term, settings.kin_weight)]
                    for term, clause in zip(self.terms, self.clauses, strict=True)
                ]
            favoured = self.query.favoured[:MAX_FAVOURED_PHRASES]
            self.terms = [*self.terms, *favoured]
            self.clauses += ([self._member(phrase)._replace(boost=FAVOURED_BOOST)] for phrase in favoured)
            self.keys = self._keys_of_query(self.typed_text)

    @functools.cached_property
    def frequencies(self) -> list[int]:
        """Each term's df: that of its commonest member, where its kin count only if nothing else is there."""
        own = iter(self._lexical.document_frequencies([member for clause in self.clauses for member in clause]))
        found = [[(next(own), member.source == "kin") for member in clause] for clause in self.clauses]
        return [
            max((df for df, is_kin in each if not is_kin), default=0) or max(df for df, _ in each) for each in found
        ]

    @property
    def synonyms_version(self) -> str:
        return self._synonyms.version

    @property
    def notes(self) -> list[str]:
        return [*self.query.notes, *filter(None, (each.problem for each in self.examples)), *self._synonyms.problems]

    @property
    def completions(self) -> list[str]:
        prefix = self._unfinished_prefix()
        if not (prefix and prefix in self._members):
            return []
        return [each.form for each in self._forms_with(prefix)[: _COMPLETIONS + 1] if each.form != prefix.form][
            :_COMPLETIONS
        ]

    @property
    def natural_text(self) -> str:
        """For the model, which makes little of half a word, and so gets the likeliest whole one."""
        return self.settled(self.typed_text)

    @property
    def reranked_text(self) -> str:
        """A reranker cannot take an example's vector, and gets its words."""
        return self.query.natural_text if self.examples else self.natural_text

    def settled(self, text: str) -> str:
        """A text that ends in half a word gets the rest of its likeliest completion."""
        word, completions = self.query.unfinished, self.completions
        if not (word and completions and fold(text[-len(word.form) :]) == word.form):
            return text
        is_indexed = self._lexical.document_frequencies([Member(word._replace(label=f"={word.form}"))])[0]
        return text if is_indexed or is_known_word(word.form) else text + completions[0][len(word.form) :]

    def typed(self, term: Term) -> str:
        return self.corrected.spellings.get(term.form, (term.form,))[0]

    def clause(self, term: Term) -> Clause:
        """The term, and all else that counts as a match of it."""
        if isinstance(term, Phrase) or not term.is_plain:
            return self.literal_clause(term)
        members = self._in_every_form(term)
        if not (self._typing or self._rules or self.corrected.pieces):
            return members
        if term.form in self.corrected.spellings:
            members = _spellings(term, self.corrected.spellings[term.form][1], "typo")
        if rule := self._rules.get(term.label):
            others = (self._member(other._replace(fields=term.fields)) for other in rule.alternatives)
            synonyms = [
                each._replace(boost=SYNONYM_BOOST if rule.keeps_typed else 1, source="synonym") for each in others
            ]
            members = [*members, *synonyms] if rule.keeps_typed else synonyms
        if len(members) > 1:
            members = self._sharing_idf(members)
        prefix = self._typing and self._unfinished_prefix()
        if (
            prefix
            and self.query.unfinished
            and (term.label, term.fields) == (self.query.unfinished.label, prefix.fields)
        ):
            members += self._completing(term, prefix)
        return members

    def literal_clause(self, term: Term) -> Clause:
        """Only what the query itself spells out, which is all that may exclude a document."""
        if isinstance(term, Phrase) or "~" not in term.label:
            return self._in_every_form(term)
        if term not in self._forms:
            self._forms[term] = self._lexical.expansions.similar_words(term.form, term.fields, int(term.label[-1]))
        near = self._forms[term][:MAX_FUZZY_WORDS]
        return self._sharing_idf(_spellings(term, near or [Neighbour(term.form, 0, 0)], "fuzzy"))

    def keys_of(self, text: str, as_title: bool = True) -> Clause:
        keys = [Member(Word(key, "", 1 << KEY)) for key in name_keys(text) if key]
        files, titles = self._lexical.document_frequencies(keys) or (0, 0)
        return [
            key for key, names in zip(keys, (files, as_title and 0 < titles <= MAX_NAMESAKES), strict=False) if names
        ]

    def _in_every_form(self, term: Term) -> list[Member]:
        """With the forms of Russian nouns that have other stems. They score as the stem's own other forms do."""
        others: list[Term] = []
        if isinstance(term, Word):
            if term.favours_form and not term.is_stop_word:
                others += (Word(label, label[1:], term.fields) for label in self._stray_labels(term.form, term.fields))
        elif term.slack is not None and list(map(stem, forms := forms_of(term.form))) == list(term.labels):
            choices = ([stem(form), *self._stray_labels(form, term.fields)] for form in forms)
            others += (term._replace(labels=each) for each in islice(product(*choices), 1, MAX_PHRASE_VARIANTS))
        if not others:
            return [self._member(term)]
        members = (self._member(each)._replace(boost=self._stray_boost, source="form") for each in others)
        return self._sharing_idf([self._member(term), *members])

    def _stray_labels(self, form: str, fields: int) -> list[str]:
        if not (self._stray_boost and is_russian(form) and (forms := stray_forms(form))):
            return []
        members = [Member(Word(f"={each}", each, fields)) for each in forms]
        frequencies = self._lexical.document_frequencies(members)
        return [each.term.label for each, df in zip(members, frequencies, strict=True) if df]

    def _find_examples(self) -> list[Example]:
        """Those of `like:`. Their distinctive words join the query as if they had been typed."""
        query, conditions = self.query, (each.condition for each in self.query.constraints)
        names = [each.value for each in conditions if isinstance(each, Filter) and each.kind == "like"]
        examples = [find_example(self._view, name) for name in names[:MAX_EXAMPLES]]
        if any(each.documents for each in examples):
            typed = {term.label for term in query.terms}
            words = [word for word in distinctive_words(self._view, examples) if word.label not in typed]
            text = " ".join([query.natural_text, *(word.form for word in words)]).strip() or names[0]
            self.query = query._replace(
                terms=[*query.terms, *words], optional=[*query.optional, *words], natural_text=text
            )
        return examples

    def _kin(self, term: Term, boost: float) -> list[Member]:
        """They rank, but meet no condition. None has more idf than the word itself."""
        if not (isinstance(term, Word) and term.favours_form) or term.is_stop_word:
            return []
        (df,), root = self._lexical.document_frequencies([Member(term)]), root_of(term)
        members = [self._member(root)._replace(boost=boost, source="kin")] if root else []
        if not df:
            members += (each._replace(source="kin") for each in _spellings(term, in_latin(term, self._lexical), ""))
        frequencies = self._lexical.document_frequencies(members)
        kept = zip(members, frequencies, strict=True)
        return [each._replace(df=max(own, df)) for each, own in kept if own and not 0 < MOST_KIN_PER_WORD * df < own]

    def _keys_of_query(self, text: str) -> Clause:
        """Keys know only words, so the paths have a say about a folder, and about __init__ against init.md."""
        keys = self.keys_of(text)
        if keys and text.startswith("_"):
            named = self._lexical.matching([keys]).documents
        elif not keys and "/" in text and self.keys_of(text.rpartition("/")[2], as_title=False):
            named = self._view.filters.live_documents
        else:
            return keys
        documents = named[self._view.filters.passing(Filter("path", comparable(text)))[named]]
        return (
            [Member(Word(text, "", 1 << KEY), lists=self._lexical.expansions.key(documents))] if len(documents) else ()
        )

    def _member(self, term: Term) -> Member:
        if isinstance(term, Word) and term.label[-1] != "*":
            return Member(term)
        if term not in self._members:
            if isinstance(term, Phrase):
                self._members[term] = Member(
                    term, lists=self._lexical.expansions.phrase(term.labels, term.fields, term.slack)
                )
            else:
                lists = self._lexical.expansions.prefix(term.form, term.fields).lists
                self._members[term] = Member(term, lists=lists, source="prefix")
        return self._members[term]

    def _forms_with(self, prefix: Word) -> list[Neighbour]:
        return self._lexical.expansions.prefix(prefix.form, prefix.fields).commonest

    def _sharing_idf(self, members: list[Member]) -> list[Member]:
        """The commonest member's, so that none wins by being rare."""
        df = max(self._lexical.document_frequencies(members))
        return [member._replace(df=df) for member in members]

    def _unfinished_prefix(self) -> Word | None:
        word = self.query.unfinished
        if not (self._typing and word and word.is_plain and len(word.form) >= SHORTEST_PREFIX):
            return None
        return Word(f"{word.form}*", word.form, word.fields)

    def _completing(self, word: Word, prefix: Word) -> list[Member]:
        """The prefix's lists have no positions, so its likeliest words come too, and can earn the proximity bonus."""
        whole = self._member(prefix)
        own_df, df = self._lexical.document_frequencies([Member(word), whole])
        likeliest = [each.form for each in self._forms_with(prefix)[:_COMPLETIONS_WITH_POSITIONS]]
        members = [*(Member(Word(f"={form}", form, word.fields), source="prefix") for form in likeliest), whole]
        return [each._replace(boost=COMPLETION_BOOST if own_df else 1.0, df=max(df, own_df)) for each in members]

    def _find_rules(self) -> dict[str, Rule]:
        return (
            {word.label: rule for word, rule in self._synonyms.find(self.query.words)} if self._synonyms.rules else {}
        )

    def _absent_forms(self) -> dict[str, bool]:
        """Of the words that the index lacks, even as a prefix or by a synonym; and for each, whether it has the stem.

        A Russian stem is short enough to be there by accident, so it does not vouch for a form.
        """
        words = [word for word in self.query.words if not word.is_stop_word and word.label not in self._rules]
        russian = [word for word in words if word.favours_form]
        asked = [*(word.label for word in words), *(f"={word.form}" for word in russian)]
        df = dict(
            zip(asked, self._lexical.document_frequencies([Member(Word(each, "")) for each in asked]), strict=True)
        )
        absent = {word.form: df[word.label] > 0 for word in words if not df.get(f"={word.form}", df[word.label])}
        if absent and (prefix := self._unfinished_prefix()) and self._forms_with(prefix):
            absent.pop(prefix.form, None)
        return absent


def _spellings(word: Word, near: list[Neighbour], source: str) -> list[Member]:
    members: dict[str, Member] = {}
    for form, edits, _ in near:
        member = Member(Word(stem(form), form, word.fields), EDIT_BOOST**edits, source=source if edits else "")
        members.setdefault(member.term.label, member)
    return list(members.values())


def synonyms_of(settings: Settings) -> Synonyms:
    if settings.synonyms is None:
        return load_synonyms(_own_synonyms(os.environ.get("HYBRID_HOME")), must_exist=False)
    return load_synonyms(os.path.expanduser(settings.synonyms), must_exist=True) if settings.synonyms else NO_SYNONYMS


@functools.cache
def _own_synonyms(home: str | None) -> str:
    """Resolving the data folder takes longer than a short query."""
    return str(synonyms_file())
