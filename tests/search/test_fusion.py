from hybrid import Settings
from hybrid.search.fusion import Placed, fuse


def side(*documents):
    return {document: Placed(rank, 0.0, document) for rank, document in enumerate(documents, 1)}


def fused(lexical, dense, pending=(), **settings):
    return [(each.order, each.score) for each in fuse(lexical, dense, pending.__contains__, Settings(**settings))]


def test_agreement_beats_one_first_place():
    assert fused(side(1, 2), side(3, 2)) == [(2, 2 / 62), (1, 1 / 61), (3, 1 / 61)]


def test_mirrored_ranks_tie_and_go_to_the_earlier_path():
    assert [order for order, _ in fused(side(9, 4), side(4, 9))] == [4, 9]


def test_weights_and_constant():
    assert fused(side(1), side(2), rrf_constant=0, dense_weight=3) == [(2, 3), (1, 1)]


def test_a_pending_passage_gets_the_better_of_its_assumed_and_its_document_s_real_rank():
    assert dict(fused(side(1, 2), side(2, 3, 1), pending=(1, 2))) == {1: 2 / 61, 2: 1 / 62 + 1 / 61, 3: 1 / 62}


def test_a_side_without_weight_adds_no_hits():
    assert fused(side(1), side(2), dense_weight=0) == [(1, 1 / 61)]
