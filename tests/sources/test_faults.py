"""Faults that users of other tools report. The files here are made up."""

import bz2
import gzip
import json
import lzma
import tracemalloc
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pandas as pd
import pytest
from backports import zstd

from stance_tasks.errors import StanceError
from stance_tasks.sources.files import read_file
from stance_tasks.sources.readers import Readers
from stance_tasks.sources.tables import read_table
from stance_tasks.study.sources import FileSource
from tests.sources.reading import link, own, read, values
from tests.sources.writers import v2_pages, write_rows, write_workbook
from tests.support import GOOD, busy_day, one, post, run, tweet, write_lines, write_posts, write_study

NOON = "2024-03-04T12:00:00Z"


@pytest.mark.parametrize("id", ["1.2316E+18", "1,2316E+18", "1.2316e+18", "1231600000000001000"])
def test_ids_that_a_spreadsheet_damaged_merge_no_posts(tmp_path, id):
    rows = [
        post(id, "ann", NOON, "one"),
        post(id, "bo", NOON, "two"),
        post(id, "cy", NOON, "RT @bo: two", repost_of=id),
    ]
    chunk = read(write_posts(tmp_path / "a.csv", [*rows, rows[0]]))
    records = link(chunk)
    assert sorted(records["author"]) == ["ann", "bo", "cy"]
    assert list(records.loc[records["repost_of"].dropna(), "author"]) == ["bo"]
    assert f"A spreadsheet damaged its ids, as in {id}." in chunk.warnings[0]


def test_ids_stored_as_numbers_are_damaged_only_where_they_lost_digits(tmp_path):
    rows = [["id", "author", "time", "text"], *([1.2316e18, name, NOON, "hi"] for name in ("ann", "bo"))]
    assert len(link(read(write_workbook(tmp_path / "a.xlsx", rows)))) == 2
    pd.DataFrame([post(1.0, "ann", NOON, "hi"), post(12345678901.0, "bo", NOON, "", repost_of=1.0)]).to_parquet(
        tmp_path / "a.parquet"
    )
    chunk = read(tmp_path / "a.parquet")
    assert (values(own(chunk), "id", "repost_of"), chunk.warnings) == ([("1", None), ("12345678901", "1")], [])


def test_one_real_id_that_ends_in_000_is_kept(tmp_path):
    ids = ["1231600000000001000", "1231600000000001001", "1231600000000001002"]
    chunk = read(write_posts(tmp_path / "a.csv", [post(id, "ann", NOON, id) for id in ids]))
    assert (list(own(chunk)["id"]), chunk.warnings) == (ids, [])


def test_files_that_both_number_their_rows_merge_no_posts(tmp_path):
    first = write_posts(tmp_path / "a.csv", [post(1, "ann", NOON, "one"), post(2, "bo", NOON, "same")])
    second = write_posts(tmp_path / "b.csv", [post(1, "cy", "2024-03-04T13:00Z", "other"), post(2, "bo", NOON, "same")])
    assert sorted(link(read(first), read(second))["text"]) == ["one", "other", "same"]


def test_a_long_post_is_read_whole_and_decoded(tmp_path):
    whole = "fish &amp; chips &lt;3 &amp;lt;"
    original = tweet(1, "ann", "cut…", extended_tweet={"full_text": whole})
    v1 = write_lines(tmp_path / "v1", [tweet(2, "bo", "RT @ann: cut…", retweeted_status=original)])
    repost = {
        "id": "2",
        "created_at": NOON,
        "text": "RT @ann: cut…",
        "referenced_tweets": [{"type": "retweeted", "id": "1"}],
    }
    included = {"id": "1", "text": "cut…", "note_tweet": {"text": whole}}
    v2 = write_lines(tmp_path / "v2", [{"data": [repost], "includes": {"tweets": [included]}}])
    assert [link(read(path))["text"]["1"] for path in (v1, v2)] == ["fish & chips <3 &lt;"] * 2


