"""The public data sets, and twitwi as a second opinion."""

import gzip
import json
from contextlib import suppress

import pandas as pd
import pytest
from twitwi import normalize_tweet, normalize_tweets_payload_v2
from twitwi.bluesky import normalize_post

from tests.sources.reading import link, own, read, values
from tests.support import DATA, needs_data

pytestmark = needs_data
FORMATS = DATA / "formats"
LINKS = ["id", "author", "repost_of", "quote_of", "reply_to"]


@pytest.mark.parametrize(
    ("pattern", "records", "quarantined", "skipped"),
    [
        ("nltk-twitter-samples/tweets*", 20000, 0, 0),
        ("us2016-primaries-raw-json/*", 9186, 0, 0),
        ("us2016-primaries-sep2015/*", 80000, 0, 0),
        ("us2016-election-eve/*", 16142, 0, 0),
        ("facebook-candidates-2016/*", 8690, 0, 0),
        ("facebook-news-2016/*.gz", 34919, 0, 0),
        ("formats/twarc2-pages/*", 208, 1, 0),
        ("formats/twarc2-flattened/*", 100, 0, 0),
        ("formats/twarc-csv/*", 100, 0, 0),
        ("formats/snscrape/*", 100, 0, 0),
        ("formats/rtweet/*", 177, 0, 0),
        ("formats/zeeschuimer/*", 77, 0, 9),
        ("formats/twitwi-minet/*", 1091, 0, 178),
        ("formats/bluesky/*", 289, 2, 34),
        ("formats/mastodon/*", 20, 0, 1),
        ("formats/crowdtangle-subset-columns/*", 382, 0, 0),
    ],
)
def test_files_are_recognized_and_their_counts_reconcile(pattern, records, quarantined, skipped):
    chunks = [read(path) for path in DATA.glob(pattern)]
    counts = [(chunk.read, len(chunk.rejected), chunk.skipped.total()) for chunk in chunks]
    assert tuple(map(sum, zip(*counts, strict=True))) == (records, quarantined, skipped)
    assert all(own(chunk)["author"].notna().all() for chunk in chunks)


def test_a_file_with_its_own_names_is_read_through_columns():
    chunk = read(
        DATA / "brexit-2016" / "tweets_2016.csv.gz", columns={"id": "t_id", "time": "t_date", "text": "t_text"}
    )
    assert (own(chunk)["id"].nunique(), own(chunk)["author"].nunique(), chunk.warnings) == (130721, 47269, [])


def test_ids_that_a_spreadsheet_ruined_merge_no_posts():
    chunk = read(DATA / "gop-debate-2015" / "Sentiment.csv.gz")
    assert own(chunk)["id"].nunique() == 13871
    assert any("spreadsheet" in warning for warning in chunk.warnings)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("twarc2-pages/brexit.jsonl.gz", "twarc-csv/brexit.csv.gz"),
        ("twarc2-pages/noflat.jsonl.gz", "twarc2-flattened/flat.jsonl.gz"),
        ("twitwi-minet/tweet-export.jsonl.gz", "twitwi-minet/tweet-export.csv.gz"),
        ("bluesky/bluesky-posts.json.gz", "bluesky/bluesky-posts-export.csv.gz"),
    ],
)
def test_a_tools_own_export_equals_its_source(one, other):
    first, second = (link(read(FORMATS / name)).query("not context") for name in (one, other))
    for records in (first, second):
        records["time"] = records["time"].dt.floor("s")
        records["text"] = records["text"].str.replace(r"\W+", " ", regex=True)  # twitwi evens out the spaces
    columns = ["time", "text", "likes", "shares", *LINKS[1:]]
    pd.testing.assert_frame_equal(first[columns], second[columns])


def load_lines(path):
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def list_links(id, author, repost_of, quote_of, reply_to):
    """A repost has no links of its own here."""
    return (id, author, repost_of, None, None) if repost_of else (id, author, None, quote_of, reply_to)


@pytest.mark.parametrize(
    ("name", "compared", "bare_quotes"),
    [
        ("nltk-twitter-samples/tweets.20150430-223406.json.gz", 20000, 0),
        ("us2016-primaries-raw-json/tweets.jsonl.gz", 8792, 19),
        ("formats/twarc2-pages/brexit.jsonl.gz", 100, 0),
    ],
)
def test_ids_and_links_agree_with_twitwi(name, compared, bare_quotes):
    tweets = []
    for it in load_lines(DATA / name):
        with suppress(KeyError):  # twitwi fails on a quoted tweet without an author
            tweets += normalize_tweets_payload_v2(it) if "data" in it else [normalize_tweet(it, pure=False)]
    keys = ("id", "user_id", "retweeted_id", "quoted_id", "to_tweetid")
    theirs = {list_links(*map(tweet.get, keys)) for tweet in tweets}
    chunk = read(DATA / name)
    ours = own(chunk)[lambda records: records["id"].isin([tweet["id"] for tweet in tweets])]
    # twitwi drops the link of a quote whose original is not embedded.
    bare = ours["quote_of"].notna() & ~ours["line"].isin(chunk.records.query("context")["line"])
    assert set(values(ours.assign(quote_of=ours["quote_of"].mask(bare)), *LINKS)) == theirs
    assert (len(tweets), bare.sum()) == (compared, bare_quotes)


def test_bluesky_ids_and_links_agree_with_twitwi():
    path = FORMATS / "bluesky" / "bluesky-posts.json.gz"
    posts = [normalize_post(it) for it in json.loads(gzip.decompress(path.read_bytes())) if "reason" not in it]
    theirs = {tuple(map(post.get, ("uri", "user_did", "quoted_uri", "to_post_uri"))) for post in posts}
    ours = set(values(own(read(path)).query("repost_of.isna()"), "id", "author", "quote_of", "reply_to"))
    # twitwi takes a feed, a list and a profile for quoted posts. The fourth post is dated in the year 0.
    assert (len(ours & theirs), len(theirs - ours)) == (114, 4)
    assert {(id, author, parent) for id, author, _, parent in ours} < {
        (id, author, parent) for id, author, _, parent in theirs
    }
