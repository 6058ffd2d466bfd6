"""What all collectors share: paging, back-off, rate limits, checkpoints, secrets and re-collection."""

import json
import logging
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import date, timedelta

import pytest

from stance_tasks.errors import StanceError
from stance_tasks.sources.platforms import client
from stance_tasks.sources.platforms.client import RateLimited
from stance_tasks.sources.platforms.credentials import Credentials, from_environment
from stance_tasks.sources.platforms.paging import MAX_EMPTY_PAGES
from stance_tasks.sources.platforms.x import X
from stance_tasks.store.batches import erase_days
from tests.collectors.servers import MIDNIGHT, SERVERS, TOKEN, Said, chatter, iso
from tests.support import ROOT, TOPICS, one, run

LISTINGS = {"x": "search", "facebook": "/posts", "bluesky": "searchPosts", "mastodon": "tag/maple"}
every_platform = pytest.mark.parametrize("kind", SERVERS)
ONE_TOPIC = '[topics.maple]\nkeywords = ["maple"]'


def posts_for(kind, count, **more):
    return [replace(post, author="news") if kind == "facebook" else post for post in chatter(count, **more)]


@every_platform
def test_a_day_is_collected_whole_and_once(site, kind, find_traces, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "httpx")  # importing Airflow quiets it
    it = site(kind, posts_for(kind, 130) + posts_for(kind, 20, day=-1, first=1) + posts_for(kind, 20, day=1, first=30))
    it.collect()
    assert [record.time for record in it.records()] == [post.time for post in it.server.posts[:130]]
    assert it.intake().state == ("partial" if kind == "facebook" else "complete")
    assert it.intake().whole_day
    assert find_traces("s3cret") == set()
    assert "HTTP Request" in caplog.text
    assert "s3cret" not in caplog.text
    asked = len(it.server.requests)
    it.collect(find_credentials=lambda connection: None)
    assert len(it.server.requests) == asked


@every_platform
def test_server_faults_and_garbage_are_tried_again(site, kind):
    it = site(kind, posts_for(kind, 5))
    it.server.fail_at(LISTINGS[kind], (503, b"busy"), (200, b"<html>"), (200, b'{"data', {"Content-Length": 99}))
    it.collect()
    assert len(it.records()) == 5


def limit(kind, until, now):
    if kind == "facebook":
        usage = {"1": [{"call_count": 100, "estimated_time_to_regain_access": (until - now).total_seconds() / 60}]}
        return 400, {"error": {"code": 80001}}, {"X-Business-Use-Case-Usage": json.dumps(usage)}
    seconds = int(until.timestamp())
    return (
        429,
        {},
        {"x": {"x-rate-limit-reset": seconds}, "bluesky": {"RateLimit-Reset": seconds}}.get(
            kind, {"X-RateLimit-Reset": iso(until)}
        ),
    )


@every_platform
def test_a_short_limit_is_slept_through_and_a_long_one_handed_back(site, clock, kind):
    it = site(kind, posts_for(kind, 230), "required = false", topics=ONE_TOPIC)
    began, until = clock.now, clock.now + timedelta(minutes=14)
    soon = limit(kind, began + timedelta(seconds=30), began)
    it.server.fail_at(LISTINGS[kind], soon, None, limit(kind, until, began))
    with pytest.raises(RateLimited) as limited:
        it.collect()
    assert timedelta(seconds=30) <= clock.now - began < timedelta(minutes=1)
    assert until <= limited.value.until < until + timedelta(minutes=1)
    asked = len(it.server.requests)
    with pytest.raises(RateLimited):
        it.collect()
    assert len(it.server.requests) == asked
    clock.now = limited.value.until
    it.collect()
    assert len(it.records()) == 230
    pages = [request.query for request in it.server.asked(LISTINGS[kind])]
    # Facebook's cursors must not be stored, so its first page is asked for once more.
    assert pages.count(pages[0]) == (3 if kind == "facebook" else 2)