@pytest.mark.parametrize("shape", ["v1.1", "v2", "plain", "array"])
def test_nul_surrogates_and_line_breaks_cost_no_post_in_json(tmp_path, shape):
    text, path = "a\0b \ud83d c\r\nd é", tmp_path / "a"
    if shape == "v2":
        v2_pages(path, [tweet(1, "ann", text)])
    else:
        lines = {"v1.1": tweet(1, "ann", text), "plain": post(1, "ann", NOON, text), "array": [tweet(1, "ann", text)]}
        write_lines(path, [lines[shape]])
    assert list(own(read(path))["text"]) == ["ab \ufffd c\r\nd é"]


def test_nul_surrogates_and_line_breaks_cost_no_post_in_csv(tmp_path):
    rows = f'id,time,text\n1,{NOON},"é\0b\r\nc\rd"\n2,{NOON},{"half " * 20}\ud83d\n3,{NOON},très\n'
    (tmp_path / "a.csv").write_bytes(rows.encode(errors="surrogatepass"))
    first, second, third = own(read(tmp_path / "a.csv"))["text"]
    assert (first, second[:5], third) == ("éb\r\nc\rd", "half ", "très")


@pytest.mark.parametrize(
    ("written", "settings", "utc"),
    [
        ("2023-11-05 22:56:36 EST", {}, "2023-11-06 03:56:36"),
        ("2023-11-05 22:56:36 CST", {"timezone": "Asia/Taipei"}, "2023-11-05 14:56:36"),
        ("2023-11-05 22:56:36", {}, "2023-11-05 22:56:36"),
        ("2023-11-05 22:56:36", {"timezone": "America/New_York"}, "2023-11-06 03:56:36"),
        ("2023-11-05T22:56:36Z", {"timezone": "America/New_York"}, "2023-11-05 22:56:36"),
        ("11/25/2023 10:56 PM", {}, "2023-11-25 22:56:00"),
        ("2023-11-05", {"zone": "America/New_York"}, "2023-11-05 04:00:00"),
    ],
)
def test_a_time_lands_where_it_was_meant(tmp_path, written, settings, utc):
    chunk = read(write_posts(tmp_path / "a.csv", [post(1, "ann", written, "hi")]), **settings)
    assert own(chunk)["time"][0] == datetime.fromisoformat(utc).replace(tzinfo=UTC)
    guessed = not settings and "EST" not in written
    assert ["taken as UTC" in warning for warning in chunk.warnings] == [True] * guessed


def test_a_zone_name_with_several_meanings_asks_for_the_place(tmp_path):
    with pytest.raises(StanceError, match=r'a\.csv: The zone "CST".*`timezone`'):
        read(write_posts(tmp_path / "a.csv", [post(1, "ann", "2023-11-05 22:56:36 CST", "hi")]))


def test_the_order_of_day_and_month_comes_from_the_whole_file_or_the_setting(tmp_path, monkeypatch):
    monkeypatch.setattr("stance_tasks.sources.tables.rows.CHUNK_ROWS", 1)

    def months(*dates, **settings):
        path = write_posts(tmp_path / "a.csv", [post(n, "ann", date, "hi") for n, date in enumerate(dates)])
        return list(own(read(path, **settings))["time"].dt.month)

    assert months("03/04/2016", "25/04/2016") == [4, 4]
    assert months("03/04/2016", "03/25/2016") == [3, 3]
    assert months("04/04/2016") == months("03/04/2016", date_order="dmy") == [4]
    with pytest.raises(StanceError, match=r'"03/04/2016".*no date settles the order.*date_order'):
        months("03/04/2016", "05/04/2016")
    with pytest.raises(StanceError, match="some dates start with the day and some with the month"):
        months("25/04/2016", "04/25/2016")


