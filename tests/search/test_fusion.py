from hybrid import Settings
from hybrid.search.fusion import Placed, Vote, fuse
from hybrid.search.votes import Scales, votes_of


def side(*documents, scores=()):
    return {each: Placed(rank, scores[rank - 1] if scores else 0.0, each) for rank, each in enumerate(documents, 1)}


def fused(lexical, dense, pending=(), embedded=1.0, **options):
    settings = Settings(**{"rrf_constant": 60, "adaptive": False} | options)
    votes = votes_of(lexical, dense, Scales(2.0, 0.02, embedded), (), settings)
    return [(each.order, each.score) for each in fuse(*votes, pending, settings)]


def test_the_side_whose_first_hit_stands_out_decides():
    sure_words, flat_words = side(1, 2, 3, 4, 5, scores=[9, 3, 3, 3, 3]), side(1, 2, 3, 4, 5, scores=[3.1, 3, 3, 3, 3])
    meaning = side(2, 1, 3, 4, 5, scores=[0.82, 0.8, 0.8, 0.8, 0.8])
    assert (fused(sure_words, meaning, adaptive=True)[0][0], fused(flat_words, meaning, adaptive=True)[0][0]) == (1, 2)


def test_a_first_place_among_few_vectors_counts_less():
    assert [order for order, _ in fused(side(9), side(4), embedded=0.1)] == [9, 4]


def test_a_sum_of_scores():
    found = fused(side(1, 2, scores=[8, 2]), side(2, 3, scores=[0.84, 0.8]), fusion="sum")
    assert [(order, round(score, 3)) for order, score in found] == [(1, 4), (2, 3), (3, 0)]


def test_ranks_below_the_depth_add_to_nothing_and_follow():
    assert fused(side(1, 2, 4), side(2, 3, 4), depth=1) == [(1, 1 / 61), (2, 1 / 61), (3, 1 / 62), (4, 1 / 63)]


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


def test_at_the_same_rank_the_weightier_side_chooses_the_passage():
    for weight, passage in ((0.5, 7), (1, 7), (2, 8)):
        votes = Vote({0: Placed(1, 9.0, 7)}, 1), Vote({0: Placed(1, 0.9, 8)}, weight)
        assert next(fuse(*votes, (), Settings())).passage == passage
