"""Deletions, edits, `stance forget` and sealed days."""

import json
from collections import Counter
from datetime import date, timedelta

import pandas as pd
import pytest

from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.pipeline.collecting.storing import store_batch
from stance_tasks.pipeline.inquiries.status import account_for_records
from stance_tasks.pipeline.retention import seal_day, seal_expired
from stance_tasks.sources.platforms.client import RateLimited
from stance_tasks.sources.records import make_chunk
from stance_tasks.store import batches
from stance_tasks.store.connecting import open_database
from stance_tasks.store.studies import register_study
from stance_tasks.study import load_study
from tests.collectors.servers import MIDNIGHT, Said, account_number, chatter
from tests.support import GOOD, busy_day, dump_results, post, run, tweet, write_lines, write_posts, write_study

ID, HANDLE, WORD = 987654321987654321, "Quillfeather", "zanzibar"
TEXT = f"#gomaple #maple {GOOD.format('maple')} {WORD}"
SEEDED = "".join(f'[topics.{it}]\nkeywords = ["{it}"]\nfavor = ["#go{it}"]\n' for it in ("maple", "cedar"))


def crowd():
    rows = busy_day(text=GOOD + " #go") + busy_day("2024-03-05", text=GOOD + " #go")
    return [
        tweet(n + 1, row["author"], row["text"] + row["author"].rstrip("0123456789"), row["time"])
        for n, row in enumerate(rows)
    ]


def collect_files(db, study_file):
    study = load_study(study_file)
    return collect(db, study, study.sources[0], study.days()[:1])


def assert_accounted(db):
    assert batches.count_unaccounted(db, [row.batch for row in db.rows("SELECT batch FROM work.batches")]) == 0


def test_a_forgotten_account_is_as_if_it_had_never_posted(db, tmp_path, stance, find_traces, new_database):
    original, next_day = tweet(ID, HANDLE, TEXT), "2024-03-05T09:00:00+00:00"
    theirs = [
        original,
        tweet(501, "fan", retweeted_status=original),
        tweet(502, HANDLE, time=next_day, retweeted_status=crowd()[45]),
        tweet(503, "critic", GOOD.format("cedar"), next_day, quoted_status=original),
        tweet(504, "friend", GOOD.format("maple"), in_reply_to_status_id_str=str(ID)),
    ]
    broken = json.dumps(tweet(505, HANDLE, TEXT))[:-5]
    write_lines(tmp_path / "a.jsonl", [*crowd(), *theirs, broken])
    study_file = write_study(tmp_path, end="2024-03-05", path="*.jsonl", topics=SEEDED)
    run(db, study_file)
    assert find_traces(WORD) >= {
        "work.records",
        "work.quarantine",
        "published.posts",
        "frame posts",
        "frame vocabulary",
    }
    assert find_traces(HANDLE) >= {"published.influencers", "frame accounts", "work.account_days"}

    assert "Days recomputed: 2" in stance("forget", "--account", f"@{HANDLE.upper()}").out
    assert find_traces(str(ID), HANDLE, WORD) == set()
    after_forgetting = dump_results(db)
    assert run(db, study_file).published == []

    clean = tmp_path / "clean"
    clean.mkdir()
    others = [tweet(503, "critic", GOOD.format("cedar"), next_day), tweet(504, "friend", GOOD.format("maple"))]
    write_lines(clean / "a.jsonl", [*crowd(), *others, "{"])
    with open_database(new_database()) as never:
        run(never, write_study(clean, end="2024-03-05", path="*.jsonl", topics=SEEDED))
        assert dump_results(never) == after_forgetting

    write_lines(tmp_path / "b.jsonl", [*theirs, tweet(506, HANDLE, TEXT), broken])
    collect_files(db, study_file)
    collect_files(db, write_study(tmp_path, end="2024-03-05", path="*.jsonl", name="other"))
    assert find_traces(str(ID), HANDLE, WORD) == set()
    assert_accounted(db)


def test_forgetting_reaches_any_table_and_leaves_a_sealed_days_results(db, tmp_path, stance, find_traces):
    write_lines(tmp_path / "a.jsonl", [*crowd(), tweet(ID, HANDLE, TEXT)])
    study_file = write_study(tmp_path, end="2024-03-05", path="a.jsonl")
    run(db, study_file)
    seal_day(db, load_study(study_file), date(2024, 3, 4))
    before = dump_results(db)
    db.execute("CREATE TABLE work.later AS SELECT %s AS voter", [f"x:{ID}"])
    db.execute(
        "CREATE TABLE published.later AS SELECT unnest('{x,bluesky}'::text[]) AS platform, %s::text AS post", [ID]
    )
    stance("forget", "--post", f"https://x.com/{HANDLE}/status/{ID}?s=20")
    assert db.rows("SELECT platform FROM published.later") == [("bluesky",)]
    assert find_traces(str(ID), WORD) == {"published.later"}
    assert dump_results(db) == before
    records = account_for_records(db, load_study(study_file))
    assert (records["read"], records["kept"], records["skipped"]) == (81, 40, {"on a sealed day": 41})


