from datetime import date
from random import Random

import pandas as pd
import psycopg2
import pytest

from stance_tasks.opinion.headline import estimate_combined
from stance_tasks.opinion.votes import count_once
from stance_tasks.pipeline.retention import seal_day
from stance_tasks.report import Results
from stance_tasks.store.studies import register_study
from stance_tasks.study import load_study
from tests.support import TOPICS, busy_day, dump_results, run, write_posts, write_study

KEY = ["platform", "language", "topic"]
FIGURES = [
    "accounts",
    "favor",
    "against",
    "neutral",
    "margin",
    "contest_accounts",
    "share",
    "undecided",
    "share_margin",
]


def assert_same_figures(found, expected):
    found, expected = (it.set_index(KEY).sort_index() for it in (found, expected))
    assert found[["unit", "basis"]].to_dict() == expected[["unit", "basis"]].to_dict()
    pd.testing.assert_frame_equal(*(it.reindex(columns=FIGURES).astype(float) for it in (found, expected)), atol=1e-6)


def every_breakdown(study, first, last):
    return pd.concat(Results(study).between(first, last, by) for by in (None, "platform", "language"))


def test_the_whole_study_gives_the_periods_figures_and_a_day_that_days(demo):
    stored = Results("simulated_demo").view("estimates").query("method == 'combined'")
    assert_same_figures(every_breakdown("simulated_demo", "2024-01-01", "2024-12-31"), stored.query("span == 'period'"))
    one_day = stored[(stored["span"] == "day") & (stored["first_day"] == "2024-03-05")]
    assert_same_figures(every_breakdown("simulated_demo", "2024-03-05", "2024-03-05"), one_day)


@pytest.mark.parametrize("seed", range(4))
def test_sql_and_python_count_random_votes_alike(db, tmp_path, seed):
    random, topics = Random(seed), ["maple", "cedar", "o'%s$1"]
    settings = f"min_accounts = 12\ncontest = {str(seed < 3).lower()}"
    study = load_study(write_study(tmp_path, settings, topics=f'{TOPICS}\n[topics."{topics[2]}"]\nkeywords = ["oak"]'))
    register_study(db, study)
    days = {date(2024, 3, n): basis for n, basis in enumerate(random.choices(["tone", "seeds"], [2, seed], k=4), 1)}
    rows = []
    for day, basis in days.items():
        db.execute(
            "INSERT INTO published.coverage (study, day, state, posts, reposts, recipe)"
            " VALUES ('test', %s, '', 1, 0, '')",
            [day],
        )
        whole = {
            "step": "combined",
            "span": "day",
            "method": "combined",
            "platform": "all",
            "language": "all",
            "unit": "account",
        }
        db.insert(
            "published.estimates",
            pd.DataFrame({"topic": topics}),
            study="test",
            first_day=day,
            last_day=day,
            basis=basis,
            **whole,
        )
        for number in random.sample(range(90), 50):
            platform = "facebook" if number < 25 else "bluesky" if number < 30 else "x"
            voter = {
                "voter": f"{platform}:{number}",
                "platform": platform,
                "unit": "post" if number < 25 else "account",
            }
            voter |= {"day": day, "basis": basis, "language": random.choice(["en", "zh", "ceb"])}
            voter["choice"] = random.choice([None, *topics]) if study.is_contest else None
            rows += [
                voter | {"topic": it, "side": random.randint(-1, 1)}
                for it in random.sample(topics, random.randint(1, 3))
            ]
    unused = {"score": 0, "influence": 1, "posts": 1, "lockstep": False}
    votes = pd.DataFrame(rows).assign(**unused, seeds_used="", sides_without="", choices_without="")
    db.insert("work.account_days", votes, study="test")
    expected = estimate_combined(study, count_once(study, votes), dict.fromkeys(topics, min(days.values())))
    assert_same_figures(every_breakdown("test", min(days), max(days)), expected.query("method == 'combined'"))


def test_a_sealed_day_is_refused_and_its_week_and_hours_stay(db, tmp_path, stance):
    days = ["2024-03-04", "2024-03-05", "2024-03-06"]
    write_posts(tmp_path / "posts.csv", [post for day in days for post in busy_day(day)])
    run(db, study_file := write_study(tmp_path, end=days[-1]))
    assert db.rows("SELECT DISTINCT days, contest_accounts FROM results.weekly_stance") == [(3, 40)]
    before = dump_results(db)
    seal_day(db, load_study(study_file), date(2024, 3, 4))
    run(db, study_file)
    after = dump_results(db)
    for view in ("weekly_stance", "hourly_stance", "hourly_volume"):
        assert after[view] == before[view] != []
    assert db.value("SELECT min(day) FROM results.top_posts") == date(2024, 3, 5)
    with pytest.raises(psycopg2.Error, match="2024-03-04 is sealed"):
        db.rows("SELECT * FROM results.stance_between('test', '2024-03-01', '2024-03-05')")
    assert list(Results("test").between(days[1], days[2])["contest_accounts"]) == [40, 40]
    stance("report", study_file, "--to", days[1], "--out", tmp_path / "page.html")
    assert "Some of these days are sealed" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'nobody', '2024-03-04', '2024-03-05'", 'no study "nobody"'),
        ("'simulated_demo', '2024-03-05', '2024-03-04'", "not before it"),
        ("'simulated_demo', NULL, '2024-03-04'", "Give a first day"),
        ("'simulated_demo', '2024-03-04', '2024-03-05', 'voter'", "platform or language"),
    ],
)
def test_a_bad_argument_is_named(demo, stance, arguments, message):
    assert message in stance("sql", f"-- a comment\nSELECT * FROM stance_between({arguments})", fails=True).error
