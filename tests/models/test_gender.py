import itertools

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.opinion.gender import GENDERS, find_safe
from tests.models.made_up import labelled, write_table
from tests.support import BAD, GOOD, busy_day, run, write_posts, write_study

CUES = {"female": ["zorp"], "male": ["quux"]}
TOPIC = '[topics.maple]\nkeywords = ["maple"]'


def test_gender_is_opt_in_aggregate_and_suppressed_when_a_cell_is_small(db, stance, tmp_path):
    file = write_table(tmp_path / "labels.tsv", labelled(CUES, 40))
    stance("train", "classifier", file, "--name", "who", "--architecture", "ngram", "--language", "any")
    texts = [f"{GOOD} zorp"] * 36 + [f"{BAD} zorp"] * 12 + [f"{GOOD} quux"] * 15 + [f"{BAD} quux"] * 15
    posts = busy_day(maple=len(texts), cedar=0)
    write_posts(
        tmp_path / "posts.csv", [it | {"text": text.format("maple")} for it, text in zip(posts, texts, strict=True)]
    )

    def published(section):
        run(db, write_study(tmp_path, section, topics=TOPIC))
        return db.rows("SELECT gender, accounts, share FROM results.gender ORDER BY gender")

    assert published('[gender]\nclassifiers = "who"\nmin_cell = 12') == [("female", 48, 0.75), ("male", 30, 0.5)]
    assert db.value("SELECT min(accuracy) FROM results.gender") > 0.9
    assert published('[gender]\nclassifiers = "who"\nmin_cell = 13') == [("female", None, None), ("male", None, None)]
    assert published("") == []


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=2, max_size=5))
def test_no_small_count_can_be_worked_out_from_a_contest(counts):
    backing = pd.DataFrame(counts, columns=GENDERS)
    safe = find_safe(backing, backing * 0 + backing.sum(), 10, is_contest=True)
    if safe.any():
        known = [backing[safe].to_numpy().ravel(), [] if safe.all() else backing[~safe].sum()]
        assert min(itertools.chain(*known)) >= 10
    assert safe.all() == (backing >= 10).all(axis=None)
