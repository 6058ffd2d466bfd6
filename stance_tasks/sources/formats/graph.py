"""Facebook's Graph API: pages of posts or comments, single ones, and a Page with its `posts` or `feed`."""

from functools import partial
from typing import Any

import msgspec

from stance_tasks.sources.documents import Documents, decode
from stance_tasks.sources.formats.objects import Count, Harvest, Post
from stance_tasks.sources.records import Chunk, make_id


class _Node(msgspec.Struct, gc=False):
    id: str | None = None
    name: str | None = None
    username: str | None = None


class _Total(msgspec.Struct, gc=False):
    count: Count = None
    total_count: Count = None


class _Edge(msgspec.Struct, gc=False):
    data: list[msgspec.Raw] = []
    summary: _Total | None = None


class _Item(msgspec.Struct, gc=False):
    id: str | None = None
    created_time: str | int | None = None
    name: str | None = None
    message: str | None = None
    permalink_url: str | None = None
    author: _Node | None = msgspec.field(default=None, name="from")
    parent_id: str | None = None
    parent: _Node | None = None
    shares: _Total | None = None
    reactions: _Edge | None = None
    likes: _Edge | None = None
    comments: _Edge | None = None
    like_count: Count = None
    comment_count: Count = None
    data: list[msgspec.Raw] | None = None
    posts: _Edge | None = None
    feed: _Edge | None = None


_ITEM = msgspec.json.Decoder(_Item)


def recognizes(document: dict[str, Any]) -> bool:
    edge = document.get("posts") or document.get("feed") or document
    items = edge.get("data") if isinstance(edge, dict) else None
    if items == []:
        return "paging" in edge
    first = items[0] if isinstance(items, list) else document
    return isinstance(first, dict) and "created_time" in first and not {"message", "story", "from"}.isdisjoint(first)


def parse(documents: Documents, comments_on: str | None = None) -> Chunk:
    """A page of comments does not name its post: pass that id as `comments_on` where it is known."""
    return Harvest("facebook").gather(documents, partial(_add_document, post=comments_on))


def _add_document(harvest: Harvest, document: bytes, post: str | None) -> None:
    top = decode(_ITEM, document)
    edge = top.posts or top.feed
    items = edge.data if edge else top.data
    for item in [top] if items is None else harvest.decode_each(_ITEM, items):
        _add_item(harvest, item, post)


def _add_item(harvest: Harvest, item: _Item, post: str | None) -> None:
    # A post's id starts with its Page's, a comment's with its post's.
    prefix = item.id.partition("_")[0] if item.id and "_" in item.id else None
    is_comment = post or item.parent or item.like_count is not None or "comment_id=" in (item.permalink_url or "")
    author = item.author or _Node(None if is_comment else prefix)
    text = "\n".join(filter(None, (item.name, item.message))) or None
    reactions = _count(item.reactions or item.likes)
    record = Post(
        # On other people's Pages, comments have no ids.
        id=item.id or make_id(post, item.created_time, item.message),
        time=str(item.created_time),
        author=author.id,
        handle=author.username or author.name,
        text=text,
        url=item.permalink_url,
        repost_of=None if text else item.parent_id,
        quote_of=item.parent_id,
        reply_to=((item.parent.id if item.parent else None) or post or prefix) if is_comment else None,
        likes=item.like_count if reactions is None else reactions,
        shares=item.shares.count if item.shares else None,
        comments=_count(item.comments) if item.comment_count is None else item.comment_count,
    )
    harvest.keep(record)
    for comment in harvest.decode_each(_ITEM, item.comments.data if item.comments else ()):
        _add_item(harvest, comment, record.id)


def _count(edge: _Edge | None) -> Count:
    return edge.summary.total_count if edge and edge.summary else None
