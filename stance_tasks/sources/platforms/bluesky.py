"""Bluesky's post search, one term at a time."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from stance_tasks.errors import StanceError
from stance_tasks.sources.formats import bluesky
from stance_tasks.sources.platforms.client import Answer, RefusedError, TransientError, read_reset
from stance_tasks.sources.platforms.credentials import name_variable
from stance_tasks.sources.platforms.paging import Checkpoint, Journal, Listing, Page, Reply, page_through
from stance_tasks.sources.platforms.platform import Platform, Report, as_documents, dig, list_objects, read_time
from stance_tasks.sources.records import Chunk
from stance_tasks.study.platforms import BlueskySource

_PAGE_SIZE, _LOOKUP_SIZE, _MAX_REPOSTERS = 100, 25, 1000


class Bluesky(Platform):
    title, address, needs = "Bluesky", "https://bsky.social", "an app password"
    looks_up_missing = True
    source: BlueskySource
    _session: Any = None

    @property
    def scope(self) -> list[str]:
        return ['"' + term.replace('"', " ") + '"' if " " in term else term for term in self.list_terms()[0]]

    def describe_reach(self) -> str:
        return "any day that its search has indexed; free"

    def collect(self, day: date, journal: Journal) -> Report:
        report = Report.of([page_through(journal, Listing(it), partial(self._search, it, day)) for it in self.scope])
        for post, time, _ in self.list_most_reposted(day, journal):
            # The post may have been deleted meanwhile. Its count stands in.
            with suppress(RefusedError):
                listing = Listing(("reposters", post), "reposters", post, time)
                page_through(journal, listing, partial(self._fetch_reposters, post))
        return report

    def _search(self, term: str, day: date, at: Checkpoint) -> Page:
        """A cursor may not reach every hit. Where it ends, the search starts again from the oldest post it gave."""
        start, end = map(_write_time, self.study.bounds(day))
        until = at.position.get("until", end)
        asked = {"q": term, "sort": "latest", "since": start, "until": until, "limit": _PAGE_SIZE}
        cursor = {"cursor": at.position["cursor"]} if "cursor" in at.position else {}
        document = self._query("app.bsky.feed.searchPosts", asked | cursor)
        posts = list_objects(document, "posts")
        # `until` is exclusive, and other posts may share the oldest one's millisecond.
        times = [_write_time(it + timedelta(milliseconds=1)) for it in map(_find_sort_time, posts) if it]
        reached = min([at.position.get("reached", until), *(it for it in times if it > start)])
        if cursor := dig(document, "cursor"):
            following = {"until": until, "cursor": cursor, "reached": reached}
        else:
            following = {"until": reached} if reached < until else {}
        return Page(document, list(self.list_posts(document)), following or None)

    def _fetch_reposters(self, post: str, at: Checkpoint) -> Page | None:
        if at.items >= _MAX_REPOSTERS:
            return None
        document = self._query("app.bsky.feed.getRepostedBy", {"uri": post, "limit": _PAGE_SIZE} | at.position)
        cursor = dig(document, "cursor")
        return Page(document, [it["author"] for it in self.list_reposters(document)], cursor and {"cursor": cursor})

    def _query(self, method: str, parameters: dict[str, Any]) -> Any:
        self._session = self._session or self._log_in()
        try:
            return self.client.send("GET", f"/xrpc/{method}", self._session["accessJwt"], params=parameters).json
        except RefusedError as refusal:
            if refusal.code != "ExpiredToken":
                raise
        self._session = self._open_session("refreshSession", bearer=self._session["refreshJwt"])
        return self.client.send("GET", f"/xrpc/{method}", self._session["accessJwt"], params=parameters).json

    def _log_in(self) -> Any:
        if not self.credentials.login:
            raise StanceError(
                f'Bluesky needs the handle as the login of the connection "{self.source.connection}",'
                f" or in {name_variable(self.source.connection, 'login')}."
            )
        account = {"identifier": self.credentials.login.removeprefix("@"), "password": self.credentials.password}
        return self._open_session("createSession", json=account)

    def _open_session(self, method: str, **request: Any) -> Any:
        session = self.client.send("POST", f"/xrpc/com.atproto.server.{method}", **request).json
        self.client.secrets |= {session["accessJwt"], session["refreshJwt"]}
        return session

    def judge(self, answer: Answer) -> None:
        if answer.status == 429:
            raise TransientError("HTTP 429", read_reset(answer.headers.get("ratelimit-reset"), timedelta(minutes=5)))
        self.refuse(answer, answer.field("message") or answer.field("error"), answer.field("error"))

    def parse(self, day: date, replies: list[Reply]) -> Chunk:
        return bluesky.parse(as_documents(replies))

    def list_posts(self, document: Any) -> dict[str, str]:
        return {post["uri"]: post["uri"] for post in list_objects(document, "posts") if "uri" in post}

    def list_reposters(self, document: Any) -> list[dict[str, Any]]:
        return [
            {
                "author": account.get("did"),
                "handle": account.get("handle"),
                "verified": dig(account, "verification", "verifiedStatus") == "valid",
            }
            for account in list_objects(document, "repostedBy")
        ]

    def find_deleted(self, posts: dict[str, str]) -> set[str]:
        uris, gone = list(posts), set(posts)
        for start in range(0, len(uris), _LOOKUP_SIZE):
            document = self._query("app.bsky.feed.getPosts", {"uris": uris[start : start + _LOOKUP_SIZE]})
            if not isinstance(dig(document, "posts"), list):
                raise StanceError("Bluesky's answer to a look-up lists no `posts`, so nothing counts as deleted.")
            gone -= self.list_posts(document).keys()
        return gone


def _find_sort_time(post: dict[str, Any]) -> datetime | None:
    """Search files a post under the earlier of the time that it claims and the time that it was indexed."""
    times = map(read_time, (dig(post, "record", "createdAt"), post.get("indexedAt")))
    return min(filter(None, times), default=None)


def _write_time(time: datetime) -> str:
    """In one fixed form, so that times compare as text."""
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
