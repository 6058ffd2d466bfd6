from dataclasses import replace
from datetime import date

import pytest

from stance_tasks.pipeline.models import load_starter
from stance_tasks.pipeline.retention import seal_day
from stance_tasks.pipeline.settling import combined
from stance_tasks.pipeline.settling.settle import settle
from stance_tasks.pipeline.study_run import run_study
from stance_tasks.store.connecting import open_database
from stance_tasks.store.models import save_model
from stance_tasks.study import load_study
from tests.opinion.crowds import SEEDS, Crowd, mean_sides, run_crowds, two_camps
from tests.support import BAD, GOOD, dump_results, one, write_posts

LEADERS = 'favor = ["@ProLeader0"]\nagainst = ["x:@conleader0"]'
DAYS = ["2024-03-04", "2024-03-05", "2024-03-06"]


def headline(db):
    return one(db, "SELECT * FROM results.daily_stance ORDER BY day DESC LIMIT 1")


def test_seeds_teach_the_words_of_each_side_in_any_language_and_news_stays_undecided(db, tmp_path):
    crowd = two_camps().speak("news", range(80))
    crowd.add("both0", "bridge #BuildIt #StopIt")
    crowd.add("elsewhere0", "a day at the beach")
    crowd.records = [record | {"language": "fi"} for record in crowd.records]
    run_crowds(db, tmp_path, crowd, settings='language = "fi"')
    sides = mean_sides(db)
    assert sides == {
        "pro": pytest.approx(1, abs=0.2),
        "con": pytest.approx(-1, abs=0.2),
        "news": pytest.approx(0, abs=0.1),
        "both": 0,
    }
    assert (headline(db).basis, headline(db).accounts) == ("seeds", 281)


def test_seed_accounts_spread_over_reposts_but_not_through_news_or_mentions(db, tmp_path):
    crowd = Crowd()
    news = crowd.lead("news", 1)
    for camp, size in (("pro", 90), ("con", 30)):
        crowd.repost(camp, range(size), crowd.lead(camp), 2).repost(camp, range(size), news)
    crowd.repost("news", range(100), news)
    crowd.add("critic0", "@proleader0 bridge", reply_to=crowd.records[1]["id"])
    run_crowds(db, tmp_path, crowd, seeds=LEADERS)
    sides = mean_sides(db)
    assert [sides[camp] for camp in ("pro", "con", "news", "newsleader", "critic")] == [1, -1, 0, 0, 0]


def test_a_repost_without_a_topic_counts_through_the_graph_alone(db, tmp_path):
    crowd = Crowd()
    for camp in ("pro", "con"):
        crowd.repost(camp, range(40), crowd.lead(camp), 2)
    crowd.repost("fan", range(5), [crowd.add("proleader1", "good morning")])
    crowd.repost("idler", range(5), [crowd.add("cat0", "good morning")])
    run_crowds(db, tmp_path, crowd, seeds=LEADERS)
    assert mean_sides(db)["fan"] == 1
    assert "idler" not in mean_sides(db)


def test_a_hijacked_seed_is_set_aside_and_the_range_brackets_the_figure(db, tmp_path):
    crowd = two_camps().speak("con", range(100, 190), "#yes").speak("pro", range(200, 210), "#yes")
    run_crowds(db, tmp_path, crowd, seeds='favor = ["#buildit", "#yes", "#unused"]\nagainst = ["#stopit"]')
    assert mean_sides(db) == {"pro": pytest.approx(1, abs=0.2), "con": pytest.approx(-1, abs=0.3)}
    figure = headline(db)
    assert "#yes was set aside" in figure.note
    assert figure.seed_low <= figure.favor <= figure.seed_high
    seeds = {row.seed: row for row in db.rows("SELECT * FROM results.seeds WHERE span = 'period'")}
    assert [seeds[it].accounts for it in ("#buildit", "#yes", "#unused", "#stopit")] == [60, 100, 0, 40]
    assert seeds["#yes"].agreement < 0.2
    assert seeds["#stopit"].without is None