def test_a_killed_collection_buys_no_page_twice(site, clock, monkeypatch):
    it = site("x", chatter(330), 'search = "all"\ndaily_budget = 5000')
    held, release = threading.Event(), threading.Event()

    def hang_at_third_page(request):
        if request.get("max_results"):
            request.query["max_results"] = ["100"]
        if request.get("next_token") == "t200" and not held.is_set():
            held.set()
            release.wait()
            return 503, b""
        return None

    it.server.interfere = hang_at_third_page
    with subprocess.Popen([sys.executable, "-m", "stance_tasks", "run", it.file], cwd=ROOT) as process:
        try:
            assert held.wait(120)
        finally:
            process.kill()
            release.set()
    assert it.db.value("SELECT count(*) FROM work.replies") == 2
    it.collect()
    assert len(it.records()) == 330
    assert set(it.server.billed.values()) == {1}
    assert len(it.server.asked("counts")) == 1


def test_a_reply_outlives_a_reader_that_breaks(site, monkeypatch):
    it = site("x", chatter(20))
    with monkeypatch.context() as patch:
        patch.setattr(X, "parse", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            it.collect()
    it.collect()
    assert (len(it.records()), it.server.billed.total()) == (20, 20)


@pytest.mark.parametrize(("fresh_tokens", "calls"), [(False, 2), (True, 3)])
def test_the_same_page_for_ever_stops(site, fresh_tokens, calls):
    it = site("x", chatter(5))

    def repeat(request):
        token = f"t{len(it.server.requests)}" if fresh_tokens else "same"
        page = {"data": [it.server.post(post) for post in it.server.posts], "meta": {"next_token": token}}
        return (200, page) if "search" in request.path else None

    it.server.interfere = repeat
    it.collect()
    assert (len(it.server.asked("search")), len(it.records())) == (calls, 5)
    assert (it.intake().state, "circles" in it.intake().note) == ("partial", True)


@pytest.mark.parametrize(
    ("kind", "empty"),
    [
        ("x", {"meta": {"result_count": 0, "next_token": "t0"}}),
        ("facebook", {"data": [], "paging": {"cursors": {"after": "c0"}, "next": "https://next.example"}}),
        ("bluesky", {"posts": [], "cursor": "0"}),
    ],
)
def test_an_empty_page_with_a_token_goes_on(site, kind, empty):
    it = site(kind, posts_for(kind, 5), topics=ONE_TOPIC)
    it.server.fail_at(LISTINGS[kind], (200, empty))
    it.collect()
    assert len(it.records()) == 5


def test_empty_pages_without_end_stop(site):
    it = site("x", [])
    it.server.fail_at("search", *[(200, {"meta": {"next_token": f"t{n}"}}) for n in range(2 * MAX_EMPTY_PAGES)])
    it.collect()
    assert (len(it.server.asked("search")), it.intake().state) == (MAX_EMPTY_PAGES, "partial")


def test_an_outage_keeps_what_came_and_the_next_run_goes_on(site):
    it = site("x", chatter(230), "required = false")
    it.server.fail_at("search", *[(500, b"")] * 6, after=1)
    it.collect()
    assert (it.intake().records, it.intake().state) == (100, "partial")
    assert "failed 6 times" in it.intake().note
    it.collect()
    assert (it.intake().records, it.intake().state, it.server.billed.total()) == (230, "complete", 230)


def test_an_endless_reply_is_refused(site, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 2**20)
    it = site("x", [])
    it.server.fail_at("counts", (200, b" " * (2**20 + 1)))
    with pytest.raises(StanceError, match="larger than 1 MB"):
        it.collect()


def test_odd_text_is_kept(site):
    it = site("x", [Said(1, "ann", MIDNIGHT, "maple \0 a\nb \ud83d end")])
    it.collect()
    [record] = it.records()
    assert (record.text[:10], record.text[-3:]) == ("maple  a\nb", "end")


@pytest.mark.parametrize("kind", ["x", "facebook", "bluesky"])
def test_a_wrong_secret_is_final_and_is_never_repeated(site, kind, monkeypatch, find_traces):
    it = site(kind, posts_for(kind, 1))
    monkeypatch.setenv(f"STANCE_{kind.upper()}_DEFAULT_PASSWORD", "s3cret-but-wrong")
    with pytest.raises(StanceError, match=f'connection "{kind}_default"') as refused:
        it.collect()
    assert len(it.server.requests) == 1
    assert "s3cret" not in str(refused.value)
    assert find_traces("s3cret") == set()
    assert it.db.value("SELECT state FROM published.coverage") == "failed"


@pytest.mark.parametrize(
    ("found", "message"),
    [
        (None, "set STANCE_X_DEFAULT_PASSWORD"),
        (Credentials(TOKEN, host="http://api.example"), "https://host"),
        (Credentials("s3cret\ntoken", host="http://127.0.0.1:9"), "characters that no token has"),
    ],
)
def test_unusable_credentials_are_explained_before_any_request(site, found, message):
    with pytest.raises(StanceError, match=message):
        site("x", []).collect(find_credentials=lambda connection: found)


@pytest.mark.parametrize(
    "connection",
    [
        '{"login": "me", "password": "a/b=c", "host": "https://api.example:8", "extra": {"app_secret": "k"}}',
        '{"login": "me", "password": "a/b=c", "host": "api.example", "port": 8, "extra": "{\\"app_secret\\":\\"k\\"}"}',
        "generic://me:a%2Fb%3Dc@api.example:8/?app_secret=k",
    ],
)
def test_airflow_connections_are_read_from_the_environment(monkeypatch, connection):
    monkeypatch.setenv("AIRFLOW_CONN_MINE", connection)
    assert from_environment("mine") == Credentials("a/b=c", "me", "k", "https://api.example:8")
    assert "a/b" not in repr(from_environment("mine"))


def test_a_broken_connection_is_not_repeated(monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_MINE", "s3cret")
    with pytest.raises(StanceError, match=r"^AIRFLOW_CONN_MINE is not an Airflow connection, as JSON or as a URI\.$"):
        from_environment("mine")


@every_platform
def test_a_recent_day_gets_its_late_posts_and_counts(site, clock, kind):
    it = site(kind, posts_for(kind, 5), end="2024-03-20")
    it.collect(0)
    it.db.execute("INSERT INTO published.coverage (study, day, state) VALUES ('test', '2024-03-04', 'complete')")
    it.server.posts[0].likes = 9
    it.server.posts += posts_for(kind, 1, first=7)
    clock.now += timedelta(1)
    assert it.collect(1) == [date(2024, 3, 4)]
    assert [record.likes for record in it.records()] == [9, 0, 0, 0, 0, 0]
    it.server.posts += posts_for(kind, 1, first=8)
    clock.now += timedelta(3)
    it.collect(0, 4)
    assert len(it.records()) == 6


def test_a_changed_day_is_reported_until_it_is_published(site, clock):
    it = site("bluesky", chatter(40), end="2024-03-05")
    run(it.db, it.file)
    assert one(it.db, "SELECT * FROM results.coverage WHERE day = '2024-03-05'").note == "the day was not over"
    it.server.posts += chatter(1, first=7)
    clock.now += timedelta(1)
    assert it.collect(1) == it.collect(1) == [date(2024, 3, 4)]
    run(it.db, it.file)
    assert it.collect(1) == []
    assert it.db.rows("SELECT state, posts, duplicates, hours_covered FROM results.source_coverage ORDER BY day") == [
        ("complete", 41, 0, 24),
        ("no posts", 0, 0, 24),
    ]


def test_new_keywords_collect_a_day_anew(site):
    it = site("bluesky", chatter(3) + chatter(2, first=1, text="birch"))
    it.collect()
    it.configure(topics=TOPICS.replace('["cedar"]', '["birch"]'))
    it.collect()
    assert len(it.records()) == 5


def test_a_sealed_day_loses_its_replies_and_is_not_fetched_again(site, clock, find_traces):
    it = site("x", chatter(3, text="maple sealed") + chatter(2, day=1, first=1), end="2024-03-05")
    clock.now += timedelta(1)
    it.collect(0, 1)
    erase_days(it.db, "test", *it.study.bounds(date(2024, 3, 4)))
    it.db.execute("INSERT INTO published.coverage (study, day, state, sealed) VALUES ('test', '2024-03-04', '', true)")
    asked = len(it.server.requests)
    it.collect(0, 1)
    assert (len(it.server.requests), it.intake(1).records) == (asked, 2)
    assert find_traces("maple sealed") == set()
    assert it.db.value("SELECT count(*) FROM work.replies") == 1