def test_odd_records_do_not_cost_the_rest_of_a_file(tmp_path):
    lines = [
        '_str": "0"}}',
        {"limit": {"track": 3}},
        tweet(1, "ann") | {"user": None},
        tweet(2, "bo", retweet_count="100+", never_seen={"a": [1]}) | {"id": 1.5e18},
        "",
        tweet(3, "bo") | {"created_at": "soon"},
        {"delete": {"status": {"id_str": "2"}}},
        "[" * 100_000,
        '{"id_str": "4", "cre',
    ]
    chunk = read(write_lines(tmp_path / "a.jsonl", lines))
    assert values(own(chunk), "id", "author", "shares") == [("1", None, None), ("2", "id-bo", 100)]
    assert ([it.line for it in chunk.rejected], chunk.skipped) == ([1, 6, 8, 9], {"stream notice": 2})
    assert chunk.deleted == [("x", "2")]


def test_a_stray_quotation_mark_swallows_no_rows(tmp_path):
    texts = ['"Never', "plain", '"Yes" he said', '"a\nb"', '"cut o']
    (tmp_path / "a.tsv").write_text(
        "\n".join(["id\ttime\ttext", *(f"{n}\t{NOON}\t{it}" for n, it in enumerate(texts))])
    )
    chunk = read(tmp_path / "a.tsv")
    assert list(own(chunk)["text"]) == ['"Never', "plain", '"Yes" he said', "a\nb"]
    assert [it.line for it in chunk.rejected] == [7]


def test_an_array_that_is_cut_off_keeps_its_whole_items(tmp_path):
    text = json.dumps([tweet(n, "ann") for n in range(1, 4)], indent=1)
    chunk = read(write_lines(tmp_path / "a.json", [text[:-40]]))
    assert (len(own(chunk)), len(chunk.rejected)) == (2, 1)
    with pytest.raises(StanceError, match="line 3 is not valid JSON"):
        read(write_lines(tmp_path / "a.json", [text.replace(":", "", 1)]))


