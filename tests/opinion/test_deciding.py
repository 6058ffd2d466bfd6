import numpy as np
import pytest

from stance_tasks.opinion.deciding import decide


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
