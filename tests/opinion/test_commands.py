import json
import tomllib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.errors import StanceError
from stance_tasks.opinion.polls import compare_by_lag
from stance_tasks.opinion.votes import pack, unpack
from stance_tasks.sources.polls import read_polls
from stance_tasks.study import load_study
from tests.opinion.crowds import SEEDS, Crowd, mean_sides, run_crowds, two_camps
from tests.support import BAD, GOOD, one, write_posts, write_study


@pytest.mark.parametrize("ties", ["reposts", "hashtags"])
def test_the_lines_that_seeds_prints_make_a_seeded_study(db, stance, tmp_path, ties):
    crowd = Crowd()
    for camp, size, text in (("pro", 50, GOOD), ("con", 70, BAD)):
        crowd.speak(camp, range(size), f"#{camp}a").speak(camp, range(20), f"#{camp}b #bridge")
        crowd.add(f"{camp}0", text.format("bridge"))
        if ties == "reposts":
            crowd.repost(camp, range(size), crowd.lead(camp), 2)
    crowd.speak("news", range(60), "#bridge")
    out = stance("seeds", run_crowds(db, tmp_path, crowd, seeds="")).out
    assert f"tied by {ties}" in out
    lines = out[out.index("# Paste") :]
    assert {"#proa", "#cona"} <= {seed for side in tomllib.loads(lines).values() for seed in side}
    run_crowds(db, tmp_path, crowd, seeds=lines)
    assert db.value("SELECT basis FROM results.period_stance") == "seeds"
    assert abs(mean_sides(db)["pro"] - mean_sides(db)["con"]) == 2


def test_seeds_gives_each_rival_the_community_that_reposts_it_and_none_to_one_without(db, stance, tmp_path):
    crowd = Crowd()
    for camp, handle, size in (("pro", "TeamMaple", 40), ("con", "CedarNow", 60), ("news", "Gazette", 30)):
        leaders = [crowd.add(f"{name}{n}", "maple cedar birch") for name in (handle, camp + "fan") for n in (1, 2)]
        crowd.repost(camp, range(size), leaders, 2)
    crowd.repost("idler", range(200), [crowd.add(f"Cat{n}", "good morning") for n in range(3)], 2)
    topics = "".join(f'[topics.{it}]\nkeywords = ["{it}"]\n' for it in ("maple", "cedar", "birch"))
    study = run_crowds(db, tmp_path, crowd, topics=topics)
    found = json.loads(stance("seeds", study, "--json").out)
    assert [it["accounts"] for it in found["communities"]] == [64, 44, 34]
    assert list(found["suggested"]) == ["maple", "cedar"]
    for topic, sides in found["suggested"].items():
        assert topic in " ".join(sides["favor"]).lower()
    assert 'No community stands out for ["birch"]' in stance("seeds", study).out


def test_seeds_says_so_where_no_community_is_large_enough(db, stance, tmp_path):
    crowd = Crowd()
    for number in range(100):
        crowd.repost("fan", [number], [crowd.add(f"author{number}", "bridge")])
    assert "no two camps" in stance("seeds", run_crowds(db, tmp_path, crowd, seeds="")).out


def test_compare_tells_switchers_from_turnover_and_flags_a_new_platform(db, stance, tmp_path):
    first = Crowd().speak("pro", range(60), "#buildit", False).speak("con", range(20), "#stopit", False)
    second = (
        Crowd("2024-03-05").speak("pro", range(15), "#buildit", False).speak("pro", range(15, 20), "#stopit", False)
    )
    second.speak("con", range(20), "#stopit", False)
    write_posts(tmp_path / "sky.txt", Crowd("2024-03-05").speak("con", range(60), "#stopit", False).records)
    source = '[[sources]]\nkind = "files"\npath = "sky.txt"\nplatform = "bluesky"'
    study = run_crowds(db, tmp_path, first, second, settings="window_days = 1", source=source)
    [change] = json.loads(stance("compare", study, "2024-03-04", "2024-03-05..2024-03-05", "--json").out)
    expected = {"before": 0.75, "after": 0.15, "departures": -0.25, "switchers": -0.125, "arrivals": -0.225}
    expected |= {"stayed": 40, "switched": 5, "arrived": 60, "departed": 40, "mix_changed": True}
    for row in (change, one(db, "SELECT * FROM results.changes")._asdict()):
        assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert "mix of platforms" in stance("compare", study, "2024-03-04", "2024-03").out
    assert "no date range" in stance("compare", study, "March", "April", fails=True).error