@pytest.mark.parametrize(
    ("seeds", "note"),
    [("", None), ('favor = ["#buildit"]', "no account used a seed against"), (None, "and 2 against")],
)
def test_without_seeds_or_with_lopsided_ones_the_figure_is_called_tone(db, tmp_path, seeds, note):
    crowd = Crowd().speak("pro", range(60), "#buildit").speak("con", range(2), "#stopit").speak("con", range(2, 90))
    run_crowds(db, tmp_path, crowd, **({} if seeds is None else {"seeds": seeds}))
    figure = headline(db)
    assert (figure.basis, figure.seed_low) == ("tone", None)
    assert note in figure.note if note else figure.note is None


def test_with_three_rivals_being_against_one_decides_nothing(db, tmp_path):
    names = {"pro": "maple", "con": "cedar", "news": "birch"}
    crowd = Crowd()
    for camp, name in names.items():
        crowd.speak(camp, range(30), f"#vote{name}", topic=name).speak(camp, range(30, 40), topic=name)
    crowd.speak("con", range(100, 120), "#nevermaple", topic="maple")
    topics = "".join(
        f'[topics.{it}]\nkeywords = ["{it}"]\nfavor = ["#vote{it}"]\nagainst = ["#never{it}"]\n'
        for it in names.values()
    )
    run_crowds(db, tmp_path, crowd, topics=topics)
    rows = db.rows("SELECT share, undecided, accounts, basis FROM results.daily_contest")
    assert rows == [(pytest.approx(1 / 3, abs=0.04), pytest.approx(20 / 140, abs=0.05), 140, "seeds")] * 3
    assert db.value(r"SELECT count(choice) FROM work.account_days WHERE voter ~ 'con1\d\d'") == 0


@pytest.mark.parametrize(("mentions", "basis"), [(10, "seeds"), (60, "tone")])
def test_a_rival_whose_seeds_go_unused_sinks_the_contest_only_if_it_is_much_talked_of(db, tmp_path, mentions, basis):
    crowd = Crowd().speak("pro", range(60), "#votemaple", topic="maple").speak("con", range(40), "#votecedar")
    crowd.speak("con", range(40, 80), "#votecedar", topic="cedar").speak("news", range(mentions), topic="birch")
    topics = "".join(
        f'[topics.{it}]\nkeywords = ["{it}"]\nfavor = ["#vote{it}"]\n' for it in ("maple", "cedar", "birch")
    )
    run_crowds(db, tmp_path, crowd, topics=topics)
    maple = one(db, "SELECT * FROM results.daily_contest WHERE topic = 'maple'")
    assert (maple.basis, "for birch" in maple.note) == (basis, True)
    assert basis == "tone" or maple.share == pytest.approx(60 / 140, abs=0.05)


def test_posts_of_pages_are_never_pooled_with_accounts(db, tmp_path):
    write_posts(tmp_path / "pages.txt", Crowd().speak("con", [0] * 50, "#stopit").records)
    pages = '[[sources]]\nkind = "files"\npath = "pages.txt"\nplatform = "facebook"'
    run_crowds(db, tmp_path, two_camps(), source=pages)
    rows = db.rows(
        "SELECT platform, unit, accounts FROM results.estimates WHERE method = 'combined' AND language = 'all'"
    )
    assert set(rows) == {("all", "account", 200), ("x", "account", 200), ("facebook", "post", 50)}


