import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.influence.graph import REACTIONS, build_graph
from stance_tasks.influence.ranking import normalize, rank_graph
from stance_tasks.study.influence import PRESETS, Weights


def graph_of(weights=PRESETS["test1"], **pairs):
    actions = {name: pd.DataFrame(pairs.get(name, []), columns=["account", "post"], dtype="str") for name in REACTIONS}
    return build_graph(actions, weights)


def test_an_edge_weighs_its_type_over_the_out_degree_in_that_type():
    graph = graph_of(
        posting=[("ann", "p1"), ("ann", "p2"), ("cy", "q")],
        sharing=[("bo", "p1"), ("bo", "p1"), ("cy", "p1")],
        retweeting=[("cy", "p2")],
    )
    nodes = [*graph.accounts, *graph.posts]
    edges = {(nodes[i], nodes[j]): weight for (j, i), weight in graph.matrix.todok().items()}
    assert edges == pytest.approx(
        {
            ("ann", "p1"): 0.15, ("ann", "p2"): 0.15, ("cy", "q"): 0.3, ("p1", "ann"): 0.4, ("p2", "ann"): 0.4,
            ("q", "cy"): 0.4, ("bo", "p1"): 0.7, ("cy", "p1"): 0.7, ("p1", "bo"): 0.05, ("p1", "cy"): 0.05,
            ("cy", "p2"): 0.4, ("p2", "cy"): 0.1,
        }
    )  # fmt: skip


def test_one_post_by_hand():
    # a = 0.15 + 0.85 · 0.4 p and p = 0.15 + 0.85 · 0.3 a
    ranking = rank_graph(graph_of(posting=[("ann", "p")]))
    assert ranking.accounts["ann"] == pytest.approx(0.201 / 0.9133, abs=1e-4)
    assert ranking.posts["p"] == pytest.approx(0.18825 / 0.9133, abs=1e-4)


PAIRS = st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("123456789")), min_size=1, max_size=25)


@given(st.sampled_from(list(PRESETS.values())), PAIRS, PAIRS, PAIRS)
def test_ranks_equal_a_direct_solve_and_networkx(weights: Weights, posting, sharing, retweeting):
    graph = graph_of(weights, posting=posting, sharing=sharing, retweeting=retweeting)
    matrix = graph.matrix.toarray()
    solved = np.linalg.solve(np.eye(len(matrix)) - 0.85 * matrix, np.full(len(matrix), 0.15))
    for tolerance, error in ((1e-4, 1e-3), (1e-12, 1e-10)):
        ranking = rank_graph(graph, tolerance)
        assert [*ranking.accounts, *ranking.posts] == pytest.approx(solved, abs=error)
    oracle = nx.from_numpy_array(matrix.T, create_using=nx.DiGraph)
    katz = nx.katz_centrality(oracle, 0.85, 0.15, tol=1e-12, normalized=False, weight="weight")
    assert list(katz.values()) == pytest.approx(solved, abs=1e-8)


def test_a_post_without_an_author_is_still_a_node():
    ranking = rank_graph(graph_of(posting=[(None, "p")]))
    assert ranking.posts.to_dict() == {"p": pytest.approx(0.15)}
    assert ranking.accounts.empty


def test_min_max_scaling():
    assert list(normalize(pd.Series([1.0, 2.0, 5.0]))) == [0, 2.5, 10]
    assert list(normalize(pd.Series([3.0, 3.0]))) == [10, 10]


def test_inflow_by_hand():
    # As above, with p = 0.15 · (1 + 0.85 · 2) + 0.85 · 0.3 a
    ranking = rank_graph(graph_of(posting=[("ann", "p")]), inflow=pd.Series({"p": 2.0}))
    assert ranking.posts["p"] == pytest.approx((0.405 + 0.03825) / 0.9133, abs=1e-4)
