import math

import ir_measures
import pytest

from hybrid import Collection, HybridError
from tests.helpers import FOUR_RECORDS, outside_data, records, write


@pytest.fixture
def dataset(folder):
    queries = {"q1": "car automobile +insurance", "q2": "auto coverage", "unjudged": "anything"}
    qrels = "query-id\tcorpus-id\tscore\r\nq1\td1\t3\r\nq1\td2\t2\r\n\r\nq2\td1\t1\r\nq2\td2\t1\r\n"
    return write(
        folder, {"corpus.jsonl": records(FOUR_RECORDS), "queries.jsonl": records(queries), "qrels/test.tsv": qrels}
    )


def test_metrics_and_run_files(dataset, tmp_path):
    metrics = Collection.of_dataset(dataset).measure(runs=tmp_path / "runs")
    first = (2 + 3 / math.log2(3)) / (3 + 2 / math.log2(3))
    expected = {"ndcg@10": first / 2, "recall@1000": 0.5, "precision@10": 0.1, "map": 0.5, "mrr": 0.5, "empty": 0.5}
    assert {name: metrics["lexical"][name] for name in expected} == pytest.approx(expected)
    assert metrics["hybrid"]["versus"]["lexical"]["difference"] == -metrics["lexical"]["versus"]["hybrid"]["difference"]
    assert 0 < metrics["hybrid"]["versus"]["lexical"]["p"] < 1
    assert metrics["hybrid"]["ndcg@10"] >= (first + 1) / 2 - 1e-9
    lexical = ir_measures.read_trec_run(str(tmp_path / "runs/lexical.trec"))
    assert [each.doc_id for each in sorted(lexical, key=lambda each: -each.score)] == ["d2", "d1", "d3"]
    assert {path.name for path in (tmp_path / "runs").iterdir()} == {"lexical.trec", "dense.trec", "hybrid.trec"}
    assert Collection.list_all() == []


def test_exponential_gain(dataset):
    write(dataset, {"qrels/test.tsv": "q1\td1\t3\nq1\td2\t2\n"})
    lexical = Collection.of_dataset(dataset).measure(2, exponential=True)["lexical"]
    assert (lexical["recall@2"], round(lexical["ndcg@2"], 3)) == (1, 0.834)


def test_an_unknown_document_is_named_and_counts_as_missed(dataset):
    notices = []
    write(dataset, {"qrels/test.tsv": "q1\td1\t1\nq1\td77\t1\n"})
    assert Collection.of_dataset(dataset, on_notice=notices.append).measure()["hybrid"]["recall@10"] == 0.5
    assert "d77" in notices[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("qrels/test.tsv", "q1\td1\t1\nq1\td2\thigh\n", "line 2"),
        ("qrels/test.tsv", "q9\td1\t1\n", "'q9'"),
        ("qrels/test.tsv", "", "no judgments"),
        ("queries.jsonl", '{"_id": "q1"}', "line 1"),
        ("corpus.jsonl", records(FOUR_RECORDS) + "{oops", "line 5"),
    ],
)
def test_bad_input_is_named(dataset, name, content, message):
    with pytest.raises(HybridError, match=message):
        Collection.of_dataset(write(dataset, {name: content}))


def test_a_public_set_is_no_worse_than_the_stock_recipe():
    metrics = Collection.of_dataset(outside_data("judged/xquad-ru2en")).measure()
    stock = {"lexical": 0.140, "dense": 0.840, "hybrid": 0.848}
    assert all(metrics[mode]["ndcg@10"] > stock[mode] - 0.01 for mode in stock)
