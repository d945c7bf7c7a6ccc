"""Random histories of edits against a dictionary of files."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from hybrid import Collection, Settings
from hybrid.documents.cutter import cut_document
from hybrid.documents.extract import Extract
from hybrid.documents.reader import name_only
from hybrid.indexing import batch
from hybrid.indexing.merge import merge_segments
from hybrid.indexing.refresh import refresh
from hybrid.progress import Job
from hybrid.store.catalog import Catalog
from hybrid.store.registry import index_for
from tests.helpers import write
from tests.lexical.exhaustive import Exhaustive, search_of

NAMES = st.sampled_from(["a.log", "b.log", "c.log", "d/e.log", "d/f.log", "d/g/h.log", "d.log"])
TEXTS = st.builds(
    str.__mul__,
    st.lists(st.sampled_from(["car ", "cars ", "сталь. ", "стали ", "busCar ", "bus\n\n"]), max_size=6).map("".join),
    st.sampled_from([1, 1, 150]),
)


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.files = Path(tempfile.mkdtemp()).resolve(), {}
        (self.folder / "d").mkdir()
        self.collection = Collection.open(self.folder)
        self.collection.update(embed=False)
        self.index = index_for(self.folder)

    def teardown(self):
        self.collection.forget()
        shutil.rmtree(self.folder)

    def refresh(self, *names):
        refresh(self.index, Catalog(self.index.path), Job(), only=[self.folder / name for name in names])

    @rule(files=st.dictionaries(NAMES, TEXTS, min_size=1, max_size=4))
    def save(self, files):
        write(self.folder, files)
        self.files |= files
        self.refresh(*files)

    @rule(name=NAMES)
    def delete(self, name):
        (self.folder / name).unlink(missing_ok=True)
        self.files.pop(name, None)
        self.refresh(name)

    @rule(old=NAMES, new=NAMES)
    def move(self, old, new):
        if old in self.files:
            (self.folder / new).parent.mkdir(exist_ok=True)
            (self.folder / old).replace(self.folder / new)
            self.files[new] = self.files.pop(old)
            self.refresh(old, new)

    @rule(purge=st.booleans())
    def merge(self, purge):
        merge_segments(self.index, Catalog(self.index.path), Job(), purge)
        assert not purge or self.collection.status().deleted_share == 0

    @rule()
    def reopen(self):
        self.collection.close()
        self.collection = Collection.open(self.folder)
        assert self.collection.check() == []
        assert self.collection.status().pending_files == 0

    @invariant()
    def answers_as_a_fresh_build_would(self):
        for prefix, collection in (("", self.collection), ("d/", Collection.open(self.folder / "d"))):
            files = sorted(
                (name.removeprefix(prefix), text) for name, text in self.files.items() if name.startswith(prefix)
            )
            documents = [cut_document(Extract(text))._replace(id=name, name=Path(name).name) for name, text in files]
            oracle = Exhaustive(
                [each if each.passages else name_only(each.id.encode())._replace(id=each.id) for each in documents]
            )
            for query, required in (("car сталь", ""), ("=cars +bus", "bus"), ('ca* "car bus" a', '"car bus"')):
                clauses = search_of(collection._reader, query, Settings()).clauses
                needed = search_of(collection._reader, required, Settings(scorer="bm25")).clauses
                allowed = (
                    {oracle.documents[number] for number, _ in oracle.rank(needed, Settings())} if needed else None
                )
                expected = [(oracle.names[n][0], score) for n, score in oracle.rank(clauses, Settings(), True, allowed)]
                assert [
                    (hit.id, hit.score)
                    for hit in collection.search(query, "lexical", settings=Settings(collapse=False)).hits
                ] == expected


def test_any_history_answers_as_a_fresh_build_would(monkeypatch):
    monkeypatch.setattr(batch, "FULL_CHARACTERS", 20_000)
    run_state_machine_as_test(History, settings=settings(max_examples=40, stateful_step_count=25))
