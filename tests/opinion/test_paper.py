from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from stance_tasks.opinion import rules
from stance_tasks.opinion.paper import estimate_paper
from stance_tasks.opinion.shares import UNDECIDED, margin, tally_contest
from stance_tasks.study import load_study
from tests.support import write_study


def volumes(negative, neutral, positive):
    return rules.Volumes(*(np.array([row], float) for row in (negative, neutral, positive)))


def test_the_equations_on_one_account():
    account = volumes(negative=[1, 3], neutral=[2, 0], positive=[4, 1])
    assert list(rules.side(account)[0]) == [1, -1]
    assert rules.sent(account)[0] == pytest.approx([log(5 / 2), log(2 / 4)])
    assert rules.sov(account)[0] == pytest.approx([log(8 / 12), log(5 / 12)])
    assert rules.sov_positive(account)[0] == pytest.approx([0.8, 0.2])
    assert rules.sov_negative(account)[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    ("account", "expected"),
    [
        (volumes([2, 0], [0, 0], [0, 0]), {"sent": 1, "sov": 0, "sovp": UNDECIDED, "sovn": 1, "sent_sov": 1}),
        (volumes([0, 0], [0, 2], [0, 0]), {"sent": UNDECIDED, "sov": 1, "sovn": UNDECIDED, "sent_sov": 1}),
        (volumes([2, 0, 0], [0, 0, 0], [0, 0, 0]), {"sent": UNDECIDED, "sent_sov": UNDECIDED}),
        (volumes([9, 0, 0], [0, 0, 1], [0, 0, 0]), {"sov": 0, "sent_sov": 2}),
        (volumes([0, 0], [0, 0], [0.1 + 0.2, 0.3]), {"sent": UNDECIDED, "sent_sov": UNDECIDED}),
    ],
)
def test_choices(account, expected):
    assert {name: rules.CONTEST_RULES[name](account)[0] for name in expected} == expected


@pytest.fixture
def estimates(tmp_path):
    # Normalized, the posts weigh 10, 5, 0, 2.5, 2.5 and the accounts 10, 2.5, 0.
    opinions = pd.DataFrame(
        [
            ("p1", "ann", "maple", 1),
            ("p2", "ann", "maple", -1),
            ("p3", "bo", "maple", 1),
            ("p4", "bo", "maple", -1),
            ("p5", "cy", "cedar", 0),
        ],
        columns=["post", "account", "topic", "sentiment"],
    ).assign(voter=lambda rows: rows["account"], unit="account", platform="x", language="en")
    posts = pd.Series({"p1": 5.0, "p2": 3.0, "p3": 1.0, "p4": 2.0, "p5": 2.0})
    accounts = pd.Series({"ann": 5.0, "bo": 2.0, "cy": 1.0})
    table = estimate_paper(load_study(write_study(tmp_path, "min_accounts = 1")), opinions, posts, accounts)
    return table.query("platform == 'all' and language == 'all' and topic == 'maple'").set_index("method")


@pytest.mark.parametrize(
    ("method", "column", "value"),
    [
        ("single_topic/none/none", "neutral", 1),
        ("single_topic/raw/none", "favor", 1 / 2),
        ("single_topic/normalized/raw", "favor", 5 / 7),
        ("single_topic/normalized/normalized", "against", 2.5 / 12.5),
        ("sent/none/none", "undecided", 1),
        ("sent/raw/raw", "share", 5 / 7),
        ("sov/none/none", "share", 2 / 3),
        ("sovp/normalized/none", "undecided", 2 / 3),
        ("sovn/none/raw", "share", 0),
        ("sent_sov/none/none", "share", 2 / 3),
        ("sent_sov/normalized/normalized", "share", 10 / 12.5),
        ("paper", "share", 5 / 8),
        ("paper", "favor", 5 / 7),
        ("paper", "posts", 4),
        ("paper", "accounts", 2),
        ("paper", "contest_accounts", 3),
    ],
)
def test_shares_by_hand(estimates, method, column, value):
    assert estimates.loc[method, column] == pytest.approx(value)


def test_every_variant_is_there(estimates):
    assert len(estimates) == 1 + (1 + 5) * 9


def test_the_margin_is_wilsons_at_the_effective_size():
    interval = binomtest(30, 100).proportion_ci(method="wilson")
    assert margin(0.3, np.ones(100)) == pytest.approx((interval.high - interval.low) / 2)
    assert margin(0.3, np.array([4.0, 1, 1])) == pytest.approx(margin(0.3, np.ones(2)))


@given(st.lists(st.tuples(st.integers(-1, 2), st.floats(0.01, 100)), max_size=12))
def test_shares_sum_to_one_or_are_withheld(votes):
    choices, weights = np.array([vote[0] for vote in votes], int), np.array([vote[1] for vote in votes])
    total = sum(row["share"] for row in tally_contest(choices, weights, 3, minimum=4))
    assert total == pytest.approx(1) if len(votes) >= 4 and (choices >= 0).any() else np.isnan(total)
