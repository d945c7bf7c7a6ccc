import dataclasses
import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from hybrid import ModelUnavailableError
from hybrid.child import JobOverError
from hybrid.dense import reranker as module
from hybrid.dense.client import RunningModel
from hybrid.dense.encoder import Model
from hybrid.dense.models import MANIFEST_NAME, RerankerManifest, RerankerSpec, presets
from hybrid.dense.reranker import Reranker, reranker_for
from hybrid.dense.scorers import ReferenceScorer
from hybrid.progress import Job

QUERY = "what do young drivers pay for insurance"
TEXTS = [
    "Printer drivers are installed from the maker's site.",
    "Drivers under 25 pay about twice as much for car insurance.",
    "Steep green tea for two minutes.",
]


@pytest.fixture(scope="module")
def english():
    reranker = reranker_for("english")
    reranker.load(Job())
    return reranker


@pytest.fixture(scope="module")
def manifest(english):
    return RerankerManifest.read(english.spec.folder)


@pytest.fixture
def fresh(english):
    """Not loaded, and with no scores cached."""
    reranker = Reranker(english.spec)
    yield reranker
    reranker.close()


@pytest.fixture
def asked(monkeypatch):
    """The texts that reach a child."""
    texts, ask = [], RunningModel.ask
    monkeypatch.setattr(
        RunningModel, "ask", lambda self, request, job: texts.extend(request["texts"]) or ask(self, request, job)
    )
    return texts


def briefly(seconds, **options):
    return Job(deadline=time.monotonic() + seconds, **options)


def test_presets_are_pinned_and_apart_from_the_embedding_presets():
    rerankers = presets(RerankerSpec)
    assert rerankers.keys() == {"default", "english"}
    assert all(len(preset["revision"]) == 40 and preset["licence"] for preset in rerankers.values())
    assert not {preset["name"] for preset in rerankers.values()} & {preset["name"] for preset in presets().values()}
    assert reranker_for("english") is reranker_for(rerankers["english"]["name"]) is not reranker_for()


def test_scores_agree_with_sentence_transformers(english, manifest):
    texts = [*TEXTS, "", "Insurance is dear. " * 400]
    scores = english.score(QUERY, texts, Job())
    assert manifest.precision
    assert max(scores) == scores[1]
    assert scores == pytest.approx(ReferenceScorer(manifest.source, 512).score(QUERY, texts), abs=0.3)


def test_an_english_model_leaves_russian_alone(english):
    texts = ["Молодые водители платят за полис OSAGO больше.", "Young drivers pay more for ОСАГО.", "2024"]
    assert [score is None for score in english.score(QUERY, texts, Job())] == [True, False, False]
    assert english.score("страховка для BMW", texts, Job()) == [None] * 3


def test_a_multilingual_vocabulary_is_told_from_an_english_one(manifest):
    assert not manifest.reads_russian
    assert ReferenceScorer(Model("default").manifest.source, 512).reads_russian


def test_odd_input_is_scored(english):
    assert english.score(QUERY, [], Job()) == []
    assert None not in english.score("caf\udce9 " * 600, ["\x00", "\udcff"], Job())


def test_a_pair_is_scored_once_and_the_cache_is_bounded(fresh, asked, monkeypatch):
    monkeypatch.setattr(module, "_CACHED_SCORES", 3)
    scores = fresh.score(QUERY, TEXTS * 2, Job())
    assert fresh.score(QUERY, TEXTS, Job()) * 2 == scores
    assert len(asked) == 3
    fresh.score("tea", TEXTS, Job())
    assert fresh.score(QUERY, TEXTS, Job()) * 2 == scores
    assert len(asked) == 9


def test_threads_get_their_own_answers_from_one_child(english, fresh):
    queries, before = [f"{number} {QUERY}" for number in range(8)], set(psutil.Process().children())
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda query: fresh.score(query, TEXTS, Job()), queries))
    assert found == [english.score(query, TEXTS, Job()) for query in queries]
    (child,) = set(psutil.Process().children()) - before
    assert sys.platform != "linux" or not any("libtorch" in mapped.path for mapped in child.memory_maps())


def test_an_ended_job_leaves_little_work_and_no_stale_answer(english, fresh, asked):
    fresh.load(Job())
    for query in ("one", "two", "three"):
        with pytest.raises(JobOverError):
            fresh.score(query, [f"{number} words " * 300 for number in range(5000)], briefly(0.02))
    assert len(asked) < 500
    assert fresh.score(QUERY, TEXTS, Job()) == english.score(QUERY, TEXTS, Job())


def test_a_child_that_died_is_replaced(fresh):
    before = set(psutil.Process().children())
    fresh.load(Job())
    (child,) = set(psutil.Process().children()) - before
    child.kill()
    child.wait()
    assert not fresh.is_loaded
    assert None not in fresh.score(QUERY, TEXTS, Job())
    assert fresh.is_loaded


def test_a_folder_goes_on_being_prepared_after_its_job_ends(english, manifest, empty_cache):
    reranker, before, heard = reranker_for(manifest.source), set(psutil.Process().children()), []
    with pytest.raises(JobOverError):
        reranker.load(briefly(0.2))
    assert not reranker.is_loaded
    (preparing,) = set(psutil.Process().children()) - before
    with pytest.raises(JobOverError):
        reranker.load(briefly(0.2))
    assert set(psutil.Process().children()) - before == {preparing}
    assert reranker.score(QUERY, TEXTS, Job(heard.append)) == english.score(QUERY, TEXTS, Job())
    assert heard[-1].stage == "exporting"
    reranker.close()


def test_sentence_transformers_runs_where_no_export_agreed(english, manifest, fresh, empty_cache):
    fresh.spec.folder.mkdir(parents=True)
    (fresh.spec.folder / MANIFEST_NAME).write_text(json.dumps(dataclasses.asdict(manifest) | {"precision": ""}))
    assert fresh.score(QUERY, TEXTS, Job()) == pytest.approx(english.score(QUERY, TEXTS, Job()), abs=0.3)


def test_a_damaged_export_is_removed(manifest, fresh, empty_cache):
    fresh.spec.folder.mkdir(parents=True)
    (fresh.spec.folder / MANIFEST_NAME).write_text(json.dumps(dataclasses.asdict(manifest)))
    with pytest.raises(ModelUnavailableError, match="damaged"):
        fresh.load(Job())
    assert not fresh.spec.folder.exists()


def test_an_embedding_model_is_refused_and_its_code_never_run(tmp_path, empty_cache, manifest):
    source = shutil.copytree(manifest.source, tmp_path / "model")
    (source / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Model: pass")
    changes = {"architectures": ["BertModel"], "auto_map": {"AutoModelForSequenceClassification": "custom.Model"}}
    (source / "config.json").write_text(json.dumps(json.loads((source / "config.json").read_text()) | changes))
    with pytest.raises(ModelUnavailableError, match="not a cross-encoder"):
        reranker_for(str(source)).load(Job())
    assert not (tmp_path / "ran").exists()


def test_without_model_or_network_one_line_says_why(fresh, tmp_path, empty_cache, monkeypatch):
    with pytest.raises(ModelUnavailableError, match=r"no reranker folder .* default, english$"):
        reranker_for("./no/such/model")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(ModelUnavailableError, match=r"could not be downloaded; connect to the network and try again$"):
        fresh.load(Job())


def test_the_parent_never_imports_torch(english):
    script = """import sys; from hybrid.dense.reranker import reranker_for; from hybrid.progress import Job
assert reranker_for("english").score("tea", ["green tea"], Job())[0]
assert not {"torch", "onnxruntime", "sentence_transformers"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
