"""Writes Twitter v1.1 objects again as each tool would have saved them."""

import csv
import html
import json
from datetime import datetime

import openpyxl
import pandas as pd

from tests.support import write_lines


def when(tweet):
    return datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y")


def plain_text(tweet):
    return html.unescape(tweet["text"])


def reposted(tweet):
    return tweet.get("retweeted_status")


def quoted(tweet):
    return None if reposted(tweet) else tweet.get("quoted_status")


def parent(tweet):
    return tweet.get("in_reply_to_status_id_str")


def id_of(tweet):
    return tweet and tweet["id_str"]


def user(tweet, field):
    return tweet and tweet.get("user", {}).get(field)


def write_rows(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(name for row in rows for name in row)), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def v2_post(tweet, word="tweet"):
    links = {"retweeted": id_of(reposted(tweet)), "quoted": id_of(quoted(tweet)), "replied_to": parent(tweet)}
    return {
        "id": id_of(tweet),
        "created_at": f"{when(tweet):%Y-%m-%dT%H:%M:%S.000Z}",
        "text": tweet["text"],
        "lang": tweet["lang"],
        "author_id": user(tweet, "id_str"),
        "conversation_id": id_of(tweet),
        f"referenced_{word}s": [{"type": kind, "id": id} for kind, id in links.items() if id],
    }


def v2_user(tweet):
    return {"id": user(tweet, "id_str"), "username": user(tweet, "screen_name")}


def v2_pages(path, tweets, word="tweet"):
    def page(some):
        embedded = [original for tweet in some if (original := reposted(tweet) or quoted(tweet))]
        includes = {"users": [*map(v2_user, some + embedded)], f"{word}s": [v2_post(it, word) for it in embedded]}
        return {"data": [v2_post(it, word) for it in some], "includes": includes, "meta": {"result_count": len(some)}}

    return write_lines(path, [page(tweets[at : at + 25]) for at in range(0, len(tweets), 25)])


def v2_flattened(path, tweets):
    def flatten(tweet):
        post = v2_post(tweet) | {"author": v2_user(tweet)}
        if original := reposted(tweet) or quoted(tweet):
            post["referenced_tweets"][0] |= flatten(original)
        return post

    return write_lines(path, map(flatten, tweets))


def zeeschuimer(path, tweets):
    def item(tweet):
        legacy = {name: tweet.get(name) for name in ("created_at", "lang", "in_reply_to_status_id_str")}
        legacy |= {"full_text": tweet["text"], "user_id_str": user(tweet, "id_str")}
        if reposted(tweet):
            legacy["retweeted_status_result"] = {"result": {"tweet": item(reposted(tweet))}}
        author = {"user_results": {"result": {"core": {"screen_name": user(tweet, "screen_name")}}}}
        quote = {"quoted_status_result": {"result": item(quoted(tweet))}} if quoted(tweet) else {}
        return {"rest_id": id_of(tweet), "core": author, "legacy": legacy} | quote

    return write_lines(path, [{"source_platform": "twitter.com", "data": item(tweet)} for tweet in tweets])


def snscrape(path, tweets):
    def item(tweet):
        return tweet and {
            "_type": "snscrape.modules.twitter.Tweet",
            "id": int(id_of(tweet)),
            "date": when(tweet).isoformat(),
            "rawContent": tweet["text"],
            "renderedContent": "",
            "lang": tweet["lang"],
            "user": {"id": user(tweet, "id_str"), "username": user(tweet, "screen_name")},
            "retweetedTweet": item(reposted(tweet)),
            "quotedTweet": item(quoted(tweet)),
            "inReplyToTweetId": parent(tweet) and int(parent(tweet)),
        }

    return write_lines(path, map(item, tweets))


def twarc_csv(path, tweets):
    def row(tweet):
        return {name: value for name, value in v2_post(tweet).items() if name != "referenced_tweets"} | {
            "text": (reposted(tweet) or tweet)["text"].replace("\n", "\\n"),
            "author.username": user(tweet, "screen_name"),
            "referenced_tweets.retweeted.id": id_of(reposted(tweet)),
            "referenced_tweets.quoted.id": id_of(quoted(tweet)),
            "referenced_tweets.replied_to.id": parent(tweet),
            "retweeted_user_id": user(reposted(tweet), "id_str"),
            "retweeted_username": user(reposted(tweet), "screen_name"),
            "quoted_user_id": user(quoted(tweet), "id_str"),
            "quoted_username": user(quoted(tweet), "screen_name"),
        }

    return write_rows(path, [*map(row, tweets)])


def rtweet(path, tweets):
    def columns(tweet, prefix=""):
        return {} if not tweet else {
            f"{prefix}status_id": "x" + id_of(tweet),
            f"{prefix}user_id": "x" + user(tweet, "id_str"),
            f"{prefix}screen_name": user(tweet, "screen_name"),
            f"{prefix}created_at": f"{when(tweet):%Y-%m-%d %H:%M:%S}",
            f"{prefix}text": (reposted(tweet) or tweet)["text"],
        }  # fmt: skip

    def row(tweet):
        own = {"is_retweet": str(bool(reposted(tweet))).upper(), "lang": tweet["lang"]}
        own["reply_to_status_id"] = "x" + parent(tweet) if parent(tweet) else "NA"
        return columns(tweet) | own | columns(reposted(tweet), "retweet_") | columns(quoted(tweet), "quoted_")

    return write_rows(path, [*map(row, tweets)])


