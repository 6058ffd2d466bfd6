import numpy as np

from stance_tasks.opinion.camps import Camps
from stance_tasks.opinion.spreading import RepostGraph


def draw_camps(sizes, reposts, crossing=0.1):
    """Each account's camp, and reposts of the first fifth of the reposter's camp or, when crossing, of any."""
    random = np.random.default_rng(0)
    camps = np.arange(len(sizes)).repeat(sizes)
    reposters = np.arange(len(camps)).repeat(reposts)
    own = np.cumsum([0, *sizes])[camps[reposters]] + random.integers(np.array(sizes)[camps[reposters]] // 5)
    return camps, reposters, np.where(random.random(len(own)) < crossing, random.choice(own, len(own)), own)


def spread(known, reposters, authors):
    known = np.atleast_2d(known).astype(np.float32)
    return Camps(RepostGraph(reposters, authors, known.shape[1]), known).spread(known)


def use_seeds(signs, every=10):
    return np.where(np.arange(np.shape(signs)[-1]) % every == 0, 2.2 * signs, 0)


def test_a_sparse_graph_reaches_both_camps_alike():
    camps, *reposts = draw_camps((1600, 400), 1)
    signs = 1 - 2 * camps
    reached = spread(use_seeds(signs), *reposts)[0] * signs > 0.3
    assert min(reached[camps == 0].mean(), reached[camps == 1].mean()) > 0.8


def test_one_well_connected_seed_on_the_wrong_side_does_not_swap_the_camps():
    camps, reposters, authors = draw_camps((300, 300), 3)
    known = np.zeros(len(camps))
    known[[0, 200, 201, 500, 501]] = -80, 80, 80, -80, -80
    fans = np.arange(60, 200)
    scores = spread(known, np.r_[reposters, fans], np.r_[authors, np.zeros(len(fans), int)])[0]
    assert (scores * (1 - 2 * camps) > 0).mean() > 0.9


def test_a_third_camp_that_uses_no_seed_is_given_to_neither_side():
    camps, reposters, authors = draw_camps((500, 500, 1000), 3, crossing=0)
    strays = np.arange(1000, 1010)
    signs = np.array([1, -1, 0])[camps]
    scores = spread(use_seeds(signs), np.r_[reposters, strays], np.r_[authors, strays - 1000])[0]
    assert (scores * signs > 0.3)[camps < 2].mean() > 0.95
    assert (np.abs(scores) > 0.3)[camps == 2].mean() < 0.1


def test_a_rival_with_few_seeds_keeps_its_camp_among_rivals_with_many():
    camps, *reposts = draw_camps((500, 500, 500, 500), 3)
    signs = np.where(camps == np.arange(4)[:, None], 1, -1)
    known = np.where(camps == 0, use_seeds(signs, 100), use_seeds(signs, 5))
    scores = spread(known, *reposts)
    backs_own = (scores.argmax(axis=0) == camps) & (scores.max(axis=0) > 0.3)
    assert min(backs_own[camps == camp].mean() for camp in range(4)) > 0.8


def test_a_rival_with_three_stray_seed_users_takes_no_part_of_the_camp_that_they_are_in():
    camps, *reposts = draw_camps((1500, 1500, 1500), 2, crossing=0.3)
    known = use_seeds(np.where(camps == np.arange(4)[:, None], 1, -1), 5)
    known[:, 1:4] = [[-2.2], [-2.2], [-2.2], [2.2]]
    scores = spread(known, *reposts)
    assert ((scores.argmax(axis=0) == 3) & (scores[3] > 0.3)).sum() < 15
