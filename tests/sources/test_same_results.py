"""The same tweets give the same results in each format."""

import gzip
import json
import random
from datetime import UTC, datetime, timedelta
from itertools import islice

import pandas as pd
import pytest

from stance_tasks.sources.formats.x_text import flatten
from tests.sources.reading import link, read
from tests.sources.writers import BY_TEXT, WRITERS
from tests.support import BAD, DATA, GOOD, needs_data, run, tweet, write_study

FIGURES = {
    "estimates": "(span, method, platform, topic, accounts, round(share::numeric, 9), round(favor::numeric, 9))",
    "coverage": "(state, posts, reposts, replies, accounts, off_topic, quarantined)",
    "influencers": "(handle, round(influence::numeric, 9))",
    "posts": "(post, time, topics, sentiment, round(influence::numeric, 9))",
}


def make_tweets():
    """Posts, replies, and reposts that are cut at 140, some of them of a post from before the study."""
    chance, tweets = random.Random(1), []

    def add(text, hours, **more):
        number = chance.randrange(60)
        time = (datetime(2024, 3, 4, tzinfo=UTC) + timedelta(hours=hours)).isoformat()
        author = {"id_str": str(9000 + number), "screen_name": f"Voter_{number}"}
        tweets.append(tweet(1764600000000000001 + 7 * len(tweets), "", text, time, user=author, **more))

    add(GOOD.format("maple"), -100)
    for n in range(70):
        text = chance.choice([GOOD, BAD]).format(chance.choice(["maple", "cedar"]))
        reply = {"in_reply_to_status_id_str": "55"} if n % 9 == 0 else {}
        add(f'{text} &amp; "café" no. {n}\n' + "and so on, " * chance.randrange(12), n / 3, **reply)
    for n in range(60):
        original = tweets[chance.randrange(12)]
        text = f"RT @{original['user']['screen_name']}: {original['text']}"
        add(text if len(text) <= 140 else text[:139] + "…", 5 + n / 4, retweeted_status=original)
    return tweets[1:]


def test_every_format_publishes_the_same_figures(db, tmp_path):
    figures = {}
    for number, (name, write) in enumerate(WRITERS.items()):
        write(tmp_path / f"archive{number}", make_tweets())
        assert not run(db, write_study(tmp_path, path=f"archive{number}", name=f"s{number}")).failed
        figures[name] = {
            view: sorted(
                row[0] for row in db.rows(f"SELECT ({it})::text FROM results.{view} WHERE study = 's{number}'")
            )
            for view, it in FIGURES.items()
        }
        assert all(figures[name].values())
        assert figures[name] == figures["v1.1"], name


@pytest.fixture(scope="module")
def real_tweets():
    with gzip.open(DATA / "us2016-primaries-raw-json" / "tweets.jsonl.gz") as lines:
        return [json.loads(line) for line in islice(lines, 1500)]


def describe(records, whole):
    """Each own record, with the account and the text of what it reposts."""
    posts = records[~records["context"]]
    originals = records.reindex(posts["repost_of"]).set_axis(posts.index)
    described = pd.DataFrame(
        {
            "time": posts["time"],
            "handle": posts["handle"],
            "text": flatten(posts["text"]),
            "reply_to": posts["reply_to"],
            "reposted": originals["handle"],
        }
    )
    if whole:
        return described.assign(repost_of=posts["repost_of"], original=flatten(originals["text"]))
    return described.assign(original=flatten(originals["text"]).str[:60])


@needs_data
@pytest.mark.parametrize("name", list(WRITERS)[1:])
def test_real_tweets_give_the_same_records_in_every_format(tmp_path, real_tweets, name):
    # DMI-TCAT cannot tell "RT @name:" typed by hand from a repost.
    tweets = [it for it in real_tweets if name != "DMI-TCAT" or "retweeted_status" in it or it["text"][:4] != "RT @"]
    expected, found = (link(read(WRITERS[it](tmp_path / it, tweets))) for it in ("v1.1", name))
    pd.testing.assert_frame_equal(*(describe(records, name not in BY_TEXT) for records in (found, expected)))
    # Without ids, a repost must still reach a post of the file wherever its original is one.
    posts = expected[~expected["context"]]
    assert found.loc[posts.index[posts["repost_of"].isin(posts.index)], "repost_of"].isin(posts.index).all()
