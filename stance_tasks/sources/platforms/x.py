"""X's API v2: recent or full-archive search, within a daily budget."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, partial
from typing import Any

from stance_tasks.errors import StanceError
from stance_tasks.sources.formats import x_v2
from stance_tasks.sources.platforms import client
from stance_tasks.sources.platforms.client import Answer, RefusedError, TransientError, read_reset
from stance_tasks.sources.platforms.paging import Checkpoint, Journal, Listing, Page, Reply, page_through
from stance_tasks.sources.platforms.platform import Platform, Report, as_documents, dig, list_objects
from stance_tasks.sources.platforms.sampling import slice_by_volume
from stance_tasks.sources.platforms.x_compliance import run_compliance_job
from stance_tasks.sources.records import Chunk
from stance_tasks.study.platforms import XSource

# US dollars. A post comes with at most one account.
POST_PRICE, ACCOUNT_PRICE, COUNT_PRICE = 0.005, 0.010, 0.010
_FIRST_DAY = date(2006, 3, 21)
_RECENT = timedelta(days=7, minutes=-10)
_INDEX_DELAY = timedelta(seconds=30)
_QUERY_LENGTH = {"recent": 512, "all": 1024}
_SMALLEST_PAGE, _LARGEST_PAGE = 10, {"recent": 100, "all": 500}
# A post may bring along the post it quotes and the one it answers, and both may be billed.
_BILLED_PER_POST = 3
_MAX_SLICES, _MAX_COUNT_PAGES = 96, 25
_REPOST_SHARE = 1 / 5
_LANGUAGES = {"zh": ("zh-CN", "zh-TW"), "he": ("iw",), "id": ("in",)}
_ACCOUNT_FIELDS = {"user.fields": "username,verified,verified_type,public_metrics"}
_FIELDS = {
    "tweet": {
        "tweet.fields": "created_at,author_id,referenced_tweets,note_tweet,lang,public_metrics",
        "expansions": "author_id,referenced_tweets.id,referenced_tweets.id.author_id",
    },
    "post": {"post.fields": "created_at,note_post,lang,public_metrics", "expansions": "author_id,referenced_posts"},
}


class X(Platform):
    title, address, needs = "X", "https://api.x.com", "an app's bearer token"
    source: XSource

    @cached_property
    def scope(self) -> str:
        """The query. Search returns no reposts, and saying so keeps the counts in step with it."""
        if self.source.query:
            return f"({self.source.query}) -is:retweet"
        terms, accounts = self.list_terms()
        words = [term if re.fullmatch(r"[#@$]\w+", term) else '"' + re.sub(r'["\\]', " ", term) + '"' for term in terms]
        authors = [f"from:{name}" for name in accounts if re.fullmatch(r"[a-z0-9_]{1,15}", name)]
        languages = [f"lang:{tag}" for it in self.study.languages for tag in _LANGUAGES.get(it, (it,))]
        query = f"({' OR '.join(words + authors)}) ({' OR '.join(languages)}) -is:retweet"
        if len(query) > _QUERY_LENGTH[self.source.search]:
            raise StanceError(
                f"The study's keywords and seeds make a query of {len(query)} characters, and X takes"
                f' {_QUERY_LENGTH[self.source.search]}. Give the source "{self.source.label}" a shorter `query`.'
            )
        return query

    def describe_reach(self) -> str:
        reach = "the last 7 days" if self.source.search == "recent" else "every day since 2006"
        return f"{reach}; at most {self.source.daily_budget:,} posts and ${self.estimate_cost():,.2f} a day"

    def find_obstacle(self, day: date) -> str | None:
        start, end = self.study.bounds(day)
        if end > client.now():
            return "X is bought when the day is over, so that a sample can span it"
        if day <= _FIRST_DAY:
            return "X's archive begins in March 2006"
        if self.source.search == "recent" and start < client.now() - _RECENT:
            return 'recent search reaches back 7 days; `search = "all"` reaches further'
        return None

    def can_start_again(self, spent: int) -> bool:
        return 2 * spent <= self.source.daily_budget

    def estimate_cost(self, spent: int = 0) -> float:
        return max(self.source.daily_budget - spent, 0) * (POST_PRICE + ACCOUNT_PRICE) + COUNT_PRICE

    def collect(self, day: date, journal: Journal) -> Report:
        self.client.wait_until(self.study.bounds(day)[1] + _INDEX_DELAY)
        plan = journal.recall("plan") or self._plan(day, journal)
        budget, matching = self.source.daily_budget, plan["matching"]
        fits = matching <= budget - plan["spent"]
        limit = budget if fits or not self.source.reposted_posts else budget - int(budget * _REPOST_SHARE)
        quota = math.inf if fits else (limit - plan["spent"]) // len(plan["slices"])
        listings = [
            page_through(journal, Listing(window), partial(self._search, window, quota, limit, journal))
            for window in plan["slices"]
        ]
        report = Report.of(listings)
        if any(listing.state == "open" for listing in listings):
            got = sum(listing.items for listing in listings)
            report.sampling_rate = got / max(matching, got, 1)
            report.gaps.append(f"a sample of {got:,} of {matching:,} posts, as `daily_budget` allows")
        try:
            self._collect_reposters(day, journal)
        except RefusedError as refusal:
            report.remarks.append(f"repost counts stand in for reposters ({refusal})")
        return report

    def _plan(self, day: date, journal: Journal) -> dict[str, Any]:
        """Count the day's posts, and slice it unless they are sure to fit the budget."""
        start, end = (int(edge.timestamp()) for edge in self.study.bounds(day))
        counts: dict[tuple[int, int], int] = {}
        tokens = [None]
        while len(tokens) == len(set(tokens)) <= _MAX_COUNT_PAGES:
            asked = {"granularity": "minute", "next_token": tokens[-1]}
            document = self._get(f"/2/tweets/counts/{self.source.search}", self._select([start, end]) | asked)
            for bucket in list_objects(document, "data"):
                first, last = (int(datetime.fromisoformat(bucket[edge]).timestamp()) for edge in ("start", "end"))
                counts[first, last] = bucket.get("tweet_count", bucket.get("post_count", 0))
            tokens.append(dig(document, "meta", "next_token"))
        matching, room = sum(counts.values()), self.source.daily_budget - journal.spent
        slices = min(min(matching, room // 2) // _SMALLEST_PAGE, _MAX_SLICES)
        buckets = [(*span, posts) for span, posts in counts.items()]
        windows = slice_by_volume(start, end, buckets, slices if matching * _BILLED_PER_POST > room else 1)
        journal.remember("plan", {"matching": matching, "spent": journal.spent, "slices": windows})
        return journal.recall("plan")

    def _search(self, window: list[int], quota: float, limit: int, journal: Journal, at: Checkpoint) -> Page | None:
        affordable = (self.source.daily_budget - journal.spent) // _BILLED_PER_POST
        wanted = quota - at.items if at.items else max(quota, _SMALLEST_PAGE)
        size = min(wanted, affordable, _LARGEST_PAGE[self.source.search])
        if size < _SMALLEST_PAGE or journal.spent >= limit:
            return None
        if self.source.search == "all":
            client.sleep(1)  # The full archive takes one search a second.
        asked = _FIELDS[self.source.vocabulary] | _ACCOUNT_FIELDS | {"max_results": size, "sort_order": "recency"}
        document = self._get(f"/2/tweets/search/{self.source.search}", self._select(window) | asked | at.position)
        token = dig(document, "meta", "next_token")
        ids = [str(post.get("id")) for post in list_objects(document, "data")]
        return Page(document, ids, {"next_token": token} if token else None, len(self.list_posts(document)))

    def _collect_reposters(self, day: date, journal: Journal) -> None:
        """Each of the most reposted posts gets an equal part of the reposts' share of the budget."""
        posts = self.list_most_reposted(day, journal)
        each = max(int(self.source.daily_budget * _REPOST_SHARE) // max(len(posts), 1), 1)
        for post, time, _ in posts:
            listing = Listing(("reposters", post), "reposters", post, time)
            page_through(journal, listing, partial(self._fetch_reposters, post, each, journal))

    def _fetch_reposters(self, post: str, quota: int, journal: Journal, at: Checkpoint) -> Page | None:
        size = min(quota - at.items, self.source.daily_budget - journal.spent, 100)
        if size < 1:
            return None
        document = self._get(f"/2/tweets/{post}/retweeted_by", _ACCOUNT_FIELDS | {"max_results": size} | at.position)
        token = dig(document, "meta", "next_token")
        ids = [str(account.get("id")) for account in list_objects(document, "data")]
        return Page(document, ids, {"pagination_token": token} if token else None, len(ids))

    def _select(self, window: list[int]) -> dict[str, Any]:
        start, end = (f"{datetime.fromtimestamp(edge, UTC):%Y-%m-%dT%H:%M:%SZ}" for edge in window)
        return {"query": self.scope, "start_time": start, "end_time": end}

    def _get(self, path: str, parameters: dict[str, Any]) -> Any:
        given = {name: value for name, value in parameters.items() if value is not None}
        return self.client.send("GET", path, self.credentials.password, params=given).json

    def judge(self, answer: Answer) -> None:
        problem = str(answer.field("type")).rpartition("/")[2]
        if answer.status == 429 and problem != "usage-capped":
            raise TransientError(
                "HTTP 429", read_reset(answer.headers.get("x-rate-limit-reset"), timedelta(minutes=15))
            )
        messages = [error.get("message") for error in list_objects(answer.json, "errors")]
        self.refuse(answer, " ".join(filter(None, messages)) or answer.field("detail") or answer.field("title"))

    def parse(self, day: date, replies: list[Reply]) -> Chunk:
        return x_v2.parse(as_documents(replies))

    def list_posts(self, document: Any) -> dict[str, str]:
        includes = dig(document, "includes")
        posts = list_objects(document, "data") + list_objects(includes, "tweets") + list_objects(includes, "posts")
        return {str(post.get("id")): str(post.get("id")) for post in posts}

    def list_reposters(self, document: Any) -> list[dict[str, Any]]:
        return [
            {
                "author": account.get("id"),
                "handle": account.get("username"),
                "followers": dig(account, "public_metrics", "followers_count"),
                "verified": account.get("verified"),
            }
            for account in list_objects(document, "data")
        ]

    def find_deleted(self, posts: dict[str, str]) -> set[str]:
        return run_compliance_job(self.client, self.credentials.password, "tweets", list(posts))

    def find_deleted_accounts(self, accounts: Sequence[str]) -> set[str]:
        return run_compliance_job(self.client, self.credentials.password, "users", accounts)
