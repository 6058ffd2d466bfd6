from datetime import date, timedelta

import pytest

from stance_tasks.pipeline.study_run import run_study
from stance_tasks.report.alerts import send_alerts
from stance_tasks.report.movement import judge_movement
from stance_tasks.report.scope import find_scope
from stance_tasks.study import load_study
from tests.support import GOOD, busy_day, post, run, write_posts, write_study

MONDAY, TUESDAY = date(2024, 3, 4), date(2024, 3, 5)


def crowd(day, maple, cedar, first=0, hours=24, **more):
    """Accounts numbered from `first`. The first `maple` of them praise Maple, and the rest Cedar."""
    return [
        post(f"{day}-{first + n}", f"a{first + n}", f"{day}T{n % hours:02}:{n * 7 % 60:02}", GOOD.format(topic), **more)
        for n, topic in enumerate(["maple"] * maple + ["cedar"] * cedar)
    ]


def collect_alerts(db, *days):
    sent = []
    for day in days:
        send_alerts(db, "test", day, sent.append)
    return sent


@pytest.mark.parametrize(
    ("tuesday", "verdict", "reason"),
    [
        (crowd(TUESDAY, 190, 110), "shift", "changed sides"),
        (crowd(TUESDAY, 210, 90, first=1000), "shift", "who posted"),
        (crowd(TUESDAY, 165, 135, first=1000), "noise", "ordinary"),
        (crowd(TUESDAY, 210, 90, first=1000, hours=6), "collection", "was complete, then partial"),
        (
            crowd(TUESDAY, 150, 150) + crowd(TUESDAY, 400, 0, first=1000),
            "collection",
            "300 decided accounts became 700",
        ),
    ],
    ids=["switchers", "another crowd", "noise", "a hole", "a wider query"],
)
def test_only_a_real_shift_is_sent_and_only_once(db, tmp_path, tuesday, verdict, reason):
    write_posts(tmp_path / "posts.csv", crowd(MONDAY, 150, 150) + tuesday)
    run(db, write_study(tmp_path, "window_days = 1", end=TUESDAY))
    movement = judge_movement(find_scope(db, "test"), TUESDAY)
    assert (movement.verdict, movement.change.topic) == (verdict, "maple")
    assert reason in movement.reason
    assert [alert.kind for alert in collect_alerts(db, MONDAY, TUESDAY, TUESDAY)] == ["shift"] * (verdict == "shift")


def test_a_study_that_always_swings_needs_a_larger_swing(db, tmp_path):
    write_posts(tmp_path / "posts.csv", crowd(MONDAY, 150, 150) + crowd(TUESDAY, 190, 110))
    run(db, write_study(tmp_path, "window_days = 1", end=TUESDAY))
    assert judge_movement(find_scope(db, "test"), TUESDAY).verdict == "shift"
    db.execute("CREATE TEMP TABLE past AS SELECT * FROM published.changes")
    for _ in range(7):
        db.execute("UPDATE past SET day = day - 1; INSERT INTO published.changes TABLE past")
    assert judge_movement(find_scope(db, "test"), TUESDAY).verdict == "noise"


def test_a_failed_check_an_empty_day_and_a_skipped_day_are_each_told_once(db, tmp_path):
    days = [MONDAY + timedelta(n) for n in range(5)]
    unreadable = [post(f"bad{n}", "ann", "never", "hi") for n in range(20)]
    write_posts(tmp_path / "posts.csv", busy_day() + busy_day(str(days[4])))
    write_posts(tmp_path / "broken.csv", busy_day(str(TUESDAY))[:5] + unreadable)
    study = load_study(write_study(tmp_path, start="2024-03-01", end=days[4]))
    sent = []
    for day in [*days[:3], days[4], days[4], TUESDAY]:
        run_study(db, study, [day])
        sent += collect_alerts(db, day)
    assert [(it.kind, it.days) for it in sent] == [
        ("check", (TUESDAY,)),
        ("missed", (days[2],)),
        ("missed", (days[3],)),
    ]
    assert "few_quarantined" in sent[0].text
    assert "not collected" in sent[1].text


def test_an_alert_that_did_not_go_out_is_sent_by_the_retry(db, tmp_path):
    def refuse(alert):
        raise ConnectionError

    write_posts(tmp_path / "posts.csv", busy_day())
    run(db, write_study(tmp_path, end=TUESDAY))
    with pytest.raises(ConnectionError):
        send_alerts(db, "test", TUESDAY, refuse)
    assert [alert.subject for alert in collect_alerts(db, TUESDAY)] == ["test: no result for 5 Mar 2024"]
