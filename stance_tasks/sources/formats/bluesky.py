"""Bluesky: pages with `posts` or a `feed`, single post views and feed items, and Jetstream's events (v1 and v2)."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from stance_tasks.sources.documents import Documents, decode
from stance_tasks.sources.formats.objects import Count, Harvest, Post
from stance_tasks.sources.records import Chunk

_POST, _REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"


class _Verification(msgspec.Struct, gc=False, rename="camel"):
    verified_status: str | None = None


class _Profile(msgspec.Struct, gc=False, rename="camel"):
    did: str | None = None
    handle: str | None = None
    followers_count: Count = None
    verification: _Verification | None = None


class _Link(msgspec.Struct, gc=False):
    """A reference, or a wrapper with one under `record` or `parent`."""

    uri: str | None = None
    record: "_Link | None" = None
    parent: "_Link | None" = None

    @property
    def target(self) -> str | None:
        """The post, unless it is a list or a feed that is referred to."""
        return self.record.target if self.record else self.uri if f"/{_POST}/" in (self.uri or "") else None


class _Record(msgspec.Struct, gc=False, rename="camel"):
    created_at: str | None = None
    text: str | None = None
    langs: list[str] | None = None
    reply: _Link | None = None
    embed: _Link | None = None
    subject: _Link | None = None


class _Embed(msgspec.Struct, gc=False, rename="camel"):
    """The view of a quoted post, or a wrapper with one under `record`."""

    record: "_Embed | None" = None
    uri: str | None = None
    author: _Profile | None = None
    value: _Record | None = None
    indexed_at: str | None = None
    like_count: Count = None
    repost_count: Count = None
    reply_count: Count = None


class _View(_Embed, gc=False, rename="camel"):
    record: _Record | None = None  # type: ignore[assignment]
    embed: _Embed | None = None


class _Reason(msgspec.Struct, gc=False, rename="camel"):
    by: _Profile | None = None
    uri: str | None = None
    indexed_at: str | None = None


class _Commit(msgspec.Struct, gc=False):
    did: str | None = None
    time: str | None = None
    operation: str | None = None
    collection: str | None = None
    rkey: str | None = None
    record: msgspec.Raw = msgspec.Raw(b"{}")


class _Document(_View, gc=False, rename="camel"):
    posts: list[msgspec.Raw] | None = None
    feed: list[msgspec.Raw] | None = None
    post: _View | None = None
    reason: _Reason | None = None
    did: str | None = None
    time_us: int | None = msgspec.field(default=None, name="time_us")
    commit: _Commit | None = None
    payload: _Commit | None = None


_DOCUMENT, _RECORD = msgspec.json.Decoder(_Document), msgspec.json.Decoder(_Record)


def recognizes(document: dict[str, Any]) -> bool:
    items = document.get("posts", document.get("feed"))
    if isinstance(items, list):
        return not items or (isinstance(items[0], dict) and recognizes(items[0]))
    inner = document.get("post", document.get("payload"))
    fields = (inner if isinstance(inner, dict) else document).keys()
    return any(marks <= fields for marks in ({"uri", "author", "record"}, {"did", "time_us"}, {"did", "seq"}))


def parse(documents: Documents) -> Chunk:
    return Harvest("bluesky").gather(documents, _add_document)


def name_repost(account: str, post: str) -> str:
    """An id for a repost whose own is not given."""
    return f"at://{account}/{_REPOST}/{post.removeprefix('at://')}"


def _add_document(harvest: Harvest, document: bytes) -> None:
    top = decode(_DOCUMENT, document)
    items = top.feed if top.posts is None else top.posts
    for item in [top] if items is None else harvest.decode_each(_DOCUMENT, items):
        if item.did or item.payload:
            _add_event(harvest, item)
        else:
            _add_view(harvest, item.post or item, item.reason)


def _add_view(harvest: Harvest, view: _View, reason: _Reason | None) -> None:
    post = _describe(view, view.record or _Record())
    if reason and reason.by and reason.by.did and post.id:
        repost = _View(uri=reason.uri or name_repost(reason.by.did, post.id), author=reason.by)
        harvest.keep(_describe(repost, _Record(reason.indexed_at, subject=_Link(post.id))), post)
        return
    quoted = view.embed
    while quoted and quoted.record:
        quoted = quoted.record
    harvest.keep(post, _describe(quoted, quoted.value) if quoted and quoted.value and post.quote_of else None)


def _add_event(harvest: Harvest, event: _Document) -> None:
    commit = event.commit or event.payload
    if not commit or commit.collection not in (_POST, _REPOST):
        harvest.skip("stream notice")
        return
    did = event.did or commit.did
    uri = f"at://{did}/{commit.collection}/{commit.rkey}"
    if commit.operation == "delete":
        harvest.delete([uri])
        harvest.skip("stream notice")
        return
    seen = datetime.fromtimestamp(event.time_us % 10**17 / 1e6, UTC).isoformat() if event.time_us else commit.time
    harvest.keep(_describe(_View(uri=uri, author=_Profile(did), indexed_at=seen), decode(_RECORD, commit.record)))


def _describe(view: _Embed, record: _Record) -> Post:
    author = view.author or _Profile()
    owner, is_post, key = (view.uri or "").removeprefix("at://").partition(f"/{_POST}/")
    return Post(
        id=view.uri,
        time=_earliest(record.created_at, view.indexed_at),
        author=author.did,
        handle=None if author.handle == "handle.invalid" else author.handle,
        followers=author.followers_count,
        verified=author.verification.verified_status == "valid" if author.verification else None,
        text=record.text,
        language=record.langs[0] if record.langs else None,
        url=f"https://bsky.app/profile/{owner}/post/{key}" if is_post else None,
        repost_of=record.subject.target if record.subject else None,
        quote_of=record.embed.target if record.embed else None,
        reply_to=record.reply.parent.uri if record.reply and record.reply.parent else None,
        likes=view.like_count,
        shares=view.repost_count,
        comments=view.reply_count,
    )


def _earliest(*texts: str | None) -> str | None:
    """A client may claim any time, so Bluesky sorts by the earlier of that and its own."""
    times = []
    for text in filter(None, texts):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(text)
            times.append(time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC))
    return min(times).isoformat() if times else None