@pytest.mark.parametrize("kind", ["x", "facebook", "bluesky", "mastodon"])
@pytest.mark.parametrize("option", ["--post", "--account"])
def test_the_forgotten_leave_the_kept_replies_and_do_not_come_back(site, clock, stance, find_traces, kind, option):
    theirs = Said(ID, HANDLE, MIDNIGHT + timedelta(hours=9), TEXT, reposters=["fan"])
    other = Said(5, "news", MIDNIGHT + timedelta(hours=10), "#maple, I say", quotes=theirs)
    other.reposters = ["fan", HANDLE] if option == "--account" else ["fan"]
    it = site(kind, [theirs, other])
    it.file.write_text(it.file.read_text().replace('["news"]', f'["news", "{account_number("page")}"]'))
    it.study = load_study(it.file)
    if kind == "facebook":
        theirs.author = account_number("page")
    it.collect()
    [record] = it.records(f"text LIKE '%{WORD}%'")
    traces = [WORD, record.id, *([record.author, HANDLE] if option == "--account" else [])]
    assert "work.replies" in find_traces(WORD)
    stance("forget", option, record.id if option == "--post" else record.author)
    for _ in range(2):
        assert find_traces(*traces) == set()
        assert [record.text for record in it.records()] == [other.text]
        assert it.intake().records == (1 if kind == "facebook" else 2)
        clock.now += timedelta(1)
        it.collect()


def test_a_forgotten_post_takes_its_text_only_reposts_along(db, tmp_path, stance, find_traces):
    text = f"{WORD} " + "maple  and more " * 10
    rows = [("1", "ann", text), ("2", "bo", f"RT @Ann: {text}"), ("3", "cy", f"RT @ann: {text[:125]}…")]
    rows.append(("4", "di", "RT @ann: something else"))
    for name in ("a.csv", "b.csv"):
        write_posts(tmp_path / name, [post(id, author, "2024-03-04T09:00:00Z", text) for id, author, text in rows])
        collect_files(db, write_study(tmp_path))
        if name == "a.csv":
            stance("forget", "--post", "x:1")
        assert find_traces(WORD) == set()
        assert db.rows("SELECT DISTINCT id FROM work.records WHERE NOT context") == [("4",)]


def test_a_post_does_not_take_the_account_with_its_number_along(db, tmp_path, stance):
    time = "2024-03-04T09:00:00Z"
    write_posts(tmp_path / "a.csv", [post("1", "2", time, "maple"), post("2", "1", time, "maple")])
    collect_files(db, write_study(tmp_path))
    db.execute("CREATE TABLE work.votes AS SELECT unnest('{x:1,x:2}'::text[]) AS voter")
    stance("forget", "--account", "2")
    assert db.rows("SELECT voter FROM work.votes") == [("x:1",)]
    assert db.rows("SELECT id FROM work.records") == [("2",)]


def test_a_name_must_be_held_on_exactly_one_platform(db, tmp_path, stance):
    write_posts(tmp_path / "a.csv", [post("7", "ann", "2024-03-04T09:00:00Z", "maple")])
    second = '[[sources]]\nkind = "files"\npath = "a.csv"\nplatform = "forum"'
    study = load_study(write_study(tmp_path, source=second))
    for source in study.sources:
        collect(db, study, source, study.days())
    assert "is held on forum and x" in stance("forget", "--post", "7", fails=True).error
    assert "matches nothing" in stance("forget", "--account", "ann2", "--post", "x:7", fails=True).error
    assert "--post or --account" in stance("forget", fails=True).error
    assert db.value("SELECT count(*) FROM work.tombstones") == 0
    assert "Nothing of x:8 is held" in stance("forget", "--account", "forum:ann", "--post", "x:8").out
    assert db.rows("SELECT platform FROM work.records") == [("x",)]


def test_a_stream_notice_erases_its_post_before_or_after_it(db, tmp_path, find_traces):
    late = tweet(ID, HANDLE, TEXT, "2024-03-05T09:00:00+00:00")
    write_lines(tmp_path / "a.jsonl", [*crowd(), late])
    study_file = write_study(tmp_path, end="2024-03-05", path="*.jsonl")
    run(db, study_file)
    notices = [{"delete": {"status": {"id": it, "id_str": str(it)}}} for it in (ID, ID + 1)]
    write_lines(tmp_path / "b.jsonl", [*notices, tweet(ID + 1, HANDLE, TEXT)])
    assert collect_files(db, study_file) == [date(2024, 3, 5)]
    assert find_traces(str(ID), str(ID + 1), WORD) == set()
    assert_accounted(db)
    assert date(2024, 3, 5) in run(db, study_file).published


