from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.errors import StanceError
from stance_tasks.sources.cells import parse_counts
from stance_tasks.sources.files import find_files
from stance_tasks.sources.holes import count_missing_hours
from stance_tasks.sources.records import find_best
from stance_tasks.sources.tables import read_table
from stance_tasks.sources.times import parse_times
from stance_tasks.study.sources import FileSource
from tests.sources.reading import own, read
from tests.sources.writers import write_rows, write_workbook
from tests.support import tweet, write_lines

CLEAN = "id,author,time,text\n1,ann,2024-03-14T10:00:00Z,Un café très cher\n2,bo,2024-03-05T11:30:00Z,fine\n"


def test_a_retweet_brings_its_whole_original_as_context(tmp_path):
    original = tweet(1, "ann", "cut…", "2024-01-01T00:00:00+00:00", extended_tweet={"full_text": "fish &amp; chips\0"})
    repost = tweet(2, "bo", "RT @ann: cut…", retweeted_status=original, quoted_status_id_str="9")
    own, context = read(write_lines(tmp_path / "a.jsonl.gz", [repost])).records.itertuples()
    assert (own.repost_of, pd.isna(own.quote_of), own.context) == ("1", True, False)
    assert (context.id, context.text, context.context, context.seen_at) == ("1", "fish & chips", True, own.time)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16-le"),
        ("sep=;\n" + CLEAN.replace(",", "; ")).encode(),
        CLEAN.replace("\n2,", "\nid,author,time,text\n'2,").encode(),
        CLEAN.replace("time", "date,time").replace("T1", ",1").encode(),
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
            "%d/%m/%y %I:%M:%S %p",
            "%a, %d %b %Y %H:%M:%S GMT",
            "%B %d, %Y at %I:%M:%S %p",
            "%a %b %d %H:%M:%S UTC %Y",
        ]
    ),
)
def test_times_read_back(time, spelling):
    assert parse_times(pd.Series([time.strftime(spelling)]), "UTC", "dmy")[0] == time.replace(microsecond=0)


@pytest.mark.parametrize("text", ["1709553600", "1709553600000", "45355.5", "Mon Mar 04 2024 13:00:00 GMT+0100 (CET)"])
def test_times_of_programs(text):
    assert parse_times(pd.Series([text]))[0] == datetime(2024, 3, 4, 12, tzinfo=UTC)


@given(st.lists(st.text("0123456789:-/. TZ+eEPMK２٣", max_size=22) | st.none(), max_size=20))
def test_no_cell_breaks_the_reading_of_times_or_counts(texts):
    cells = pd.Series(texts, dtype="str")
    assert parse_times(cells, "Asia/Taipei", "dmy")[cells.isna()].isna().all()
    assert (parse_counts(cells).dropna() >= 0).all()


def test_counts_as_people_write_them():
    texts = ["1200", "1,200", "1.200", "1\xa0200", "1200.0", "1.2K", "1.2E+03", "１２００", "N/A", "-1"]
    assert parse_counts(pd.Series(texts)).fillna(0).tolist() == [1200] * 8 + [0, 0]


def test_an_accent_far_down_a_file_settles_its_encoding(tmp_path):
    rows = [{"time": "2024-03-04", "text": text} for text in ["plain " * 2000] * 100 + ["Un café très cher"]]
    assert own(read(write_rows(tmp_path / "a.csv", rows, "cp1252")))["text"].iloc[-1] == "Un café très cher"


def test_labels_are_read_from_the_sheet_that_has_them(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [["My labels"], ["Post", "Stance"], [12.0, "favor"], [], ["x:3", None]])
    assert read_table(path, ["post", "stance"]).fillna("").to_dict("index") == {
        3: {"post": "12", "stance": "favor"},
        5: {"post": "x:3", "stance": ""},
    }


def test_a_folder_is_its_data_files(tmp_path):
    for name in ("a.csv", "LICENSE", "README.md", "study.toml", "~$a.xlsx", "empty.jsonl"):
        (tmp_path / name).touch()
    assert list(find_files(FileSource(kind="files", path="."), tmp_path)) == ["./a.csv", "./empty.jsonl"]
    assert read(tmp_path / "empty.jsonl").warnings == ["It holds no records."]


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
    assert list(copies.iloc[order]["likes"][find_best(copies.iloc[order], ["id"])]) == [2]


@pytest.mark.parametrize(
    ("records", "hours", "missing"), [(20000, 1, 23), (5000, 12, 12), (300, 18, 0), (12, 10, 0), (1, 1, 0)]
)
def test_a_hole_is_told_from_a_quiet_night(records, hours, missing):
    start = datetime(2024, 3, 4, tzinfo=UTC)
    times = pd.Series(pd.date_range(start, start + timedelta(hours=hours), records))
    assert count_missing_hours(times, start, start + timedelta(1)) == pytest.approx(missing)


@pytest.mark.parametrize(
    ("encoding", "text"), [("gbk", "我们不需要核电，请大家站出来反对"), ("cp950", "我們不需要核電，請大家站出來反對")]
)
def test_a_table_from_a_chinese_excel(tmp_path, encoding, text):
    (tmp_path / "a.csv").write_text(f"id,author,time,text\n1,ann,2024-03-04T10:00:00Z,{text}\n", encoding=encoding)
    assert read(tmp_path / "a.csv").records["text"][0] == text


def test_a_facebook_photos_album_is_no_title(tmp_path):
    rows = ["status_id,status_message,link_name,status_published", "5_9,Words,Timeline Photos,2024-03-04 10:00:00"]
    assert read(write_lines(tmp_path / "a.csv", rows)).records["text"][0] == "Words"
