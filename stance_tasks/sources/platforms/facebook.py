"""Facebook's Graph API: the posts of listed pages, and their comments. It has no search."""

import hashlib
import hmac
import json
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from typing import Any

from stance_tasks.errors import StanceError
from stance_tasks.sources.formats import graph
from stance_tasks.sources.platforms import client
from stance_tasks.sources.platforms.client import Answer, RefusedError, TransientError
from stance_tasks.sources.platforms.paging import Checkpoint, Journal, Listing, Page, Reply, page_through
from stance_tasks.sources.platforms.platform import Platform, Report, as_documents, dig, list_objects
from stance_tasks.sources.records import Chunk
from stance_tasks.study.platforms import FacebookSource

VERSION = "v27.0"
_POST_FIELDS = (
    "id,message,created_time,updated_time,permalink_url,from,parent_id,shares,"
    "reactions.limit(0).summary(total_count),comments.limit(0).summary(true)"
)
_COMMENT_FIELDS = "id,message,created_time,from,parent{id},like_count,comment_count"
_TEMPORARY, _THROTTLED, _BAD_TOKEN = (1, 2), (4, 17, 32, 613, 80001), (102, 190)
# Calls made while throttled prolong it, and the limits count by the hour.
_PAUSE = timedelta(hours=1)


class Facebook(Platform):
    title, address, needs = "Facebook", "https://graph.facebook.com", "an access token"
    source: FacebookSource
    _page_size = 100

    @property
    def scope(self) -> object:
        return sorted(self.source.pages)

    def describe_reach(self) -> str:
        return "any day, but only about 600 ranked posts a year of each page; free"

    def collect(self, day: date, journal: Journal) -> Report:
        start, end = (int(edge.timestamp()) for edge in self.study.bounds(day))
        # A second more on each side, as the API does not say whether its bounds are inclusive.
        asked = {"fields": _POST_FIELDS, "since": start - 1, "until": end + 1}
        listings = []
        for page in self.source.pages:
            try:
                fetch = partial(self._fetch, f"{page}/posts", asked, None)
                listings.append(page_through(journal, Listing(page, resumable=False), fetch))
            except RefusedError as refusal:
                raise StanceError(f'Page "{page}": {refusal}') from None
        report = Report.of(listings)
        report.sampling_rate = None
        report.gaps.append("Facebook lists about 600 ranked posts a year of each page, and no Reels")
        if self.source.comments_per_post:
            report.gaps += self._collect_comments(day, journal)
        return report

    def _collect_comments(self, day: date, journal: Journal) -> list[str]:
        start, end = self.study.bounds(day)
        discussed = [
            post.id
            for chunk in self.read(day, journal.replies("posts"))
            for post in chunk.records.query("not context and comments > 0").itertuples()
            if start <= post.seen_at < end
        ]
        asked, cut, refused = {"fields": _COMMENT_FIELDS, "filter": "stream"}, 0, 0
        for post in discussed:
            listing = Listing(("comments", post), "comments", post, resumable=False)
            fetch = partial(self._fetch, f"{post}/comments", asked, self.source.comments_per_post)
            cap = (listing.key, self.source.comments_per_post)
            try:
                if journal.recall(cap) or page_through(journal, listing, fetch).state != "ended":
                    journal.remember(cap, {"reached": True})
                    cut += 1
            except RefusedError as refusal:
                if refusal.code in _BAD_TOKEN:
                    raise
                refused += 1
        gaps = {
            f"the comments of {cut} posts were cut at `comments_per_post`": cut,
            f"the comments of {refused} posts were refused": refused,
        }
        return [gap for gap, posts in gaps.items() if posts]

    def _fetch(self, edge: str, asked: dict[str, Any], cap: int | None, at: Checkpoint) -> Page | None:
        if cap and at.items >= cap:
            return None
        size = min(self._page_size, cap - at.items) if cap else self._page_size
        try:
            parameters = asked | {"limit": size} | at.position | self._sign()
            document = self.client.send("GET", f"/{VERSION}/{edge}", params=parameters).json
        except RefusedError as refusal:
            if refusal.code != 1 or size == 1:
                raise
            self._page_size = size // 2
            return self._fetch(edge, asked, cap, at)
        after = dig(document, "paging", "next") and dig(document, "paging", "cursors", "after")
        # Paging links hold the token, so they are not kept.
        items = [_without_paging(item) for item in list_objects(document, "data")]
        ids = [str(item.get("id") or (item.get("created_time"), item.get("message"))) for item in items]
        return Page({"data": items}, ids, {"after": after} if after else None)

    def _sign(self) -> dict[str, str]:
        token, secret = self.credentials.password, self.credentials.app_secret
        if not secret:
            return {"access_token": token}
        proof = hmac.new(secret.encode(), token.encode(), hashlib.sha256).hexdigest()
        self.client.secrets.add(proof)
        return {"access_token": token, "appsecret_proof": proof}

    def judge(self, answer: Answer) -> None:
        """The error's code decides: throttling comes as HTTP 400 too."""
        code, message = dig(answer.json, "error", "code"), dig(answer.json, "error", "message")
        if code in _THROTTLED or answer.status == 429:
            raise TransientError(f"error {code}", client.now() + _read_pause(answer))
        asks_for_less = code == 1 and "reduce the amount of data" in str(message)
        if (code in _TEMPORARY or dig(answer.json, "error", "is_transient")) and not asks_for_less:
            raise TransientError(f"error {code}")
        fix = f'. Renew the token in the connection "{self.source.connection}"' if code in _BAD_TOKEN else ""
        self.refuse(answer, message and f"{message.rstrip('.')} (error {code}){fix}", code, final=code is not None)

    def parse(self, day: date, replies: list[Reply]) -> Chunk:
        return graph.parse(as_documents(replies), comments_on=replies[0].post)

    def list_posts(self, document: Any) -> dict[str, str]:
        return {post["id"]: post["id"] for post in list_objects(document, "data") if "id" in post}


def _without_paging(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_paging(part) for name, part in value.items() if name != "paging"}
    return [_without_paging(part) for part in value] if isinstance(value, list) else value


def _read_pause(answer: Answer) -> timedelta:
    with suppress(ValueError, TypeError, AttributeError, KeyError):
        usage = json.loads(answer.headers["x-business-use-case-usage"])
        minutes = max(it["estimated_time_to_regain_access"] for of_business in usage.values() for it in of_business)
        return timedelta(minutes=min(minutes, 24 * 60)) or _PAUSE
    return _PAUSE
