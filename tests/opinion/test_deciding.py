import numpy as np
import pytest

from stance_tasks.opinion.deciding import decide
from stance_tasks.opinion.spreading import RepostGraph


def draw_scores(favor, against, seed=0):
    """Overlapping camps, with the border halfway between them."""
    random = np.random.default_rng(seed)
    return np.r_[random.normal(1.5, 1.7, favor), random.normal(-1.5, 1.7, against)]


def share(scores, in_camps):
    sides = decide(scores, np.full(len(scores), 30), np.full(len(scores), in_camps))
    return (sides > 0).sum() / (sides != 0).sum()


@pytest.mark.parametrize("true", [0.2, 0.35, 0.5, 0.8])
def test_the_smaller_camp_does_not_gain_the_doubtful(true):
    scores = draw_scores(int(5000 * true), int(5000 * (1 - true)))
    assert share(scores, True) == pytest.approx(true, abs=0.04)
    assert true == 0.5 or abs(share(scores, True) - true) < abs(share(scores, False) - true)


@pytest.mark.parametrize("seed", range(5))
def test_a_side_always_follows_the_evidence_and_mirrors_with_it(seed):
    random = np.random.default_rng(seed)
    scores = np.r_[draw_scores(*random.integers(1, 500, 2), seed), np.zeros(50)]
    records, in_camps = random.integers(0, 40, len(scores)), random.random(len(scores)) < 0.7
    sides = decide(scores, records, in_camps)
    assert (sides * scores > 0)[sides != 0].all()
    assert (decide(-scores, records, in_camps) == -sides).all()


def draw_camps(sizes, reposts, seed=0):
    """Accounts repost the first fifth of their own camp, and one time in ten anybody."""
    random = np.random.default_rng(seed)
    camps = np.repeat([1, -1], sizes)
    reposters = np.arange(len(camps)).repeat(reposts)
    own = np.where(camps[reposters] > 0, 0, sizes[0]) + random.integers(np.where(camps > 0, *sizes)[reposters] // 5)
    authors = np.where(random.random(len(own)) < 0.1, random.choice(own, len(own)), own)
    return camps, reposters, authors


def test_a_sparse_graph_reaches_both_camps_alike():
    camps, reposters, authors = draw_camps((1600, 400), 1)
    known = np.where(np.arange(len(camps)) % 10 == 0, 2.2 * camps, 0)
    reached = RepostGraph(reposters, authors, len(camps)).spread(known) * camps > 0.3
    assert min(reached[camps > 0].mean(), reached[camps < 0].mean()) > 0.8


def test_one_well_connected_seed_on_the_wrong_side_does_not_swap_the_camps():
    camps, reposters, authors = draw_camps((300, 300), 3)
    known = np.zeros(len(camps))
    known[[0, 200, 201, 500, 501]] = -80, 80, 80, -80, -80
    # Half of the camp in favor reposts the wrong seed.
    fans = np.arange(60, 200)
    graph = RepostGraph(np.r_[reposters, fans], np.r_[authors, np.zeros(len(fans), int)], len(camps))
    assert (graph.spread(known) * camps > 0).mean() > 0.9
