"""Each check is tripped by real trouble in a real run."""

import numpy as np
import pandas as pd
import pytest

from stance_tasks.influence import ranking
from stance_tasks.models.lstm import LstmModel
from stance_tasks.opinion import paper
from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.pipeline.steps import assemble, text
from stance_tasks.study import load_study
from tests.support import GOOD, busy_day, dump_results, one, post, run, write_posts, write_study

SPANISH = "No pienso votar a {} porque ese partido siempre nos miente"


@pytest.fixture
def trouble(db, tmp_path):
    """Runs a study over some posts, and returns the checks that failed with whether each blocks."""

    def run_over(posts, **options):
        write_posts(tmp_path / "posts.csv", posts)
        run(db, write_study(tmp_path, **options))
        return dict(db.rows("SELECT expectation, blocking FROM results.checks WHERE NOT passed"))

    return run_over


def test_an_ordinary_day_and_a_quiet_one_trip_nothing(db, trouble):
    assert trouble(busy_day() + busy_day("2024-03-05", 1, 0), end="2024-03-06") == {}
    assert [row.state for row in db.rows("SELECT state FROM results.coverage ORDER BY day")] == [
        "complete",
        "too few",
        "not collected",
    ]


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("DELETE FROM work.records WHERE author = 'maple1'", "counts_reconcile"),
        ("UPDATE work.batches SET read = read + 1", "counts_reconcile"),
        ("UPDATE work.records SET time = time + '1 day' WHERE author = 'maple1'", "posts_in_day"),
    ],
)
def test_damaged_records(db, tmp_path, trouble, damage, check):
    write_posts(tmp_path / "posts.csv", busy_day())
    study = load_study(write_study(tmp_path))
    collect(db, study, study.sources[0], study.days())
    db.execute(damage)
    assert trouble(busy_day()) == {check: True}
    assert db.value("SELECT count(*) FROM results.estimates") == 0


def test_duplicate_ids(trouble, monkeypatch):
    monkeypatch.setattr(assemble, "find_best", lambda records, key: [True] * len(records))
    assert trouble(busy_day() * 2) == {"ids_unique": True}


def test_posts_lost_between_steps(trouble, monkeypatch):
    match = text.match_topics
    monkeypatch.setattr(text, "match_topics", lambda *arguments: match(*arguments)[:-1])
    assert trouble(busy_day()) == {"counts_reconcile": True}


def test_broken_probabilities(trouble, monkeypatch):
    monkeypatch.setattr(LstmModel, "predict", lambda self, posts: np.full((len(posts.lengths), 3), 0.5))
    assert trouble(busy_day()) == {"probabilities_sum_to_1": True}


def test_quarantine_warns_then_blocks_and_the_last_good_result_stays(db, trouble):
    bad = [post(f"bad{n}", "ann", "yesterday", "hi") for n in range(11)]
    assert trouble(busy_day() + bad[:1]) == {"none_quarantined": False}
    assert tuple(one(db, "SELECT line, reason FROM work.quarantine")) == (42, 'its time "yesterday" is unreadable')
    good = dump_results(db)
    assert trouble(busy_day(maple=60) + bad)["few_quarantined"]
    assert db.value("SELECT state FROM results.coverage") == "failed"
    for view in ("daily_contest", "period_contest", "posts"):
        assert dump_results(db)[view] == good[view]
    assert trouble(busy_day(maple=60)) == {}
    assert tuple(one(db, "SELECT state, posts FROM results.coverage")) == ("complete", 70)


def test_a_wrong_language_blocks_unless_told_to_warn_and_is_never_scored(db, trouble):
    posts = [row | {"language": ""} for row in busy_day(text=SPANISH)]
    assert trouble(posts) == {"right_language": True, "mostly_right_language": False}
    assert trouble(posts, settings='warn_only = ["right_language"]') == {
        "right_language": False,
        "mostly_right_language": False,
    }
    assert tuple(one(db, "SELECT count(*) AS posts, count(sentiment) AS scored FROM results.posts")) == (40, 0)


def test_a_language_without_a_model(trouble):
    posts = [row | {"language": "es"} for row in busy_day(text=SPANISH)]
    assert trouble(posts, settings='language = "es"') == {"model_for_language": False}


def test_topics_collected_over_different_hours(trouble):
    morning = [post(f"c{n}", f"c{n}", f"2024-03-04T02:{n:02}:00Z", GOOD.format("cedar")) for n in range(40)]
    assert trouble(busy_day(cedar=0) + morning) == {"topics_same_hours": False}


def test_a_jump_in_unknown_words(trouble):
    assert trouble(busy_day(text="{} xqzv wkjh zzxq vbnq qqwx jjkq xvvz")) == {"known_words": False}


def test_volume_far_from_recent_days(db, trouble):
    usual = [row for day in (4, 5, 6) for row in busy_day(f"2024-03-0{day}")]
    assert trouble(usual + busy_day("2024-03-07", 200, 50), end="2024-03-07") == {"usual_volume": False}
    assert db.value("SELECT day::text FROM results.checks WHERE NOT passed") == "2024-03-07"


def test_ranks_that_did_not_converge(trouble, monkeypatch):
    monkeypatch.setattr(ranking, "MAX_ROUNDS", 2)
    assert trouble(busy_day()) == {"ranks_converged": True}


def test_shares_that_do_not_sum_to_one(trouble, monkeypatch):
    tally = paper.tally_contest
    monkeypatch.setattr(
        paper, "tally_contest", lambda *it: pd.DataFrame(tally(*it)).assign(share=0.6).to_dict("records")
    )
    assert trouble(busy_day()) == {"shares_sum_to_1": True}
