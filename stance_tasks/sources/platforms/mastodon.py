"""The hashtag timelines of one Mastodon server."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from stance_tasks.errors import StanceError
from stance_tasks.sources.formats import mastodon
from stance_tasks.sources.platforms.client import Answer, RefusedError, TransientError, read_reset
from stance_tasks.sources.platforms.credentials import name_variable
from stance_tasks.sources.platforms.paging import Checkpoint, Journal, Listing, Page, Reply, page_through
from stance_tasks.sources.platforms.platform import Platform, Report, as_documents, list_objects, read_time
from stance_tasks.sources.records import Chunk
from stance_tasks.study.platforms import MastodonSource

_PAGE_SIZE, _REPOSTER_PAGE_SIZE, _MAX_REPOSTERS = 40, 80, 400
# The id of another server's post can tell when it arrived, not when it was written.
_OVERSHOOT = timedelta(hours=2)


class Mastodon(Platform):
    title, needs = "Mastodon", "an access token"
    looks_up_missing = True
    source: MastodonSource

    @property
    def scope(self) -> object:
        return self.source.server, self._list_hashtags()

    def _list_hashtags(self) -> list[str]:
        terms = [term for term in self.list_terms()[0] if not term.startswith("@")]
        return sorted({re.sub(r"[\s!-/:-@\[-^`{-~]", "", term) for term in terms} - {""})

    def describe_reach(self) -> str:
        return f"the hashtagged posts that {urlsplit(self.source.server).netloc} has received and kept; free"

    def find_address(self) -> str:
        """The study file names the server, so the connection must confirm that its token is meant for it."""
        if self.source.connection and self.credentials.host.lower() != self.source.server.lower():
            raise StanceError(
                f'The token of the connection "{self.source.connection}" is sent only to its own host. Set that host,'
                f" or {name_variable(self.source.connection, 'host')}, to {self.source.server}."
            )
        return self.source.server

    def collect(self, day: date, journal: Journal) -> Report:
        # One hashtag a request: among several, the server drops some silently, or answers 404 for all.
        tags = self._list_hashtags()
        listings = [page_through(journal, Listing(tag), partial(self._fetch_timeline, tag, day)) for tag in tags]
        report = Report.of(listings)
        report.sampling_rate = None  # Nobody knows what share of the network reaches this server.
        if not any(listing.items for listing in listings):
            return Report(
                ["the server shows no post at all with these hashtags; its feeds may be off"], whole_day=False
            )
        popular = self.list_most_reposted(day, journal)
        wanted = {post for post, _, _ in popular}
        local_ids = {
            post: local
            for replies in journal.replies("posts")
            for reply in replies
            for post, local in self.list_posts(json.loads(reply.body)).items()
            if post in wanted
        }
        for post, time, _ in popular:
            # The post may have been deleted meanwhile. Its count stands in.
            with suppress(RefusedError):
                listing = Listing(("reposters", post), "reposters", post, time)
                page_through(journal, listing, partial(self._fetch_reposters, local_ids[post]))
        return report

    def _fetch_timeline(self, tag: str, day: date, at: Checkpoint) -> Page:
        start, end = self.study.bounds(day)
        asked = {"limit": _PAGE_SIZE, "max_id": _find_first_id(end + _OVERSHOOT)} | at.position
        try:
            posts = list_objects(self._get(f"timelines/tag/{tag}", asked).json)
        except RefusedError as refusal:
            if refusal.status == 401 and not self.source.connection:
                raise StanceError(f"{self.source.server} asks for a token. Give the source a `connection`.") from None
            if refusal.status != 404:
                raise
            posts = []
        ids = [str(post.get("id")) for post in posts]
        if not all(map(str.isdecimal, ids)):
            raise StanceError(f"{self.source.server} runs other software than Mastodon: its ids do not tell the time.")
        oldest = min(map(int, ids), default=0)
        # Pages overshoot the day on both sides, and other days' posts must not be kept under this one.
        of_day = [post for post in posts if start <= (read_time(post.get("created_at")) or start) < end]
        return Page(of_day, ids, {"max_id": str(oldest)} if oldest > _find_first_id(start) else None)

    def _fetch_reposters(self, local_id: str, at: Checkpoint) -> Page | None:
        if at.items >= _MAX_REPOSTERS:
            return None
        answer = self._get(f"statuses/{local_id}/reblogged_by", {"limit": _REPOSTER_PAGE_SIZE} | at.position)
        last = dict(parse_qsl(urlsplit(answer.links.get("next", {}).get("url", "")).query)).get("max_id")
        ids = [str(account.get("id")) for account in list_objects(answer.json)]
        return Page(answer.json, ids, {"max_id": last} if last else None)

    def _get(self, path: str, parameters: dict[str, Any]) -> Answer:
        return self.client.send("GET", f"/api/v1/{path}", self.credentials.password, params=parameters)

    def judge(self, answer: Answer) -> None:
        if answer.status == 429:
            raise TransientError("HTTP 429", read_reset(answer.headers.get("x-ratelimit-reset"), timedelta(minutes=15)))
        self.refuse(answer, answer.field("error"), answer.field("error"))

    def parse(self, day: date, replies: list[Reply]) -> Chunk:
        return mastodon.parse(as_documents(replies))

    def list_posts(self, document: Any) -> dict[str, str]:
        return {post["uri"]: post["id"] for post in list_objects(document) if "uri" in post and "id" in post}

    def list_reposters(self, document: Any) -> list[dict[str, Any]]:
        named = [(name_account(account), account.get("followers_count")) for account in list_objects(document)]
        return [{"author": handle.lower(), "handle": handle, "followers": followers} for handle, followers in named]

    def find_deleted(self, posts: dict[str, str]) -> set[str]:
        gone = set()
        for post, local_id in posts.items():
            try:
                self._get(f"statuses/{local_id}", {})
            except RefusedError as refusal:
                # A proxy's 404 page has no `error`, and says nothing about the post.
                if refusal.status not in (404, 410) or not refusal.code:
                    raise
                gone.add(post)
        return gone


def name_account(account: dict[str, Any]) -> str:
    """name@server. A server leaves its own name out."""
    handle, server = str(account.get("acct") or ""), re.match(r"https?://([^/]+)", str(account.get("url")))
    return f"{handle}@{server[1]}" if handle and "@" not in handle and server else handle


def _find_first_id(time: datetime) -> int:
    return int(time.timestamp() * 1000) << 16