def test_a_ring_is_flagged_and_a_crowd_that_meets_once_is_not(db, tmp_path):
    crowd = two_camps()
    for burst in range(4):
        text = f"bridge {' '.join(crowd.random.sample('abcdefghijklmnopqrstuvwxyz', 14))} #stopit"
        for member in range(20):
            crowd.add(f"ring{member}", f"@friend{member} {text} word{'x' * member}", 9000 * burst + member % 9)
    viral = crowd.add("pro0", "bridge #buildit")
    for number in range(40):
        crowd.add(f"pro{number}", viral["text"], 50_000, repost_of=viral["id"])
    run_crowds(db, tmp_path, crowd)
    assert {row.voter for row in db.rows("SELECT voter FROM work.account_days WHERE lockstep")} == {
        f"x:ring{member}" for member in range(20)
    }
    counts = dict(db.rows("SELECT method, accounts FROM results.estimates WHERE method LIKE 'combined%%'"))
    assert (counts["combined"], counts["combined/no_lockstep"]) == (220, 200)


def test_any_order_of_days_gives_the_same_results_and_only_changed_windows_are_redone(
    db, new_database, tmp_path, monkeypatch
):
    crowds = [two_camps(DAYS[0]), Crowd(DAYS[1]).speak("pro", range(300, 340)), two_camps(DAYS[2], 60, 100)]
    study = load_study(run_crowds(db, tmp_path, *crowds, settings="window_days = 2"))
    assert mean_sides(db, DAYS[1])["pro"] > 0.7
    judged, judge = [], combined._settle_day
    monkeypatch.setattr(combined, "_settle_day", lambda day, *rest: judged.append(day.date.day) or judge(day, *rest))
    with open_database(new_database()) as other:
        for day in (6, 5, 4):
            run_study(other, study, [date(2024, 3, day)])
        assert dump_results(other) == dump_results(db)
    assert judged == [6, 5, 6, 4, 5]


def test_sealing_changes_no_figure_and_an_emptied_day_loses_its_own(db, tmp_path):
    study = load_study(run_crowds(db, tmp_path, *map(two_camps, DAYS[:2])))
    views = ("daily_stance", "period_stance", "seeds", "changes")
    before = dump_results(db)
    assert all(before[view] for view in views)
    seal_day(db, study, study.start)
    settle(db, study)
    assert all(dump_results(db)[view] == before[view] for view in views)

    db.execute("UPDATE published.coverage SET posts = 0 WHERE NOT sealed")
    settle(db, study)
    assert db.rows("SELECT day FROM results.daily_stance") == [(study.start,)]
    assert not db.rows("SELECT 1 AS row FROM work.account_days UNION ALL SELECT 1 FROM results.changes")


def test_a_day_of_tone_decides_nobody_in_a_period_that_has_seeds(db, tmp_path):
    early = Crowd(DAYS[0])
    for number in range(50):
        early.add(f"early{number}", GOOD.format("bridge"))
    run_crowds(db, tmp_path, early, two_camps(DAYS[1]))
    assert db.rows("SELECT basis, favor = 1 FROM results.daily_stance ORDER BY day") == [
        ("tone", True),
        ("seeds", False),
    ]
    period = one(db, "SELECT * FROM results.period_stance")
    assert (period.basis, period.accounts, period.favor) == (
        "seeds",
        250,
        pytest.approx(headline(db).favor * 200 / 250),
    )
    assert not db.rows("SELECT * FROM results.changes")


def test_a_classifier_gives_the_basis_labels_and_reaches_reposters(db, tmp_path):
    save_model(db, "side", replace(load_starter(), labels=["against", "none", "favor"]).to_bytes(), {})
    crowd = Crowd()
    for camp, text in (("pro", GOOD), ("con", BAD)):
        originals = [crowd.add(f"{camp}{number}", text.format("bridge")) for number in range(20)]
        crowd.repost(f"{camp}fan", range(10), originals)
    run_crowds(db, tmp_path, crowd, seeds='classifier = "side"')
    assert headline(db).basis == "labels"
    assert mean_sides(db) == {"pro": 1, "profan": 1, "con": -1, "confan": -1}


