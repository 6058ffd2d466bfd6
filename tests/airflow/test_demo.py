import re


def test_the_demo_runs_a_week_through_the_dag(db, stance):
    printed = stance("demo").out
    assert "simulated" in printed
    assert len(re.findall(r"^(?:2024-03-\d\d|period) +[\d.]+% +[\d.]+%", printed, re.MULTILINE)) == 8
    assert db.value("SELECT sum(posts + reposts) FROM results.coverage WHERE state = 'complete'") == 42000