def zip_files(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd], ids=lambda it: it.__name__)
@pytest.mark.parametrize("write", [write_lines, write_rows])
def test_compressed_files_are_read_whatever_their_name_and_as_far_as_they_go(tmp_path, packer, write):
    data = write(tmp_path / "plain", [post(n, "ann", NOON, f"é {n**5}") for n in range(400)]).read_bytes()
    half = data.index(b"\n", len(data) // 2) + 1
    packed = packer.compress(data[:half]) + packer.compress(data[half:])
    (tmp_path / "a.txt").write_bytes(packed)
    pd.testing.assert_frame_equal(read(tmp_path / "a.txt").records, read(tmp_path / "plain").records)
    (tmp_path / "a.txt").write_bytes(packed[:-200])
    chunk = read(tmp_path / "a.txt")
    assert 190 < len(own(chunk)) < 400
    assert "cut short" in chunk.warnings[0]
    with pytest.raises(StanceError, match=r"cut short|cut off"):
        read_table(tmp_path / "a.txt", ["text"])


def test_a_zip_is_read_member_by_member(tmp_path):
    book = write_workbook(tmp_path / "b.xlsx", [["id", "time", "text"], [3, NOON, "hi"]]).read_bytes()
    members = {
        "data/a.jsonl.gz": gzip.compress(f"{json.dumps(tweet(1, 'ann'))}\n{{".encode()),
        "data/b.csv": f"id,time,text\n2,{NOON},hi",
        "data/c.xlsx": book,
        "data/README.txt": "Our tweets",
        "__MACOSX/data/._b.csv": b"\0\5\26",
    }
    chunk = read(zip_files(tmp_path / "a.zip", **members))
    assert list(own(chunk)["id"]) == ["1", "2", "3"]
    assert chunk.rejected[0].reason.startswith("in a.jsonl.gz, it is cut off")


@pytest.mark.parametrize(
    "start", [b"\x1f\x8b\x08", b"BZh9", b"\xfd7zXZ\0", b"(\xb5/\xfd", b"PK\3\4", b"PAR1", b"\x89PNG"]
)
def test_a_corrupt_or_foreign_file_gets_a_message(tmp_path, start):
    (tmp_path / "odd").write_bytes(start + bytes(range(256)) * 4)
    with pytest.raises(StanceError, match="odd"):
        read(tmp_path / "odd")


@pytest.mark.parametrize("start", [b'{"id": 1, "text": "', b'[{"id": 1, "text": "', b"id,time,text\n1,2024-03-04,"])
def test_a_line_of_100_mb_is_refused_before_it_is_read(tmp_path, start):
    with (tmp_path / "a").open("wb") as stream:
        stream.write(start)
        stream.truncate(100 * 2**20)
    tracemalloc.start()
    with pytest.raises(StanceError, match="longer than 8 MB"):
        read(tmp_path / "a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 90 * 2**20


@pytest.mark.parametrize("packer", [gzip, bz2, zstd], ids=lambda it: it.__name__)
def test_a_compression_bomb_is_refused(tmp_path, packer):
    (tmp_path / "a").write_bytes(packer.compress(b"id,time,text\n") + packer.compress(b"\n" * 2**22) * 2500)
    with pytest.raises(StanceError, match="500 times its size"):
        read(tmp_path / "a")


def test_a_zip_bomb_is_refused(tmp_path):
    bomb = b"\n" * 2**25
    for members in ({"a.csv": bomb}, {"[Content_Types].xml": "", "xl/workbook.xml": bomb}):
        with pytest.raises(StanceError, match="500 times its size"):
            read(zip_files(tmp_path / "a", **members))


def test_a_day_holds_each_post_once_and_old_originals_only_in_its_graph(db, tmp_path):
    old = tweet(1, "famous", GOOD.format("maple"), "2020-01-01T00:00:00+00:00")
    parent = tweet(2, "ann", GOOD.format("maple") + "😀👍🏽" * 5000, "2024-03-03T22:30:00+00:00")
    replies = [
        tweet(100 + n, f"r{n}", "cedar?", in_reply_to_status_id_str="2", quoted_status=parent) for n in range(55)
    ]
    late = tweet(3, "bo", "cedar", "2024-03-04T22:30:00+00:00")
    v2_pages(tmp_path / "a.jsonl", [parent, *replies[:40], tweet(4, "cy", "RT @famous: I", retweeted_status=old)])
    write_lines(tmp_path / "b.jsonl", [parent, *replies[30:], late])
    run(db, write_study(tmp_path, 'timezone = "Europe/Athens"', path="*.jsonl"))
    assert tuple(one(db, "SELECT posts, reposts, replies, duplicates FROM results.coverage")) == (56, 1, 55, 11)
    assert [row[0] for row in db.rows("SELECT post FROM results.posts WHERE length(post) < 3")] == ["2"]
    assert one(db, "SELECT influence FROM results.influencers WHERE handle = 'famous'").influence > 0


def test_a_run_says_that_ids_were_damaged(db, stance, tmp_path):
    write_posts(tmp_path / "a.csv", [row | {"id": "1.2316E+18"} for row in busy_day()])
    finished = stance("run", write_study(tmp_path))
    assert "40 records read = 40 kept" in finished.out
    assert (finished.out + finished.error).count("a.csv: A spreadsheet damaged its ids") == 1


def test_another_process_reads_the_same_and_passes_errors_on(tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_text("id,author,time,text\n1,ann,2024-03-04T10:00:00Z,hello\n2,bob,never,lost\n")
    bad.write_text("colour,shape\nred,round\n")
    source = FileSource(kind="files", path="any")
    with closing(Readers()) as readers:
        with pytest.raises(StanceError, match=r"bad\.csv"):
            list(readers.read_file(bad, source, "UTC"))
        [theirs], [ours] = readers.read_file(good, source, "UTC"), read_file(good, source, "UTC")
    pd.testing.assert_frame_equal(theirs.records, ours.records)
    assert (theirs.read, theirs.rejected) == (2, ours.rejected)
