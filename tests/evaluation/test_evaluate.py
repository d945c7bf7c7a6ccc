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
    metrics = Collection.evaluate(dataset, runs=tmp_path / "runs")
    first = (2 + 3 / math.log2(3)) / (3 + 2 / math.log2(3))
    assert metrics["lexical"] == pytest.approx({"ndcg@10": first / 2, "recall@100": 0.5})
    assert metrics["hybrid"]["ndcg@10"] >= (first + 1) / 2 - 1e-9
    lexical = ir_measures.read_trec_run(str(tmp_path / "runs/lexical.trec"))
    assert [each.doc_id for each in sorted(lexical, key=lambda each: -each.score)] == ["d2", "d1", "d3"]
    assert {path.name for path in (tmp_path / "runs").iterdir()} == {"lexical.trec", "dense.trec", "hybrid.trec"}
    assert Collection.list_all() == []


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
        Collection.evaluate(write(dataset, {name: content}))


def test_a_public_set_lands_near_the_stock_recipe():
    metrics = Collection.evaluate(outside_data("judged/xquad-ru2en"))
    stock = {"lexical": 0.140, "dense": 0.840, "hybrid": 0.848}
    assert all(metrics[mode]["ndcg@10"] > stock[mode] - 0.01 for mode in stock)
