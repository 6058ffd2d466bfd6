"""Posts of X's own web pages, as Zeeschuimer captures them and 4CAT stores them."""

from typing import Any

import msgspec

from stance_tasks.sources.documents import Documents, decode
from stance_tasks.sources.formats.objects import Count, Harvest, Post
from stance_tasks.sources.records import Chunk


class _User(msgspec.Struct, gc=False):
    """X has moved a user's fields between `legacy`, `core` and `verification`."""

    screen_name: str | None = None
    followers_count: Count = None
    verified: bool | None = None
    user_results: "_User | None" = None
    result: "_User | None" = None
    legacy: "_User | None" = None
    core: "_User | None" = None
    verification: "_User | None" = None

    def find(self, field: str) -> Any:
        parts = filter(None, (self.user_results, self.result, self.core, self.verification, self.legacy))
        values = (getattr(self, field), *(part.find(field) for part in parts))
        return next((value for value in values if value is not None), None)


class _Note(msgspec.Struct, gc=False):
    note_tweet_results: "_Note | None" = None
    result: "_Note | None" = None
    text: str | None = None


class _Legacy(msgspec.Struct, gc=False):
    id_str: str | None = None
    created_at: str | None = None
    user_id_str: str | None = None
    full_text: str | None = None
    lang: str | None = None
    retweeted_status_result: "_Item | None" = None
    quoted_status_id_str: str | None = None
    in_reply_to_status_id_str: str | None = None
    favorite_count: Count = None
    retweet_count: Count = None
    reply_count: Count = None


class _Item(msgspec.Struct, gc=False):
    """A post, a tombstone, or a wrapper with one under `data`, `result` or `tweet`."""

    data: "_Item | None" = None
    result: "_Item | None" = None
    tweet: "_Item | None" = None
    rest_id: str | None = None
    promoted: bool | None = None
    legacy: _Legacy | None = None
    core: _User | None = None
    user: _User | None = None
    note_tweet: _Note | None = None
    quoted_status_result: "_Item | None" = None


_ITEM = msgspec.json.Decoder(_Item)


def recognizes(document: dict[str, Any]) -> bool:
    data = document.get("data")
    legacy = (data if isinstance(data, dict) else document).get("legacy")
    return isinstance(legacy, dict) and "full_text" in legacy


def parse(documents: Documents) -> Chunk:
    return Harvest("x").gather(documents, _add_document)


def _add_document(harvest: Harvest, document: bytes) -> None:
    item = _unwrap(decode(_ITEM, document))
    if item.promoted:
        harvest.skip("advertisement")
        return
    post, legacy = _describe(item), item.legacy or _Legacy()
    original = _describe(_unwrap(legacy.retweeted_status_result or item.quoted_status_result or _Item()))
    harvest.keep(post, original if original.time else None)


def _unwrap(item: _Item) -> _Item:
    inner = item.data or item.result or item.tweet
    return _unwrap(inner) if inner else item


def _identify(wrapper: _Item | None) -> str | None:
    item = _unwrap(wrapper or _Item())
    return item.rest_id or (item.legacy.id_str if item.legacy else None)


def _describe(item: _Item) -> Post:
    legacy, user, note = item.legacy or _Legacy(), item.core or item.user or _User(), item.note_tweet
    while note and not note.text:
        note = note.note_tweet_results or note.result
    return Post(
        id=_identify(item),
        time=legacy.created_at,
        author=legacy.user_id_str,
        handle=user.find("screen_name"),
        followers=user.find("followers_count"),
        verified=user.find("verified"),
        text=note.text if note else legacy.full_text,
        language=legacy.lang,
        repost_of=_identify(legacy.retweeted_status_result),
        quote_of=legacy.quoted_status_id_str or _identify(item.quoted_status_result),
        reply_to=legacy.in_reply_to_status_id_str,
        likes=legacy.favorite_count,
        shares=legacy.retweet_count,
        comments=legacy.reply_count,
    )
