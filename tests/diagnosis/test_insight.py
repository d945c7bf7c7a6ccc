"""Both sides of a hit, shading, term strips, the trace and saved knobs."""

import random

import numpy as np
import pytest

from hybrid import Collection, HybridError, Settings
from hybrid.diagnosis.shading import cosines_without
from hybrid.progress import Job
from hybrid.saved_settings import saved_settings
from tests.helpers import ids, indexed, records, write


def test_every_hit_gets_its_true_rank_on_the_other_side_and_a_cause(library):
    query, shallow = "young drivers and water", Settings(depth=3)
    deep = {mode: ids(library, query, mode, k=1000) for mode in ("lexical", "dense")}
    results = library.complete(library.search(query, k=6, settings=shallow, compare=True), causes=True)
    hits = [*results.hits, *results.lexical_hits, *results.dense_hits]
    assert {hit.found_by for hit in hits} == {"both", "words", "meaning"}
    for hit in hits:
        for mode, side in (("lexical", hit.lexical), ("dense", hit.dense)):
            assert (side and side.rank) == (deep[mode].index(hit.id) + 1 if hit.id in deep[mode] else None)
        assert (hit.miss is None) == (hit.found_by == "both")


def test_shading_is_faithful(library):
    """Taken out together, the three words marked most lower the cosine more than three others do."""
    rng, lifts = random.Random(0), []
    for query in (
        "auto coverage",
        "cannot fall asleep",
        "как вернуть деньги за лечение",
        "flat tyre",
        "plane is delayed",
    ):
        (hit,) = library.search(query, "dense", 1).hits
        shading = library.shade(hit)
        assert shading.cosine == pytest.approx(hit.score, abs=0.01)
        by_word = {}
        for each in sorted(shading.words, key=lambda each: -each.drop):
            by_word.setdefault(each.drop, []).append((each.start, each.end))
        words = list(by_word.values())
        choices = [words[:3], *(rng.sample(words, 3) for _ in range(8))]
        removals = [[span for word in chosen for span in word] for chosen in choices]
        marked, *others = cosines_without(hit.origin.search, hit.passage, removals, Job())
        assert marked < np.mean(others)
        lifts.append((shading.cosine - marked) - 2 * (shading.cosine - np.mean(others)))
    assert np.mean(lifts) > 0


def test_the_sentence_that_answers_is_shaded_most(folder):
    text = "The kettle is new. Young drivers pay more for car insurance. It rained on Sunday."
    collection = indexed(folder, {"a.txt": text}, embed=True)
    strongest = max(collection.shade(collection.search("auto coverage").hits[0]).sentences, key=lambda each: each.drop)
    assert text[strongest.start : strongest.end] == "Young drivers pay more for car insurance."


def test_strips_follow_the_order_of_paths_and_leave_deleted_files_out(folder):
    collection = indexed(folder, {"b.jsonl": records(dict.fromkeys(range(300), "late all")), "gone.txt": "late"})
    write(folder, {"a.jsonl": records({n: f"all {'early' * (n < 150)}" for n in range(300)})})
    (folder / "gone.txt").unlink()
    collection.update(embed=False)
    strips = collection.term_strips(collection.search("early lat* all", "lexical"), bins=4)
    assert [(each.term, each.df, each.counts) for each in strips] == [
        ("early", 150, [150, 0, 0, 0]),
        ("lat*", 300, [0, 0, 150, 150]),
        ("all", 600, [150] * 4),
    ]


def test_a_term_that_matches_nothing_gets_the_closest_words(library):
    results = library.search("automobile drivel")
    automobile, drivel = library.closest_words(results, library.term_strips(results))
    assert (automobile.df, "cars" in automobile.by_meaning, "drivers" in drivel.by_spelling) == (0, True, True)


def test_the_trace_counts_what_the_kernel_did(folder):
    texts = {n: f"common {'rare' * (n % 2000 == 7)} {'filler ' * (n % 9)}" for n in range(30_000)}
    collection = indexed(folder, {"r.jsonl": records(texts)})
    results = collection.search("rare common", "lexical", 3, settings=Settings(scorer="bm25"))
    trace = collection.trace(results)
    rare, common = trace.terms
    assert (rare.postings, common.postings, common.blocks, trace.passages_matching) == (15, 30_000, 235, 30_000)
    assert rare.ceiling >= results.hits[0].lexical.terms[0].score > common.ceiling
    assert common.essential_windows < rare.essential_windows <= rare.windows
    assert common.blocks_skipped > 150
    read = sum(term.blocks - term.blocks_skipped for term in trace.terms)
    assert 128 * (read - 2) <= results.stats.postings_scanned <= 128 * read
    assert 5 * trace.passages_scored < trace.passages_matching
    assert 10 * trace.probes < trace.two_pointer_steps


def test_saved_knobs_keep_the_rest_of_the_file(home):
    write(home, {"settings.toml": "# mine\nproximity = 0.5\nb = 0.1\n"})
    Collection.save_knobs(Settings(k1=2, all_words=True))
    assert saved_settings() == Settings(k1=2, all_words=True, proximity=0.5)
    assert (home / "settings.toml").read_text().startswith("# mine\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [("k2 = 1", "no setting 'k2'"), ('k1 = "x"', "must be a number"), ("b = 7", "from 0 to 1"), ("\nk1 =", "line 2")],
)
def test_a_wrong_setting_is_named(home, text, message):
    write(home, {"settings.toml": text})
    with pytest.raises(HybridError, match=f"settings.toml: .*{message}"):
        saved_settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_as_notepad_saves_them(home, encoding):
    write(home, {"settings.toml": '# моё\r\nk1 = 2\r\n[collections."~nobody"]\r\nb = 0\r\n'.encode(encoding)})
    assert saved_settings("here") == Settings(k1=2)
