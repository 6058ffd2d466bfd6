"""Mastodon's statuses, alone or in a list. A post goes by its `uri`, which is the same on every server."""

import html
import re
from typing import Any

import msgspec

from stance_tasks.sources.documents import Documents, decode
from stance_tasks.sources.formats.objects import Count, Harvest, Post
from stance_tasks.sources.records import Chunk

_QUOTE_LINK = re.compile(r'<(p|span) class="[^"<>]*quote-inline[^"<>]*">.*?(?:</\1>|$)', re.DOTALL)


class _Account(msgspec.Struct, gc=False):
    acct: str | None = None
    url: str | None = None
    followers_count: Count = None


class _Quote(msgspec.Struct, gc=False):
    state: str | None = None
    quoted_status: "_Status | None" = None
    quoted_status_id: str | None = None


class _Status(msgspec.Struct, gc=False):
    uri: str | None = None
    url: str | None = None
    created_at: str | None = None
    visibility: str | None = None
    account: _Account | None = None
    spoiler_text: str | None = None
    content: str | None = None
    language: str | None = None
    in_reply_to_id: str | int | None = None
    reblog: "_Status | None" = None
    quote: _Quote | None = None
    favourites_count: Count = None
    reblogs_count: Count = None
    replies_count: Count = None


_STATUS, _ITEMS = msgspec.json.Decoder(_Status), msgspec.json.Decoder(list[msgspec.Raw])


def recognizes(document: dict[str, Any]) -> bool:
    return {"uri", "content", "account"} <= document.keys()


def parse(documents: Documents) -> Chunk:
    return Harvest("mastodon").gather(documents, _add_document)


def _add_document(harvest: Harvest, document: bytes) -> None:
    items = decode(_ITEMS, document) if document.lstrip().startswith(b"[") else [msgspec.Raw(document)]
    for status in harvest.decode_each(_STATUS, items):
        if not _is_public(status):
            harvest.skip("not public")
            continue
        original = status.reblog or _accepted_quote(status).quoted_status
        harvest.keep(_describe(status), _describe(original) if original and _is_public(original) else None)


def _is_public(status: _Status) -> bool:
    return status.visibility not in ("private", "direct")


def _accepted_quote(status: _Status) -> _Quote:
    return status.quote if status.quote and status.quote.state == "accepted" else _Quote()


def _describe(status: _Status) -> Post:
    account, quote = status.account or _Account(), _accepted_quote(status)
    handle, server = account.acct, re.match(r"https?://([^/]+)", account.url or status.uri or "")
    if handle and "@" not in handle and server:
        handle += "@" + server[1]
    content = _QUOTE_LINK.sub("", status.content or "") if status.quote else status.content or ""
    return Post(
        id=status.uri,
        time=status.created_at,
        handle=handle,
        followers=account.followers_count,
        text="\n".join(filter(None, (status.spoiler_text, _to_text(content)))),
        language=status.language,
        url=status.url,
        repost_of=status.reblog.uri if status.reblog else None,
        # A parent, and at times a quoted post, is named only by its number on the server that was asked.
        quote_of=quote.quoted_status.uri if quote.quoted_status else quote.quoted_status_id,
        reply_to=str(status.in_reply_to_id) if status.in_reply_to_id else None,
        likes=status.favourites_count,
        shares=status.reblogs_count,
        comments=status.replies_count,
    )


def _to_text(content: str) -> str:
    """Servers clean the HTML down to a few tags, and split links and hashtags into spans."""
    lines = re.sub(r"<br ?/?>|</li>", "\n", content.replace("</p>", "\n\n"))
    return html.unescape(re.sub(r"<[^<>]*>", "", lines)).strip()
