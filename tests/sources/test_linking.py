import pytest

from tests.sources.reading import link, read, values
from tests.sources.writers import write_rows
from tests.support import post, tweet, write_lines, write_posts

LONG = "word " * 40 + "end"


def at(hour):
    return f"2024-03-04T{hour:02}:00:00+00:00"


def reposted(records):
    reposts = records[records["repost_of"].notna()]
    return values(records.loc[reposts["repost_of"]].reset_index(), "author", "context", "time")


@pytest.mark.parametrize(
    ("text", "copy", "same"),
    [
        ("a &amp; b\nc", "a & b c", True),
        (LONG, LONG[:127] + "…", True),
        (LONG, LONG[:127], True),
        ("yes we can", "yes", False),
        (LONG, "other " + LONG[:120], False),
    ],
)
def test_a_repost_by_text_reaches_its_account_and_its_post(tmp_path, text, copy, same):
    originals = write_lines(tmp_path / "a.jsonl", [tweet(1, "Ann", text, at(1)), tweet(2, "other", text, at(1))])
    reposts = write_posts(tmp_path / "b.csv", [post(n, f"bo{n}", at(2), f"RT @ann: {copy}") for n in (3, 4)])
    records = link(read(originals), read(reposts))
    assert [row[:2] for row in reposted(records)] == [("id-Ann", not same)] * 2
    assert records["context"].sum() == (not same)


def test_a_repost_reaches_the_last_copy_before_it(tmp_path):
    rows = [post(hour, "ann", at(hour), "vote") for hour in (2, 4)]
    rows += [post(hour, "bo", at(hour), "RT @ann: vote") for hour in (1, 3, 5)]
    records = link(read(write_posts(tmp_path / "a.csv", rows)))
    assert [link[:3] for link in records["repost_of"].dropna()] == ["rt~", "2", "4"]


def test_numbered_authors_are_found_by_the_text_alone(tmp_path):
    rows = [post(1, "77", at(1), "vote"), post(2, "88", at(2), "RT @ann: vote")]
    assert link(read(write_posts(tmp_path / "a.csv", rows)))["repost_of"]["2"] == "1"


def test_a_file_that_names_originals_is_believed_about_the_rest(tmp_path):
    rows = [post(1, "ann", at(1), "RT @old: typed by hand"), post(2, "bo", at(2), "", repost_of=1)]
    assert values(link(read(write_posts(tmp_path / "a.csv", rows))), "repost_of") == [(None,), ("1",)]


def test_an_account_does_not_split_between_its_id_and_its_handle(tmp_path):
    accounts = [("7", "Ann"), ("", "@ANN"), ("", "bo"), ("8", "reused"), ("9", "reused"), ("", "reused")]
    rows = [
        {"id": n, "user_id": id, "username": name, "time": at(1), "text": "hi"} for n, (id, name) in enumerate(accounts)
    ]
    assert list(link(read(write_rows(tmp_path / "a.csv", rows)))["author"]) == ["7", "7", "bo", "8", "9", "reused"]


def test_overlapping_files_without_ids_agree(tmp_path):
    rows = [{"author": name, "time": at(1), "text": "hi"} for name in ("ann", "bo", "cy")]
    assert (
        len(link(read(write_rows(tmp_path / "a.csv", rows[:2])), read(write_rows(tmp_path / "b.csv", rows[1:])))) == 3
    )


def test_equal_rows_without_authors_stay_apart(tmp_path):
    chunk = read(write_rows(tmp_path / "a.csv", [{"time": at(1), "text": "yes"}] * 3))
    assert len(link(chunk, chunk)) == 3
    assert "no column of authors" in chunk.warnings[0]
