from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.errors import StanceError
from stance_tasks.sources.files import read_file
from stance_tasks.sources.holes import count_missing_hours
from stance_tasks.sources.records import drop_duplicates
from stance_tasks.sources.times import parse_times
from stance_tasks.study.sources import FileSource
from tests.support import tweet, write_lines

CLEAN = "id,author,time,text\n1,ann,2024-03-14T10:00:00Z,Un café très cher\n2,bo,2024-03-05T11:30:00Z,fine\n"


def read(path, **settings):
    [chunk] = read_file(path, FileSource(kind="files", path=path.name, **settings))
    return chunk


def test_a_retweet_brings_its_whole_original_as_context(tmp_path):
    original = tweet(1, "ann", "cut…", "2024-01-01T00:00:00+00:00", extended_tweet={"full_text": "fish &amp; chips\0"})
    repost = tweet(2, "bo", "RT @ann: cut…", retweeted_status=original, quoted_status_id_str="9")
    own, context = read(write_lines(tmp_path / "a.jsonl.gz", [repost])).records.itertuples()
    assert (own.repost_of, pd.isna(own.quote_of), own.context) == ("1", True, False)
    assert (context.id, context.text, context.context, context.seen_at) == ("1", "fish & chips", True, own.time)


def test_every_line_is_kept_quarantined_or_skipped(tmp_path):
    lines = [
        {"limit": {"track": 3}},
        tweet(1, "ann"),
        "",
        tweet(2, "bo") | {"created_at": "soon"},
        '{"id_str": "3", "cre',
    ]
    chunk = read(write_lines(tmp_path / "a.jsonl", lines))
    assert (chunk.read, list(chunk.records["id"]), chunk.skipped) == (4, ["1"], {"stream notice": 1})
    assert [rejection.line for rejection in chunk.rejected] == [4, 5]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        ("Posts, March\n\n" + CLEAN.replace("id,author,time,text", "ID, Author ,Time,TEXT") + ",,,\n").encode(),
        CLEAN.replace("2024-03-14T10:00:00Z", "14/03/2024 10:00")
        .replace("2024-03-05T11:30:00Z", "05/03/2024 11:30")
        .encode(),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    (tmp_path / "clean.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "saved.csv").write_bytes(saved)
    pd.testing.assert_frame_equal(
        *(read(tmp_path / name).records.drop(columns="line") for name in ("clean.csv", "saved.csv"))
    )


def test_an_ambiguous_date_asks_for_the_order(tmp_path):
    path = write_lines(tmp_path / "a.csv", ["id,author,time,text", "1,ann,03/04/2016,hi"])
    with pytest.raises(StanceError, match="date_order"):
        read(path)
    assert read(path, date_order="dmy").records["time"][0].month == 4


def test_other_column_names_are_mapped_or_listed(tmp_path):
    path = write_lines(tmp_path / "a.csv", ["id,author,time,Beitrag", "1,ann,2024-03-04,hi"])
    with pytest.raises(StanceError, match=r'no column "text".*beitrag'):
        read(path)
    assert read(path, columns={"text": "Beitrag"}).records["text"][0] == "hi"


@given(
    st.datetimes(datetime(2006, 1, 1), datetime(2035, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%S%z",
            "%Y-%m-%d %H:%M:%S",
            "%a %b %d %H:%M:%S %z %Y",
            "%d.%m.%Y %H:%M:%S",
            "%Y/%m/%d %H:%M:%S",
        ]
    ),
)
def test_times_read_back(time, spelling):
    assert parse_times(pd.Series([time.strftime(spelling)]), "UTC", "dmy")[0] == time.replace(microsecond=0)


def test_half_a_date_is_no_time():
    assert parse_times(pd.Series(["12:30", "March", "7", None], dtype="str"), "UTC", None).isna().all()


@given(st.permutations(range(4)))
def test_duplicates_resolve_alike_in_any_order(order):
    copies = pd.DataFrame(
        {
            "id": "1",
            "author": "ann",
            "context": [True, False, False, False],
            "text": ["long text", "cut", "text", "text"],
            "likes": [9, 5, 1, 2],
        }
    ).assign(shares=0, comments=0, followers=0)
    assert list(drop_duplicates(copies.iloc[order], ["id"])["likes"]) == [2]


@pytest.mark.parametrize(
    ("records", "hours", "missing"), [(20000, 1, 23), (5000, 12, 12), (300, 18, 0), (12, 10, 0), (1, 1, 0)]
)
def test_a_hole_is_told_from_a_quiet_night(records, hours, missing):
    start = datetime(2024, 3, 4, tzinfo=UTC)
    times = pd.Series(pd.date_range(start, start + timedelta(hours=hours), records))
    assert count_missing_hours(times, start, start + timedelta(1)) == pytest.approx(missing)
