import numpy as np

from stance_tasks.pipeline.settling import page
from stance_tasks.text.terms import count_terms
from stance_tasks.text.tokenizer import tokenize
from tests.support import GOOD, busy_day, post, run, write_posts, write_study


def test_hours_follow_a_zone_of_half_hours_and_count_an_account_once(db, tmp_path):
    def crowd(topic, accounts, time):
        return [
            post(f"{topic}{n}{time}", f"{topic}{n}", f"2024-03-04T{time}Z", GOOD.format(topic)) for n in range(accounts)
        ]

    posts = (
        crowd("maple", 30, "10:31")
        + crowd("maple", 30, "11:00")
        + crowd("cedar", 10, "11:29")
        + crowd("cedar", 5, "11:30")
    )
    write_posts(tmp_path / "posts.csv", posts)
    run(db, write_study(tmp_path, 'timezone = "Asia/Kolkata"'))
    assert db.rows(
        "SELECT to_char(hour AT TIME ZONE 'Asia/Kolkata', 'HH24:MI') AS local, posts, contest_accounts, share"
        " FROM results.hourly_stance JOIN results.hourly_volume USING (study, hour) WHERE topic = 'maple' ORDER BY hour"
    ) == [("16:00", 70, 40, 0.75), ("17:00", 5, 5, None)]


def test_only_what_changed_is_computed_again(db, tmp_path, monkeypatch):
    write_posts(tmp_path / "posts.csv", busy_day("2024-03-03") + busy_day("2024-03-04"))
    run(db, study_file := write_study(tmp_path, start="2024-03-03", end="2024-03-04"))
    computed, publish = [], page.publish_highlights
    monkeypatch.setattr(page, "publish_highlights", lambda day: computed.append(str(day.date)) or publish(day))
    run(db, study_file)
    write_posts(tmp_path / "late.csv", [post("late", "ann", "2024-03-04T12:00", GOOD.format("cedar"))])
    run(db, study_file)
    assert computed == ["2024-03-04"]
    weeks = db.rows("SELECT DISTINCT first_day::text, contest_accounts FROM results.weekly_stance ORDER BY 1")
    assert weeks == [("2024-02-26", 40), ("2024-03-04", 41)]


def test_a_term_counts_its_authors_and_is_never_a_handle():
    texts = ["The #Budget budget, @ann!", "budget budget", "not the #budget", "我們支持核能", "支持 #budget"]
    counts = count_terms(tokenize(texts), np.array([0, 0, 1, 2, 3]))
    assert counts.to_dict() == {"#budget": 3, "budget": 1, "我們": 1, "支持": 2, "核能": 1}


def test_the_map_finds_the_two_camps_and_names_nobody(demo):
    rows = demo.rows("SELECT hashtags, accounts, drawing::text FROM results.communities ORDER BY community")
    camps = [{"#votemaple", "#nevercedar"}, {"#votecedar", "#nevermaple"}]
    assert all(any(set(row.hashtags[:1]) & camp for row in rows) for camp in camps)
    assert min(row.accounts for row in rows) >= 30
    assert not any("simulated" in row.drawing or "x:" in row.drawing for row in rows)
