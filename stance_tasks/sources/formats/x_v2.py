"""X's API v2 in both vocabularies: pages, as twarc2 saves them too, and single or flattened posts."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from stance_tasks.sources.documents import Documents, decode
from stance_tasks.sources.formats.objects import Count, Harvest, Post
from stance_tasks.sources.formats.x_text import REPOST
from stance_tasks.sources.records import Chunk

_MARKS = {
    "public_metrics", "conversation_id", "referenced_tweets", "referenced_posts", "edit_history_tweet_ids",
    "edit_history_post_ids", "note_tweet", "note_post", "__twarc",
}  # fmt: skip


class _Metrics(msgspec.Struct, gc=False):
    like_count: Count = None
    retweet_count: Count = None
    repost_count: Count = None
    reply_count: Count = None
    followers_count: Count = None


class _User(msgspec.Struct, gc=False):
    id: str | None = None
    username: str | None = None
    verified: bool | None = None
    public_metrics: _Metrics | None = None


class _Note(msgspec.Struct, gc=False):
    text: str | None = None


class _Post(msgspec.Struct, gc=False):
    """Also a reference, which has a `type`, and in a flattened post the fields of its target."""

    id: str | None = None
    type: str | None = None
    created_at: str | None = None
    text: str | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    lang: str | None = None
    author_id: str | None = None
    author: _User | None = None
    public_metrics: _Metrics | None = None
    referenced_tweets: "list[_Post] | None" = None
    referenced_posts: "list[_Post] | None" = None
    edit_history_tweet_ids: list[str] | None = None
    edit_history_post_ids: list[str] | None = None
    delete: "_Deletion | None" = None

    @property
    def references(self) -> "dict[str | None, _Post]":
        return {reference.type: reference for reference in self.referenced_tweets or self.referenced_posts or ()}


class _Deletion(msgspec.Struct, gc=False):
    tweet: _Post | None = None
    post: _Post | None = None


class _Includes(msgspec.Struct, gc=False):
    users: list[msgspec.Raw] = []
    tweets: list[msgspec.Raw] = []
    posts: list[msgspec.Raw] = []


class _Page(msgspec.Struct, gc=False):
    data: msgspec.Raw = msgspec.Raw(b"null")
    includes: _Includes | None = None
    meta: Any = None
    errors: Any = None


_PAGE, _POST, _USER = msgspec.json.Decoder(_Page), msgspec.json.Decoder(_Post), msgspec.json.Decoder(_User)
_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])
_NOBODY, _NO_METRICS = _User(), _Metrics()


def recognizes(document: dict[str, Any]) -> bool:
    data, meta = document.get("data"), document.get("meta")
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict):
        return {"id", "text"} <= first.keys()
    if isinstance(meta, dict) and "result_count" in meta:
        return True
    flattened = "author_id" in document and isinstance(document.get("author"), dict)
    return {"id", "text", "created_at"} <= document.keys() and (flattened or not _MARKS.isdisjoint(document))


def parse(documents: Documents) -> Chunk:
    return Harvest("x").gather(documents, _add_document)


def _add_document(harvest: Harvest, document: bytes) -> None:
    page = decode(_PAGE, document)
    data = bytes(page.data)
    if data == b"null":
        if page.meta is None and page.errors is None:
            _add_post(harvest, decode(_POST, document), {}, {})
        return
    includes = page.includes or _Includes()
    users, included = _index(_USER, includes.users), _index(_POST, includes.tweets + includes.posts)
    posts = list(harvest.decode_each(_POST, decode(_ITEMS, data) if data.startswith(b"[") else [page.data]))
    included |= {post.id: post for post in posts}
    for post in posts:
        _add_post(harvest, post, users, included)


def _index(decoder: "msgspec.json.Decoder[Any]", items: list[msgspec.Raw]) -> dict[str | None, Any]:
    """Included objects by id. One that is unreadable is missing, as a suspended one is."""
    found = {}
    for item in items:
        with suppress(ValueError):
            it = decode(decoder, item)
            found[it.id] = it
    return found


def _add_post(harvest: Harvest, post: _Post, users: dict[str | None, _User], included: dict[str | None, _Post]) -> None:
    if post.delete:
        harvest.delete(it.id for it in (post.delete.tweet, post.delete.post) if it and it.id)
        harvest.skip("stream notice")
        return
    versions = post.edit_history_tweet_ids or post.edit_history_post_ids or []
    if post.id in versions:
        harvest.delete(versions[: versions.index(post.id)])
    record, references = _to_record(post, users), post.references
    target = references.get("retweeted") or references.get("quoted")
    original = _to_record(included.get(target.id, target), users) if target else None
    if original and record.repost_of and (cut := re.match(REPOST, post.text or "")):
        original.text, original.handle = original.text or cut["text"], original.handle or cut["handle"]
    harvest.keep(record, original if original and (original.text or original.author) else None)


def _to_record(post: _Post, users: dict[str | None, _User]) -> Post:
    user = post.author or users.get(post.author_id, _NOBODY)
    note, counts = post.note_tweet or post.note_post, post.public_metrics or _NO_METRICS
    links = {kind: target.id for kind, target in post.references.items()}
    return Post(
        id=post.id,
        time=post.created_at,
        author=post.author_id or user.id,
        handle=user.username,
        followers=(user.public_metrics or _NO_METRICS).followers_count,
        verified=user.verified,
        text=(note.text if note else None) or post.text,
        language=post.lang,
        repost_of=links.get("retweeted"),
        quote_of=links.get("quoted"),
        reply_to=links.get("replied_to"),
        likes=counts.like_count,
        shares=counts.repost_count if counts.retweet_count is None else counts.retweet_count,
        comments=counts.reply_count,
    )
