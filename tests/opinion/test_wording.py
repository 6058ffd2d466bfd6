from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from stance_tasks.opinion.terms import Terms
from stance_tasks.opinion.wording import Wording
from stance_tasks.text.tokenizer import tokenize
from tests.opinion.crowds import WORDS

STORM = "storm flood closed tonight warning rain wind"
TEMPLATE = " ".join(WORDS["pro"])


def read(*groups):
    """A group is (accounts, camp, known evidence, further words, age, subjective). Gives each group's evidence."""
    random = Random(0)
    columns = ["accounts", "camp", "known", "words", "age", "subjective"]
    posts = pd.DataFrame(groups, columns=columns).loc[lambda it: it.index.repeat(it["accounts"])]
    posts = posts.assign(copy=(posts["words"] == TEMPLATE) * 1)
    tokens = tokenize([" ".join([*random.sample(WORDS[it.camp], 2), it.words]) for it in posts.itertuples()])
    terms = Terms(tokens).count(np.zeros(len(tokens.codes), bool))
    wording = Wording(sparse.eye_array(len(posts), dtype=np.float32, format="csr"), terms, posts)
    known = posts["known"].to_numpy(float)
    return pd.Series(wording.read(known, known != 0, np.ones(len(known))), posts.index).groupby(level=0).mean()


def test_a_days_news_is_not_taken_for_the_words_of_the_side_that_was_busier():
    *_, pro, con = read(
        (60, "pro", 3, "", 1, np.nan),
        (300, "con", -3, "", 1, np.nan),
        (300, "pro", 3, STORM, 0, np.nan),
        (15, "con", -3, STORM, 0, np.nan),
        (15, "pro", 0, STORM, 0, np.nan),
        (15, "con", 0, STORM, 0, np.nan),
    )
    assert con < -0.6 * pro < 0


def test_accounts_that_only_report_have_little_side_even_where_such_accounts_use_seeds():
    opinion, report = ("i love it", 0, 0.9), ("live at noon", 0, 0.1)
    seeded = [
        (size, *side, *kind) for side in (("pro", 3), ("con", -3)) for size, kind in ((70, opinion), (30, report))
    ]
    *_, opinionated, reporting = read(*seeded, (60, "pro", 0, *opinion), (10, "pro", 0, *report))
    assert abs(reporting) < 0.35 * opinionated


def test_the_side_whose_seeds_are_rarer_does_not_pass_for_outsiders():
    groups = (300, "pro", 3), (25, "con", -3), (200, "news", 0), (100, "pro", 0), (300, "con", 0)
    *_, pro, con = read(*((*group, "", 0, np.nan) for group in groups))
    assert con < -0.6 * pro < 0


def test_a_template_that_most_users_of_a_seed_paste_does_not_move_the_border():
    groups = (
        (200, "news", 3, TEMPLATE),
        (60, "pro", 3, ""),
        (200, "con", -3, ""),
        (19, "pro", 0, ""),
        (19, "con", 0, ""),
    )
    *_, pro, con = read(*((*group, 0, np.nan) for group in groups))
    assert pro == pytest.approx(-con, rel=0.3)
