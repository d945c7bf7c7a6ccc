import random
import re

from hybrid import Settings
from hybrid.search.reader import Reader
from hybrid.store.registry import index_for
from hybrid.text.analyzer import analyze
from tests.helpers import ids, indexed, outside_data, records
from tests.lexical.exhaustive import search_of


def intersect(folder, sentences, query):
    indexed(folder, {"sentences.jsonl": records(dict(enumerate(sentences)))})
    search = search_of(Reader(index_for(folder)), query, Settings())
    return search.view.lexical.matching(search.clauses)


def test_a_required_word_holds_for_the_document(folder):
    filler = "Nothing to see in this sentence. " * 200
    collection = indexed(
        folder, {"both.txt": f"apple {filler} pear", "one.txt": "apple apple", "other.txt": "pear plum"}
    )
    assert ids(collection, "+apple +pear") == ["both.txt"]
    assert ids(collection, "apple pear", settings=Settings(all_words=True)) == ["both.txt"]
    assert ids(collection, "+pear plum") == ["other.txt", "both.txt"]
    assert ids(collection, "+absent apple") == []


def test_a_short_list_gallops_through_a_long_one(folder):
    rng = random.Random(0)
    rare = set(rng.sample(range(30_000), 20))
    sentences = [
        f"{'common' if rng.random() < 0.5 else 'other'} {'rare' * (number in rare)}" for number in range(30_000)
    ]
    found = intersect(folder, sentences, "+common +rare")
    assert found.documents.tolist() == [number for number, text in enumerate(sentences) if text == "common rare"]
    assert found.probes < 500


def test_war_and_peace(folder):
    text = "\n".join(path.read_text() for path in sorted(outside_data("war-and-peace").glob("*.txt")))
    sentences = [sentence for sentence in re.split(r"(?<=[.!?…])\s+|\n+", text) if sentence.strip()]
    forms = [{token.form for token in analyze(sentence)} for sentence in sentences]
    ball, conjunction = ([n for n, each in enumerate(forms) if word in each] for word in ("бал", "и"))
    found = intersect(folder, sentences, "+=и +=бал")
    two_pointers = len(ball) + sum(number <= ball[-1] for number in conjunction)
    print(
        f"{len(ball)} and {len(conjunction)} share {len(found.documents)}: {found.probes} probes against {two_pointers}"
    )
    assert found.documents.tolist() == sorted(set(ball) & set(conjunction))
    assert len(found.documents) == 11
    assert found.probes < 500 < 10_000 < two_pointers
