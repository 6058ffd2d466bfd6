"""Twitter's API v1.1: tweets, the notices of a stream, and search pages."""

from typing import Any

import msgspec

from stance_tasks.sources.documents import Documents, decode
from stance_tasks.sources.formats.objects import Count, Harvest, Post
from stance_tasks.sources.records import Chunk

_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
# The twin of an `_str` field. JavaScript may have made a float of it.
_Number = int | float | str | None


class _User(msgspec.Struct, gc=False):
    id_str: str | int | None = None
    id: _Number = None
    screen_name: str | None = None
    followers_count: Count = None
    verified: bool | None = None


class _Extended(msgspec.Struct, gc=False):
    full_text: str | None = None


class _Tweet(msgspec.Struct, gc=False):
    id_str: str | int | None = None
    id: _Number = None
    created_at: str | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None
    lang: str | None = None
    user: _User | None = None
    retweeted_status: "_Tweet | None" = None
    quoted_status: "_Tweet | None" = None
    quoted_status_id_str: str | int | None = None
    in_reply_to_status_id_str: str | int | None = None
    in_reply_to_status_id: _Number = None
    favorite_count: Count = None
    retweet_count: Count = None
    reply_count: Count = None


class _Deletion(msgspec.Struct, gc=False):
    status: _Tweet | None = None


class _Other(msgspec.Struct, gc=False):
    delete: _Deletion | None = None
    statuses: list[msgspec.Raw] | None = None


_TWEET, _OTHER = msgspec.json.Decoder(_Tweet), msgspec.json.Decoder(_Other)
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_NOBODY = _User()


def recognizes(document: dict[str, Any]) -> bool:
    user = document.get("user")
    if isinstance(user, dict) and "created_at" in document:
        return "id_str" in document or ("id" in document and "screen_name" in user)
    return {"statuses", "search_metadata"} <= document.keys() or (len(document) == 1 and document.keys() <= _NOTICES)


def parse(documents: Documents) -> Chunk:
    return Harvest("x").gather(documents, _add_document)


def _add_document(harvest: Harvest, document: bytes) -> None:
    tweet = decode(_TWEET, document)
    if tweet.created_at:
        _add_tweet(harvest, tweet)
        return
    other = decode(_OTHER, document)
    if other.delete and (status := other.delete.status) and (id := _to_id(status.id_str or status.id)):
        harvest.delete([id])
    if not _NOTICES.isdisjoint(decode(_FIELDS, document)):
        harvest.skip("stream notice")
    else:
        for each in [tweet] if other.statuses is None else harvest.decode_each(_TWEET, other.statuses):
            _add_tweet(harvest, each)


def _add_tweet(harvest: Harvest, tweet: _Tweet) -> None:
    original = tweet.retweeted_status or tweet.quoted_status
    harvest.keep(_describe(tweet), _describe(original) if original else None)


def _describe(tweet: _Tweet) -> Post:
    user, reposted, quoted = tweet.user or _NOBODY, tweet.retweeted_status, tweet.quoted_status
    return Post(
        id=_to_id(tweet.id_str or tweet.id),
        time=tweet.created_at,
        author=_to_id(user.id_str or user.id),
        handle=user.screen_name,
        followers=user.followers_count,
        verified=user.verified,
        text=(tweet.extended_tweet.full_text if tweet.extended_tweet else None) or tweet.full_text or tweet.text,
        language=tweet.lang,
        repost_of=_to_id(reposted.id_str or reposted.id) if reposted else None,
        quote_of=_to_id(quoted.id_str or quoted.id if quoted else tweet.quoted_status_id_str),
        reply_to=_to_id(tweet.in_reply_to_status_id_str or tweet.in_reply_to_status_id),
        likes=tweet.favorite_count,
        shares=tweet.retweet_count,
        comments=tweet.reply_count,
    )


def _to_id(value: _Number) -> str | None:
    return value if value is None or isinstance(value, str) else str(value) if isinstance(value, int) else None
