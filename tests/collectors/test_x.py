"""X: the query, the budget, the sample and reposts."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.reach import describe_reach
from stance_tasks.sources.platforms.sampling import slice_by_volume
from tests.collectors.servers import MIDNIGHT, Said, chatter
from tests.support import TOPICS, one, run


def test_the_query_brackets_keywords_and_seeds_and_keeps_text_as_text(site):
    topics = (
        '[topics.maple]\nkeywords = ["Maple Party", "OR", \'a" OR is:verified\']\n'
        'favor = ["#GoMaple", "@Maple", "x:@Leaf", "bluesky:@other.example"]'
    )
    it = site("x", [], topics=topics, top='language = ["en", "es"]')
    it.collect()
    assert {request.get("query") for request in it.server.requests} == {
        '(#gomaple OR "a  or is:verified" OR "maple party" OR "or" OR from:leaf OR from:maple)'
        " (lang:en OR lang:es) -is:retweet"
    }


def test_a_query_that_is_too_long_names_the_fix(site):
    it = site("x", [], topics=f"[topics.maple]\nkeywords = {[f'keyword{n}' for n in range(60)]}")
    with pytest.raises(StanceError, match=r"X takes 512\. Give the source \"x\" a shorter `query`"):
        it.collect()


@pytest.mark.parametrize("vocabulary", ["tweet", "post"])
def test_both_vocabularies_give_the_same_records(site, vocabulary):
    old = Said(1, "ann", MIDNIGHT - timedelta(30), "old")
    it = site("x", [Said(2, "bo", MIDNIGHT, "maple", 3, ["cy"], quotes=old)], f'vocabulary = "{vocabulary}"')
    it.collect()
    assert f"{vocabulary}.fields" in it.server.asked("search")[0].query
    assert it.db.rows("SELECT handle, context, quote_of, repost_of, shares FROM work.records ORDER BY handle") == [
        ("ann", True, None, None, 0),
        ("bo", False, "1", None, 1),
        ("cy", False, None, "2", None),
    ]


def test_a_day_is_local_and_is_asked_for_only_once_x_has_indexed_it(site, clock):
    it = site("x", [], top='timezone = "America/New_York"', end="2024-03-10")
    clock.now = MIDNIGHT + timedelta(7, hours=4)
    it.collect(6)
    [search] = it.server.asked("search")
    assert (search.get("start_time"), search.get("end_time")) == ("2024-03-10T05:00:00Z", "2024-03-11T04:00:00Z")


def lopsided_day():
    """A quiet day of maple, then two loud hours of cedar."""
    evening = [Said(n, f"fan{n}", MIDNIGHT + timedelta(hours=20, seconds=3 * n), "cedar") for n in range(2400)]
    return chatter(600, first=10_000) + evening


def test_a_small_budget_buys_a_sample_that_follows_the_days_volume(site):
    it = site("x", lopsided_day(), "daily_budget = 600\nreposted_posts = 0")
    it.collect()
    records = it.records()
    assert 550 <= len(records) == it.server.billed.total() <= 600
    assert np.mean([record.text == "cedar" for record in records]) == pytest.approx(0.8, abs=0.04)
    assert {record.time.hour // 4 for record in records} == set(range(6))
    assert (it.intake().state, it.intake().sampling_rate) == ("partial", len(records) / 3000)


def test_a_raised_budget_buys_only_the_rest(site, clock):
    it = site("x", chatter(400), "daily_budget = 100")
    it.collect()
    clock.now += timedelta(1)
    it.collect()
    assert 50 <= it.server.billed.total() <= 100
    it.configure("daily_budget = 500")
    it.collect()
    assert (it.intake().records, it.intake().state, it.server.billed.total()) == (400, "complete", 400)


def test_included_posts_count_against_the_budget(site):
    posts = chatter(290)
    for post in posts:
        post.quotes = Said(post.number + 5000, "ann", MIDNIGHT - timedelta(9), "old")
    it = site("x", posts, "daily_budget = 300")
    it.collect()
    assert 250 <= it.server.billed.total() <= 300
    assert {record.time.hour // 6 for record in it.records()} == set(range(4))
    assert it.intake().state == "partial"


def test_a_spent_day_is_not_bought_again_for_new_keywords(site):
    it = site("x", chatter(70), "daily_budget = 100")
    it.collect()
    it.configure("daily_budget = 100", topics=TOPICS.replace('["cedar"]', '["birch"]'))
    it.collect()
    assert (it.intake().state, "another query" in it.intake().note) == ("partial", True)
    it.configure("daily_budget = 100")
    it.collect()
    assert (it.intake().state, it.server.billed.total()) == ("complete", 70)


@given(st.lists(st.integers(0, 500), min_size=1, max_size=50), st.integers(1, 40))
def test_slices_tile_the_day_and_hold_equal_volumes(counts, slices):
    end = 600 * len(counts)
    windows = sorted(slice_by_volume(0, end, [(600 * n, 600 * n + 600, it) for n, it in enumerate(counts)], slices))
    edges = [windows[0][0], *(last for _, last in windows)]
    assert (edges[0], edges[-1], edges[:-1]) == (0, end, [first for first, _ in windows])
    volumes = np.diff(np.interp(edges, np.arange(len(counts) + 1) * 600, np.cumsum([0, *counts])))
    assert volumes == pytest.approx(sum(counts) / slices, abs=1)


def test_reposters_are_fetched_for_the_most_reposted_and_are_no_voters(site):
    posts = chatter(10)
    for post, count in zip(posts, (300, 30, 2), strict=False):
        post.reposters = [f"fan{n}" for n in range(count)]
    it = site("x", posts, "reposted_posts = 2")
    run(it.db, it.file)
    fetched = "SELECT repost_of, count(*) FROM work.records WHERE repost_of IS NOT NULL GROUP BY 1"
    assert dict(it.db.rows(fetched)) == {"1000": 100, "1001": 30}
    assert [record.shares for record in it.records()[:3]] == [300, 30, 2]
    assert it.intake().selected_reposts
    assert it.db.value("SELECT count(DISTINCT voter) FROM work.account_days") == 10
    assert tuple(one(it.db, "SELECT state, reposts FROM results.coverage")) == ("too few", 130)
    assert it.db.value("SELECT handle FROM results.influencers WHERE rank = 1") == "user1000"
    influence = dict(it.db.rows("SELECT post, influence FROM results.posts"))
    assert influence["1001"] > influence["1002"] > influence["1003"]


def test_refused_reposters_leave_the_counts(site):
    it = site("x", [Said(1, "ann", MIDNIGHT, "maple", reposters=["bo"])])
    it.server.fail_at("retweeted_by", (403, {"title": "Forbidden"}))
    it.collect()
    assert (it.intake().state, it.records()[0].shares) == ("complete", 1)
    assert "repost counts stand in" in it.intake().note


@pytest.mark.parametrize(("status", "problem"), [(429, "usage-capped"), (402, "credits-depleted")])
def test_a_usage_cap_is_final(site, status, problem):
    it = site("x", chatter(1))
    it.server.fail_at("search", (status, {"type": f"https://api.twitter.com/2/problems/{problem}", "title": "No more"}))
    with pytest.raises(StanceError, match=f"HTTP {status}.: No more"):
        it.collect()
    assert len(it.server.asked("search")) == 1


def test_days_out_of_reach_are_not_collected_and_cost_nothing(site, clock):
    it = site("x", chatter(3), end="2024-03-20")
    clock.now += timedelta(6)
    days = [date(2024, 3, 4) + timedelta(n) for n in range(8)]
    reach = describe_reach(it.study, it.study.sources[0], days)
    assert (reach.out_of_reach, reach.cost) == ([days[0], days[7]], pytest.approx(6 * 15.01))
    it.collect(0, 7)
    assert it.server.requests == []
    assert [it.intake(day).state for day in (0, 7)] == ["not collected"] * 2
    assert 'search = "all"' in it.intake().note
    it.configure('search = "all"')
    it.collect()
    assert (it.intake().state, it.intake().records) == ("complete", 3)


def test_many_days_need_consent_to_their_cost(site, clock):
    it = site("x", chatter(3), "required = false", end="2024-03-08")
    clock.now += timedelta(4)
    with pytest.raises(StanceError, match=r"5 days of X could cost up to \$75\.05.*max_run_cost = 76"):
        it.collect(*range(5))
    assert it.server.requests == []
    it.configure("max_run_cost = 76", end="2024-03-08")
    it.collect(*range(5))
    it.configure(end="2024-03-08")
    it.collect(*range(5))
    assert len(it.server.asked("counts")) == 5
