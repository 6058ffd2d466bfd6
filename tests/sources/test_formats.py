"""What is particular to each format. The records here are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.sources.files import JSON_FORMATS
from stance_tasks.sources.formats import graph
from tests.sources.reading import link, own, read, values
from tests.sources.writers import write_rows
from tests.support import tweet, write_lines

NOON = "2024-03-04T12:00:00Z"
LINKS = ("id", "repost_of", "quote_of", "reply_to")


def test_a_v1_search_page_is_its_tweets(tmp_path):
    page = {"statuses": [tweet(1, "ann"), tweet(2, "bo")], "search_metadata": {}}
    assert list(own(read(write_lines(tmp_path / "a", [json.dumps(page, indent=2)])))["id"]) == ["1", "2"]


def test_a_v2_page_survives_missing_and_wrong_parts(tmp_path):
    def item(id, **more):
        return {"id": id, "created_at": NOON, "author_id": "7", "text": "hi"} | more

    data = [
        item("2", text="RT @gone: last words", referenced_posts=[{"type": "retweeted", "id": "1"}]),
        item("4", edit_history_post_ids=["3", "4"], public_metrics={"repost_count": 6}, note_post={"text": "long"}),
        item("5", text=["not text"]),
    ]
    notice = {"data": {"delete": {"tweet": {"id": "9"}}}}
    chunk = read(write_lines(tmp_path / "a", [{"meta": {"result_count": 0}}, {"data": data, "errors": [{}]}, notice]))
    assert values(link(chunk), "author", "text", "shares") == [
        ("gone", "last words", None),
        ("7", None, None),
        ("7", "long", 6),
    ]
    assert (len(chunk.rejected), chunk.deleted) == (1, [("x", "3"), ("x", "9")])


def test_graph_posts_bring_their_counts_and_comments(tmp_path):
    comments = [{"created_time": "2024-03-04T13:00:00+0000", "message": text} for text in ("yes", "no")]
    story = {
        "id": "5_1",
        "created_time": "2024-03-04T12:00:00+0000",
        "message": "a &amp; b",
        "shares": {"count": 3},
        "reactions": {"data": [], "summary": {"total_count": 9}},
        "comments": {"data": comments, "summary": {"total_count": 2}},
    }
    share = {"id": "6_2", "created_time": "2024-03-04T12:00:00+0000", "parent_id": "5_1"}
    records = own(read(write_lines(tmp_path / "a", [json.dumps({"data": [story, share], "paging": {}}, indent=2)])))
    assert values(records, "author", "text", "likes", "shares", "comments", "repost_of", "reply_to") == [
        ("5", "a &amp; b", 9, 3, 2, None, None),
        (None, "yes", None, None, None, None, "5_1"),
        (None, "no", None, None, None, None, "5_1"),
        ("6", None, None, None, None, "5_1", None),
    ]
    alone = graph.parse([(1, json.dumps({"data": comments}).encode())], comments_on="5_1").records
    assert list(alone["id"]) == list(records["id"][1:3])


def test_bluesky_views_feeds_and_events(tmp_path):
    def uri(key, kind="post"):
        return f"at://did:a/app.bsky.feed.{kind}/{key}"

    def view(key, **record):
        record = {"text": key, "createdAt": "2099-01-01T00:00:00Z"} | record
        return {"uri": uri(key), "author": {"did": "did:a", "handle": "ann.test"}, "record": record, "indexedAt": NOON}

    quoted = view("old") | {"value": {"text": "quoted"}, "record": None}
    quote = view("q", embed={"record": {"record": {"uri": uri("old")}}}) | {"embed": {"record": {"record": quoted}}}
    commit = {"operation": "create", "collection": "app.bsky.feed.repost", "rkey": "r"}
    lines = [
        {"posts": [quote, view("l", embed={"record": {"uri": "at://did:a/app.bsky.graph.list/1"}})]},
        {"feed": [{"post": view("p"), "reason": {"by": {"did": "did:b"}, "uri": "by-b", "indexedAt": NOON}}]},
        {"did": "did:a", "time_us": 1709553600000000, "commit": commit | {"record": {"subject": {"uri": uri("p")}}}},
        {"payload": commit | {"did": "did:a", "seq": 2, "operation": "delete", "rkey": "gone"}},
    ]
    chunk = read(write_lines(tmp_path / "a", lines))
    assert values(own(chunk), *LINKS[:3]) == [
        (uri("q"), None, uri("old")),
        (uri("l"), None, None),
        ("by-b", uri("p"), None),
        (uri("r", "repost"), uri("p"), None),
    ]
    assert list(chunk.records.query("context")["text"]) == ["quoted", "p"]
    assert {f"{time:%F %T}" for time in own(chunk)["time"]} == {"2024-03-04 12:00:00"}
    assert chunk.deleted == [("bluesky", uri("gone", "repost"))]


def test_mastodon_html_becomes_text_and_private_posts_stay_out(tmp_path):
    def status(key, content, **more):
        account = {"acct": "Ann", "url": "https://town.test/@Ann"}
        return {"uri": key, "created_at": NOON, "content": content, "account": account} | more

    content = (
        '<p class="quote-inline">RE: <a href="x">link</a></p>'
        '<p>a &amp; b<br>&lt;3 <a href="x">#<span>Vote</span></a></p><p>c</p>'
    )
    quote = {"state": "accepted", "quoted_status": status("q", "<p>old</p>")}
    statuses = [status("1", content, spoiler_text="cw", quote=quote), status("2", "secret", visibility="direct")]
    chunk = read(write_lines(tmp_path / "a", [statuses]))
    assert values(chunk.records, "author", "text", "quote_of") == [
        ("ann@town.test", "cw\na & b\n<3 #Vote\n\nc", "q"),
        ("ann@town.test", "old", None),
    ]
    assert chunk.skipped == {"not public": 1}


@pytest.mark.parametrize(
    ("row", "time"),
    [
        (
            {
                "Page Name": "News", "User Name": "N/A", "Facebook Id": "1.0E+14", "Likes": "1,000", "Love": "200",
                "Post Created": "2024-03-04 07:00:00 EST", "Shares": "3", "Message": "Words", "Link Text": "Title",
                "URL": "https://www.facebook.com/5/posts/9?ref=x",
            },
            "12:00",
        ),
        (
            {
                "id": "9", "creation_time": "2024-03-04T12:00:00+00:00", "text": "Words", "post_owner.id": "5",
                "link_attachment.name": "Title", "statistics.reaction_count": "1200", "statistics.share_count": "3",
            },
            "12:00",
        ),
        (
            {
                "status_id": "5_9", "status_message": "Words", "link_name": "Title", "num_reactions": "1200",
                "status_published": "2024-03-04 12:00:00", "num_shares": "3",
            },
            "17:00",
        ),
    ],
    ids=["CrowdTangle", "Meta Content Library", "statuses"],
)  # fmt: skip
def test_facebook_exports(tmp_path, row, time):
    [found] = own(read(write_rows(tmp_path / "a.csv", [row]))).itertuples()
    assert (found.platform, found.id[-1], found.author, f"{found.time:%H:%M}") == ("facebook", "9", "5", time)
    assert (found.text, found.likes, found.shares) == ("Title\nWords", 1200, 3)


@pytest.mark.parametrize(
    "written",
    [
        "<ed><U+00A0><U+00BD><ed><U+00B8><U+008E>",
        "<ed><a0><bd><ed><b8><8e>",
        "<f0><U+009F><U+0098><U+008E>",
        "<U+0001F60E>",
    ],
)
def test_emoji_that_r_spelled_out_come_back(tmp_path, written):
    row = {
        "text": f"<U+25CF> {written} <ad>",
        "created": "2024-03-04 12:00:00",
        "screenName": "ann",
        "isRetweet": "FALSE",
    }
    assert own(read(write_rows(tmp_path / "a.csv", [row])))["text"][0] == "● 😎 <ad>"


def test_columns_join_and_reach_into_nested_fields(tmp_path):
    rows = [
        {
            "id": 1,
            "who": {"Name": "ann"},
            "on": "2024-03-04",
            "at": "12:00Z",
            "head": "Title",
            "story": "Words",
            "a": 1,
            "b": 2,
        },
        {"id": 1, "who": None, "on": "2024-03-04", "at": "13:00Z", "story": "Alone"},
    ]
    columns = {"id": [], "author": "who.name", "time": ["on", "at"], "text": ["head", "story"], "likes": ["a", "b"]}
    records = own(read(write_lines(tmp_path / "a.jsonl", rows), columns=columns, platform="Reddit"))
    assert values(records, "platform", "author", "text", "likes") == [
        ("reddit", "ann", "Title\nWords", 3),
        ("reddit", None, "Alone", None),
    ]
    assert (list(records["time"].dt.hour), records["id"].nunique()) == ([12, 13], 2)


NAMES = st.sampled_from([
    "id", "id_str", "created_at", "created_time", "data", "includes", "user", "author", "text", "record", "uri", "post",
    "posts", "feed", "reason", "by", "commit", "did", "time_us", "legacy", "result", "account", "reblog", "content",
    "delete", "status", "statuses", "comments", "referenced_tweets", "type",
])  # fmt: skip
ANYTHING = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=4) | st.just(NOON),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=5),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(NAMES, ANYTHING, max_size=6), max_size=5), st.sampled_from(JSON_FORMATS))
def test_no_json_breaks_a_parser_or_its_counts(documents, platform):
    for document in documents:
        platform.recognizes(document)
    chunk = platform.parse([(n, json.dumps(document).encode()) for n, document in enumerate(documents)])
    assert chunk.read == len(own(chunk)) + len(chunk.rejected) + chunk.skipped.total()
