"""Tweets of Twitter's API v1.1, one JSON object a line."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stance_tasks.sources.opening import read_lines
from stance_tasks.sources.records import RECORD, TIME, Chunk, Rejection, make_chunk
from stance_tasks.study.sources import FileSource

_CHUNK_LINES = 20_000
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
_COLUMNS = [
    "line", "context", "seen_at", "time", "id", "author", "handle", "followers", "verified", "text", "language",
    "repost_of", "quote_of", "reply_to", "likes", "shares", "comments",
]  # fmt: skip


class _User(msgspec.Struct, gc=False):
    id_str: str | None = None
    screen_name: str | None = None
    followers_count: int | None = None
    verified: bool | None = None


class _Extended(msgspec.Struct, gc=False):
    full_text: str | None = None


class _Tweet(msgspec.Struct, gc=False):
    id_str: str
    created_at: str
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None
    lang: str | None = None
    user: _User | None = None
    retweeted_status: "_Tweet | None" = None
    quoted_status: "_Tweet | None" = None
    quoted_status_id_str: str | None = None
    in_reply_to_status_id_str: str | None = None
    favorite_count: int | None = None
    retweet_count: int | None = None
    reply_count: int | None = None


_DECODER = msgspec.json.Decoder(_Tweet)
_NOBODY = _User()


def recognizes(fields: set[str]) -> bool:
    return {"id_str", "created_at"} <= fields


def read(path: Path, source: FileSource) -> Iterator[Chunk]:
    for lines in read_lines(path, _CHUNK_LINES):
        rows, rejected, skipped = [], [], Counter[str]()
        for number, line in lines:
            try:
                tweet = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                if _is_notice(line):
                    skipped["stream notice"] += 1
                else:
                    rejected.append(Rejection(number, str(error), line.decode(errors="replace")))
                continue
            rows.append(_flatten(tweet, number, False, tweet.created_at))
            if original := tweet.retweeted_status or tweet.quoted_status:
                rows.append(_flatten(original, number, True, tweet.created_at))
        yield make_chunk(_to_frame(rows), len(lines), rejected, skipped)


def _is_notice(line: bytes) -> bool:
    try:
        return not _NOTICES.isdisjoint(msgspec.json.decode(line, type=dict[str, msgspec.Raw]))
    except (ValueError, RecursionError):
        return False


def _flatten(tweet: _Tweet, line: int, context: bool, seen_at: str) -> tuple[Any, ...]:
    user = tweet.user or _NOBODY
    text = (tweet.extended_tweet and tweet.extended_tweet.full_text) or tweet.full_text or tweet.text
    return (
        line, context, seen_at, tweet.created_at, tweet.id_str,
        user.id_str, user.screen_name, user.followers_count, user.verified, text, tweet.lang,
        tweet.retweeted_status and tweet.retweeted_status.id_str,
        tweet.quoted_status_id_str or (tweet.quoted_status and tweet.quoted_status.id_str),
        tweet.in_reply_to_status_id_str, tweet.favorite_count, tweet.retweet_count, tweet.reply_count,
    )  # fmt: skip


def _to_frame(rows: list[tuple[Any, ...]]) -> pd.DataFrame:
    columns = {}
    for name, values in zip(_COLUMNS, list(zip(*rows, strict=True)) or [()] * len(_COLUMNS), strict=True):
        kind = RECORD.field(name).type if name in RECORD.names else pa.int64()
        if kind == TIME:
            columns[name] = pc.strptime(
                pa.array(values, pa.string()), "%a %b %d %H:%M:%S %z %Y", "us", error_is_null=True
            )
        else:
            columns[name] = pa.array(values, kind)
    frame = pa.table(columns).to_pandas()
    text = frame["text"].str.replace("&lt;", "<").str.replace("&gt;", ">").str.replace("&amp;", "&")
    return frame.assign(platform="x", text=text)
