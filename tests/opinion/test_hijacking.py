import numpy as np
import pytest

from stance_tasks.opinion.hijacking import find_hijacked
from stance_tasks.opinion.seeds import Seed


def is_set_aside(users, agreement, elsewhere, siblings):
    """Of 1,000 accounts, the seed's users and the others are in favor without it at these rates."""
    uses = np.arange(1000) < users
    sides = np.where(np.arange(1000) % 100 < 100 * np.where(uses, agreement, elsewhere), 1, -1)
    seeds = [Seed("bridge", 1, f"#seed{number}") for number in range(1 + siblings)]
    without = dict.fromkeys(range(len(seeds))) | {0: sides}
    return find_hijacked(seeds, np.c_[uses, np.zeros((1000, siblings), bool)], np.ones(1000, bool), without) == 0


@pytest.mark.parametrize(
    ("users", "agreement", "elsewhere", "siblings", "expected"),
    [
        pytest.param(100, 0.1, 0.5, 1, True, id="taken over"),
        pytest.param(100, 0.45, 0.5, 2, False, id="only contested"),
        pytest.param(100, 0.1, 0.1, 1, False, id="its one sibling puts nobody on the side"),
        pytest.param(100, 0.1, 0.1, 2, True, id="two siblings outvote it"),
        pytest.param(800, 0.45, 0.5, 1, True, id="the topic's own name"),
        pytest.param(800, 0.9, 0.5, 1, False, id="the slogan of a large majority"),
    ],
)
def test_which_seeds_are_set_aside(users, agreement, elsewhere, siblings, expected):
    assert is_set_aside(users, agreement, elsewhere, siblings) == expected