def test_evaluate_scores_accounts_and_posts_and_refuses_stale_results(db, stance, tmp_path):
    crowd = two_camps(pro=60, con=60)
    study, labels = run_crowds(db, tmp_path, crowd), tmp_path / "labels.csv"
    rows = ["@Pro0,FAVOR", "x:pro2,favor", "pro4,against", "con0,against", "con2,none", "nobody,favor", "con4,"]
    labels.write_text("\n".join(["Account,Stance", *rows]))
    finished = stance("evaluate", study, labels, "--json")
    scores = json.loads(finished.out)
    expected = {"accuracy": 0.75, "decided": 1, "share_error": 0.25, "recall_favor": 1, "recall_against": 0.5}
    assert scores["combined"] == pytest.approx(scores["combined"] | expected | {"neutral_given_a_side": 1, "labels": 4})
    assert "paper" in scores
    assert "Left out: 1 " in finished.error

    sides = {"pro": "favor", "con": "against"}
    labels.write_text(
        "post,topic,stance\n" + "\n".join(f"{it['id']},bridge,{sides[it['author'][:3]]}" for it in crowd.records)
    )
    scores = json.loads(stance("evaluate", study, labels, "--json").out)
    assert scores["combined"]["accuracy"] == 1
    assert scores["evidence/adaptive"]["accuracy"] > 0.9 > scores["evidence/random"]["accuracy"]

    study.write_text(study.read_text().replace(SEEDS, ""))
    assert "Use `stance run` first" in stance("evaluate", study, labels, fails=True).error


def test_polls_and_a_final_result(db, stance, tmp_path):
    crowd = Crowd().speak("pro", range(30), "#buildit").speak("con", range(10), "#stopit")
    study, table = run_crowds(db, tmp_path, crowd), tmp_path / "polls.csv"
    table.write_text("date,favor,against\n2024-03-06,40,40\n")
    assert json.loads(stance("polls", study, table, "--json").out)["combined"] == [
        {"lag": 2, "polls": 1, "mae": 0.25, "correlation": None}
    ]
    table.write_text("topic,share\nbridge,70%\n")
    assert "5.0%" in stance("polls", study, table).out


@pytest.mark.parametrize(
    "text",
    [
        "date,maple,cedar\n2024-03-14,0.6,0.4",
        "Polls;;\nDate;MAPLE;Cedar;Undecided\n14.03.2024;52,5;35,0;12,5\n;;;",
        "day,topic,share\n3/14/2024,Maple,45%\n3/14/2024,cedar,30%\n3/14/2024,other,25%",
    ],
)
def test_polls_read_alike_however_they_are_saved(tmp_path, text):
    (tmp_path / "polls.csv").write_text(text)
    polls = read_polls(tmp_path / "polls.csv", load_study(write_study(tmp_path)))
    assert polls.round(6).astype(str).to_numpy().tolist() == [
        ["2024-03-14", "cedar", "0.4"],
        ["2024-03-14", "maple", "0.6"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,maple,cedar\n03/04/2024,1,1", "day or the month"),
        ("date,maple\n2024-03-04,1", 'no figures for "cedar"'),
        ("date,maple,cedar\n2024-03-04,many,1", 'line 2: "many" is not a share'),
    ],
)
def test_unclear_polls_are_refused(tmp_path, text, message):
    (tmp_path / "polls.csv").write_text(text)
    with pytest.raises(StanceError, match=message):
        read_polls(tmp_path / "polls.csv", load_study(write_study(tmp_path)))


def test_the_correlation_peaks_at_the_lag_by_which_the_series_leads():
    series = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=30), "topic": "a"})
    series["share"] = np.random.default_rng(0).random(30)
    lags = compare_by_lag(series, series.assign(day=series["day"] + pd.Timedelta(days=3)), 5).set_index("lag")
    assert lags["correlation"].idxmax() == lags["mae"].idxmin() == 3


@given(st.lists(st.lists(st.integers(-1, 300), min_size=3, max_size=3), max_size=5))
def test_packed_columns_unpack(columns):
    assert unpack(pd.Series(pack(list(map(np.array, columns)), 3)), len(columns)).T.tolist() == columns
