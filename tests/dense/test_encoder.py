import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest

from hybrid import ModelUnavailableError
from hybrid.dense.encoder import Encoder, Model
from hybrid.dense.models import presets
from hybrid.dense.runtimes import ReferenceRuntime
from hybrid.locations import bundled
from hybrid.progress import Job
from tests.helpers import FOUR_RECORDS, ids, indexed, records, run_hybrid, stored_vectors, write


@pytest.fixture(scope="module")
def english():
    return Model("english").prepare(Job())


def ready(name="default"):
    model = Model(name)
    model.prepare(Job())
    return model


def test_presets_are_pinned():
    assert presets().keys() == {"default", "fast", "english"}
    assert all(len(preset["revision"]) == 40 and preset["licence"] for preset in presets().values())


@pytest.mark.parametrize("name", ["default", "english"])
def test_the_export_agrees_with_sentence_transformers_on_unseen_text(name):
    import torch

    model = ready(name)
    texts = [path.read_text() for path in sorted(bundled("assets/library").rglob("*.md"))] + ["авто", "how to brew tea"]
    reference = ReferenceRuntime.load(model.manifest.source, 512, device="cpu", model_kwargs={"dtype": torch.float32})
    vectors = model.interactive_encoder().encode_documents(texts, Job())
    # sentence-transformers cuts a text past the limit, as Russian is for the English model; ours goes in pieces.
    fits = [len(reference.model.tokenizer.encode(text)) <= reference.max_tokens for text in texts]
    assert all(fits) or name == "english"
    assert model.manifest.precision == "int8"
    assert (vectors * reference.model.encode(texts)).sum(axis=1)[fits].min() >= 0.995
    assert (vectors * reference.encode(texts, "")).sum(axis=1).min() >= 0.995


def test_text_past_the_token_limit_still_counts():
    encoder, filler = ready().interactive_encoder(), "1 2 3 4 5 6 7 8 9 0 " * 60
    cats, taxes = encoder.encode_documents(
        [filler + "Kittens purr and chase mice. " * 60, filler + "File the tax return. " * 60], Job()
    )
    assert cats @ encoder.encode_query("cats") > taxes @ encoder.encode_query("cats") + 0.01


def test_bulk_embedding_runs_at_low_priority_without_torch():
    model, before = ready(), set(psutil.Process().children())
    if model.manifest.device != "cpu":
        pytest.skip("with a GPU, sentence-transformers embeds the documents")
    encoder = Encoder(model.spec, model.manifest, bulk=True)
    vectors = encoder.encode_documents(["one", "", "two"], Job())
    (child,) = set(psutil.Process().children()) - before
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert child.nice() == getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
    assert sys.platform != "linux" or not any("libtorch" in mapped.path for mapped in child.memory_maps())
    encoder.close()


def test_searching_imports_neither_torch_nor_textual(library):
    script = f"""import sys; from hybrid.cli.main import main
main(["search", "car", "--in", {str(library.roots[0])!r}])
assert not {{"torch", "textual", "sentence_transformers"}} & set(sys.modules)"""
    assert (
        "cars.md" in subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    )


def test_two_models_never_mix_and_both_keep_their_vectors(folder, english):
    collection = indexed(folder, {"a.jsonl": records(FOUR_RECORDS)}, embed=True)
    default_scores = collection.rank("auto coverage", "dense").scores
    collection.update(embed=False, model="english")
    assert english.dimensions == ready().manifest.dimensions
    assert collection.counts().embedded == 0
    collection.update()
    assert set(ids(collection, "auto coverage", "dense", k=2)) == {"d1", "d2"}
    assert not np.allclose(collection.rank("auto coverage", "dense").scores, default_scores, atol=0.05)
    collection.update(embed=False, model="default")
    assert np.array_equal(collection.rank("auto coverage", "dense").scores, default_scores)
    assert stored_vectors(collection) == 8


def test_a_model_folder_with_prompts_falls_back_to_more_exact_precisions(tmp_path, english, empty_cache, monkeypatch):
    import torch

    from hybrid.dense import export

    source = shutil.copytree(english.source, tmp_path / "my model")
    settings = source / "config_sentence_transformers.json"
    settings.write_text(json.dumps({"prompts": {"query": "find: ", "passage": "text: "}}))
    model = ready(str(source))
    assert (model.manifest.query_prompt, model.manifest.document_prompt) == ("find: ", "text: ")
    reference = ReferenceRuntime.load(str(source), 256, device="cpu", model_kwargs={"dtype": torch.float32})
    assert model.interactive_encoder().encode_query("cats") @ reference.model.encode("find: cats") >= 0.995

    (tmp_path / "export").mkdir()
    monkeypatch.setattr(export, "MIN_COSINE", 0.99999)
    assert export.export_checked(reference, ("", ""), tmp_path / "export")[0] == "float32"

    # A GPU, or a model that no export matches, takes this path.
    manifest = model.spec.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"device": "cuda"}))
    encoder = Encoder(model.spec, model.manifest, bulk=True)
    assert encoder.encode_documents(["cats"], Job())[0] @ reference.model.encode("text: cats") >= 0.9999
    encoder.close()


def test_a_model_s_own_code_is_never_run(tmp_path, english, empty_cache):
    source = shutil.copytree(english.source, tmp_path / "model")
    (source / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: pass")
    (source / "modules.json").write_text(json.dumps([{"idx": 0, "name": "0", "path": "", "type": "custom.Module"}]))
    with pytest.raises(ModelUnavailableError):
        ready(str(source))
    assert not (tmp_path / "ran").exists()


def test_a_mistyped_model_changes_nothing(folder):
    collection = indexed(folder, {"a.txt": "word"})
    with pytest.raises(ModelUnavailableError, match="no model folder"):
        collection.update(model="./no/such/model")
    assert collection.status().model == "default"


def test_without_model_or_network_words_work_and_one_line_says_why(folder, tmp_path, empty_cache):
    write(folder, {"a.txt": "young drivers"})
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    result = run_hybrid("search", "driver", "--in", folder, **offline)
    assert result.returncode == 0
    assert result.stdout.endswith("a.txt:1:young drivers\n")
    assert "searching by words only" in result.stderr.splitlines()[-1]
    assert "could not be downloaded" in result.stderr.splitlines()[-1]
    assert run_hybrid("search", "driver", "--in", folder, "--mode", "dense", **offline).returncode == 2


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_after_the_download_no_process_opens_a_network_socket(folder, tmp_path):
    ready()
    write(folder, {f"{number}.txt": f"note number {number}" for number in range(20)})
    trace = tmp_path / "trace"
    script = f"""from hybrid import Collection
with Collection.open({str(folder)!r}) as notes:
    notes.update()
    notes.follow(print)
    assert notes.search("note", explain=True).hits[0].dense
    __import__("time").sleep(1)"""
    subprocess.run(["strace", "-f", "-o", trace, "-e", "trace=socket,execve", sys.executable, "-c", script], check=True)
    assert "hybrid.dense.serve" in trace.read_text()
    assert socket.AF_INET.name not in trace.read_text()