def minet(path, tweets):
    def row(tweet):
        text = plain_text(tweet)
        if original := reposted(tweet):
            text = f"RT @{user(original, 'screen_name')}: {plain_text(original)}"
        elif original := quoted(tweet):
            name = user(original, "screen_name")
            text += f" « {name}: {plain_text(original)} — https://twitter.com/{name}/status/{id_of(original)} »"
        cells = {"id": id_of(tweet), "timestamp_utc": when(tweet).timestamp(), "text": text, "lang": tweet["lang"]}
        cells |= {"user_id": user(tweet, "id_str"), "user_screen_name": user(tweet, "screen_name")}
        for kind, it in (("retweeted", reposted(tweet)), ("quoted", quoted(tweet))):
            cells |= {f"{kind}_id": id_of(it), f"{kind}_user": user(it, "screen_name")}
            cells[f"{kind}_user_id"] = user(it, "id_str")
        return cells | {"to_tweetid": parent(tweet)}

    return write_rows(path, [*map(row, tweets)])


def tcat(path, tweets):
    def row(tweet):
        return {
            "id": id_of(tweet),
            "time": int(when(tweet).timestamp()),
            "created_at": f"{when(tweet):%Y-%m-%d %H:%M:%S}",
            "from_user_name": user(tweet, "screen_name"),
            "text": plain_text(tweet).replace("\n", " "),
            "lang": tweet["lang"],
            "in_reply_to_status_id": parent(tweet),
            "quoted_status_id": id_of(quoted(tweet)),
            "from_user_id": user(tweet, "id_str"),
        }

    return write_rows(path, [*map(row, tweets)], "utf-8-sig", delimiter="\t")


def fourcat(path, tweets):
    def row(tweet):
        return {
            "id": id_of(tweet),
            "thread_id": parent(tweet) or id_of(tweet),
            "unix_timestamp": int(when(tweet).timestamp()),
            "body": tweet["text"],
            "author": user(tweet, "screen_name"),
            "author_id": user(tweet, "id_str"),
            "language_guess": tweet["lang"],
            "is_retweet": "yes" if reposted(tweet) else "no",
            "retweeted_user": user(reposted(tweet), "screen_name"),
            "is_quote_tweet": "yes" if quoted(tweet) else "no",
            "quote_tweet_id": id_of(quoted(tweet)),
            "is_reply": "yes" if parent(tweet) else "no",
        }

    return write_rows(path, [*map(row, tweets)])


def twitter_r(path, tweets):
    def row(tweet):
        return {
            "text": "".join(it if ord(it) < 128 else f"<U+{ord(it):04X}>" for it in tweet["text"]),
            "created": f"{when(tweet):%Y-%m-%d %H:%M:%S}",
            "replyToSID": parent(tweet) or "NA",
            "id": id_of(tweet),
            "screenName": user(tweet, "screen_name"),
            "isRetweet": str(bool(reposted(tweet))).upper(),
        }

    return write_rows(path, [*map(row, tweets)], "cp1252")


def plain_rows(tweets):
    return [
        {
            "id": id_of(tweet),
            "author": user(tweet, "id_str"),
            "handle": user(tweet, "screen_name"),
            "time": when(tweet).isoformat(),
            "text": f"RT @{user(it, 'screen_name')}: {it['text']}" if (it := reposted(tweet)) else tweet["text"],
            "language": tweet["lang"],
            "repost_of": id_of(reposted(tweet)),
            "quote_of": id_of(quoted(tweet)),
            "reply_to": parent(tweet),
        }
        for tweet in tweets
    ]


def write_workbook(path, rows):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this export"])
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(path)
    return path


def xlsx(path, tweets):
    rows = plain_rows(tweets)
    return write_workbook(path, [["Tweets"], [], list(rows[0]), *(list(row.values()) for row in rows)])


def parquet(path, tweets):
    rows = pd.DataFrame(plain_rows(tweets))
    rows.assign(time=pd.to_datetime(rows["time"])).to_parquet(path)
    return path


WRITERS = {
    "v1.1": write_lines,
    "v1.1 array": lambda path, tweets: write_lines(path, [json.dumps(tweets, indent=1)]),
    "twarc2 pages": v2_pages,
    "X pages in the new vocabulary": lambda path, tweets: v2_pages(path, tweets, "post"),
    "twarc2 flattened": v2_flattened,
    "Zeeschuimer": zeeschuimer,
    "snscrape": snscrape,
    "twarc-csv": twarc_csv,
    "rtweet": rtweet,
    "minet": minet,
    "CSV": lambda path, tweets: write_rows(path, plain_rows(tweets)),
    "JSON Lines": lambda path, tweets: write_lines(path, plain_rows(tweets)),
    "xlsx": xlsx,
    "Parquet": parquet,
    "DMI-TCAT": tcat,
    "4CAT": fourcat,
    "twitteR": twitter_r,
}
# These name a repost's original only in its text.
BY_TEXT = ("DMI-TCAT", "4CAT", "twitteR")