def test_an_edit_on_x_replaces_the_earlier_version(site, clock, find_traces):
    it = site("x", [Said(ID, "ann", MIDNIGHT, TEXT)])
    it.collect()
    it.server.posts = [Said(ID + 1, "ann", MIDNIGHT, "maple", earlier_versions=[ID])]
    clock.now += timedelta(1)
    it.collect()
    assert [record.text for record in it.records()] == ["maple"]
    assert find_traces(WORD, str(ID)) == set()


@pytest.mark.parametrize("kind", ["bluesky", "mastodon"])
def test_a_post_that_a_later_pass_misses_goes_only_if_it_was_deleted(site, clock, find_traces, kind):
    it = site(kind, [Said(ID, "ann", MIDNIGHT, TEXT), *chatter(2)])
    it.collect()
    del it.server.posts[0]
    it.server.posts[0].text = "no longer found by the search"
    clock.now += timedelta(1)
    it.collect()
    assert (len(it.records()), find_traces(WORD)) == (2, set())


def test_compliance_jobs_erase_what_x_lists(site, stance, find_traces, caplog):
    caplog.set_level("INFO")
    it = site("x", [Said(ID, "ann", MIDNIGHT, TEXT), Said(2, HANDLE, MIDNIGHT, "maple"), *chatter(2)])
    it.collect()
    it.server.withdrawn = {str(ID): "deleted", account_number(HANDLE): "suspended", "1000": "scrub_geo"}
    assert "posts gone: 1. Accounts gone: 1." in stance("recheck", it.file).out
    assert [(job["type"], len(job["ids"])) for job in it.server.jobs] == [("tweets", 4), ("users", 4)]
    assert [record.id for record in it.records()] == ["1000", "1001"]
    assert find_traces(WORD, str(ID), HANDLE) == set()
    assert "s3cret" not in caplog.text


def test_a_failed_compliance_job_erases_nothing(site, stance):
    it = site("x", chatter(2))
    it.collect()
    it.server.fail_at("jobs/", (200, {"data": {"status": "failed"}}))
    assert "compliance job has failed" in stance("recheck", it.file, fails=True).error
    assert len(it.records()) == 2


@pytest.mark.parametrize("kind", ["bluesky", "mastodon"])
def test_recheck_looks_up_every_post(site, stance, kind):
    it = site(kind, chatter(30))
    it.collect()
    del it.server.posts[3:5]
    it.server.fail_at("/", (429, {}))
    stance("recheck", it.file)
    assert len(it.records()) == 28


def test_a_sealed_day_stays_empty_and_the_counts_stay_true(db, tmp_path):
    lines = [*crowd()[:5], "{", *crowd()[5:]]
    write_lines(tmp_path / "a.jsonl", lines)
    study_file = write_study(tmp_path, end="2024-03-05", path="a.jsonl")
    collect_files(db, study_file)
    seal_day(db, load_study(study_file), date(2024, 3, 4))
    for added in (0, 1):
        write_lines(tmp_path / "a.jsonl", lines + [tweet(900, "late", "maple")] * added)
        collect_files(db, study_file)
        assert db.value("SELECT skipped FROM work.batches") == {"on a sealed day": 41 + added}
        assert db.rows("SELECT count(*), min(seen_at)::date FROM work.records") == [(40, date(2024, 3, 5))]
        assert db.value("SELECT count(*) FROM work.quarantine") == 0
        assert_accounted(db)


def test_replies_that_were_never_parsed_expire_too(site, find_traces):
    it = site("x", chatter(230, text=TEXT), top="retention_days = 30")
    it.server.fail_at("search", (429, {}), after=1)
    with pytest.raises(RateLimited):
        it.collect()
    assert find_traces(WORD) == {"work.replies"}
    assert seal_expired(it.db, it.study) == [date(2024, 3, 4)]
    assert find_traces(WORD) == set()


def test_a_readers_warnings_are_stored_once(db, tmp_path):
    study = load_study(write_study(tmp_path))
    chunk = make_chunk(pd.DataFrame({"context": []}), 0, [], Counter())
    chunk.warnings = ["Its ids are damaged."]
    register_study(db, study)
    store_batch(db, study, batches.Batch("test", "*.csv", "a.csv", "", "", ""), [chunk, chunk])
    assert account_for_records(db, study)["warnings"] == ["a.csv: Its ids are damaged."]