@pytest.mark.parametrize(("seed_users", "by_tone"), [(40, False), (3, True)])
def test_a_classifier_overrules_no_seeds_that_teach_words_and_stands_in_for_others(db, tmp_path, seed_users, by_tone):
    save_model(db, "side", replace(load_starter(), labels=["against", "none", "favor"]).to_bytes(), {})
    crowd = Crowd()
    for camp, mood in (("pro", "awful, I hate it"), ("con", "great, I love it")):
        crowd.speak(camp, range(seed_users), f"{mood} #{camp}a #{camp}b").speak(camp, range(100, 130), mood)
    run_crowds(
        db, tmp_path, crowd, seeds='favor = ["#proa", "#prob"]\nagainst = ["#cona", "#conb"]\nclassifier = "side"'
    )
    gloomy = db.value(r"SELECT avg(side)::float FROM work.account_days WHERE voter ~ 'pro1\d\d'")
    assert (headline(db).basis, gloomy) == ("labels", pytest.approx(-1 if by_tone else 1, abs=0.2))


def test_reposts_that_ignore_the_sides_decide_nobody(db, tmp_path):
    crowd = Crowd().speak("pro", range(60), "#buildit", False).speak("con", range(60), "#stopit", False)
    originals = crowd.lead("news", 60)
    for camp in ("pro", "con", "idler"):
        crowd.repost(camp, range(60), originals, 3)
    run_crowds(db, tmp_path, crowd)
    assert db.value("SELECT count(*) FROM work.account_days WHERE side <> 0 AND voter LIKE 'x:idler%%'") == 0
    assert mean_sides(db)["pro"] == -mean_sides(db)["con"] == 1


def test_odd_days_and_topics_that_are_no_rivals(db, tmp_path):
    crowds = [Crowd(day) for day in DAYS]
    crowds[0].add("lost0", "", repost_of="unknown")
    crowds[1].add("", "the tunnel #buildit")
    crowds[2] = two_camps(DAYS[2]).speak("news", range(40), topic="tunnel")
    topics = f'[topics.bridge]\nkeywords = ["bridge"]\n{SEEDS}\n[topics.tunnel]\nkeywords = ["tunnel"]'
    run_crowds(db, tmp_path, *crowds, topics=topics, settings="contest = false")
    rows = db.rows("SELECT topic, basis, accounts FROM results.period_stance ORDER BY topic")
    assert rows == [("bridge", "seeds", 200), ("tunnel", "tone", 40)]
    assert db.value("SELECT count(favor) FROM results.daily_stance WHERE day < %s", [DAYS[2]]) == 0


@pytest.mark.parametrize("nameless_day", [0, 1])
def test_an_account_with_its_id_on_one_day_and_only_its_handle_on_another_counts_once(db, tmp_path, nameless_day):
    crowds = [two_camps(DAYS[0]), Crowd(DAYS[1]).speak("pro", range(0, 120, 2), telling=False)]
    crowds[1].speak("con", range(0, 80, 2), telling=False)
    for record in crowds[1 - nameless_day].records:
        record["author_id"] = int.from_bytes(record["author"].encode())
    run_crowds(db, tmp_path, *crowds)
    assert one(db, "SELECT accounts FROM results.period_stance").accounts == 200
    assert db.value("SELECT max(accounts) FROM results.estimates WHERE span = 'period' AND method = 'paper'") <= 200
    # The second day's posts show no side, so these come from the first day's.
    assert (headline(db).favor, headline(db).against) == (pytest.approx(0.6, abs=0.03), pytest.approx(0.4, abs=0.03))
    assert one(db, "SELECT stayed FROM results.changes").stayed > 90


def test_a_community_without_seeds_is_undecided_and_named_in_the_note(db, tmp_path):
    crowd = two_camps()
    for camp, size in (("pro", 120), ("con", 80), ("news", 150)):
        crowd.repost(camp, range(size), crowd.lead(camp, 12), 3)
    crowd.speak("news", range(150)).speak("news", [0], "#buildit")
    run_crowds(db, tmp_path, crowd)
    assert mean_sides(db)["news"] == pytest.approx(0, abs=0.05)
    assert "of the accounts are in communities that use no seed" in headline(db).note
