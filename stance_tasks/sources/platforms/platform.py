"""What the collectors share. Each adds its requests, its errors and its reach."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.platforms.client import Answer, Client, RefusedError, TransientError
from stance_tasks.sources.platforms.credentials import Credentials, FindCredentials, name_variable
from stance_tasks.sources.platforms.paging import Checkpoint, Journal, Reply
from stance_tasks.sources.records import Chunk, make_chunk
from stance_tasks.study import Study

_PLATFORM_PREFIXES = ("x", "facebook", "bluesky", "mastodon")


@dataclass
class Report:
    """What a pass achieved. Any of the `gaps` makes the day partial; `remarks` do not."""

    gaps: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    sampling_rate: float | None = None
    whole_day: bool = True

    @classmethod
    def of(cls, listings: Iterable[Checkpoint]) -> "Report":
        if any(listing.state == "stuck" for listing in listings):
            return cls(["the platform's pages went in circles, so posts may be missing"], whole_day=False)
        return cls(sampling_rate=1.0)

    def describe(self) -> dict[str, Any]:
        """In the terms of `coverage`."""
        return {
            "state": "partial" if self.gaps else "complete",
            "note": "; ".join(self.gaps + self.remarks) or None,
            "sampling_rate": self.sampling_rate,
            "whole_day": self.whole_day,
        }


class Platform(ABC):
    title: ClassVar[str]
    address: ClassVar[str] = ""
    # What the user must put in the connection.
    needs: ClassVar[str]
    # Whether a post that a later pass does not find is looked up, to see if it was deleted.
    looks_up_missing: ClassVar[bool] = False

    def __init__(self, study: Study, source: Any, find_credentials: FindCredentials) -> None:
        self.study, self.source, self._find_credentials = study, source, find_credentials

    @property
    @abstractmethod
    def scope(self) -> object:
        """What is asked for. When it changes, a day is collected anew."""

    @abstractmethod
    def collect(self, day: date, journal: Journal) -> Report:
        """Fetch what the journal does not hold yet."""

    @abstractmethod
    def judge(self, answer: Answer) -> None:
        """Raise for an answer that is no success."""

    @abstractmethod
    def parse(self, day: date, replies: list[Reply]) -> Chunk:
        """The records of pages of posts, or of one post's comments."""

    @abstractmethod
    def list_posts(self, document: Any) -> dict[str, str]:
        """The ids of a page's posts, each with the id that the platform looks it up by."""

    def describe_reach(self) -> str:
        return "free"

    def find_obstacle(self, day: date) -> str | None:
        """Why this day cannot be collected now."""
        return None

    def can_start_again(self, spent: int) -> bool:
        return True

    def estimate_cost(self, spent: int = 0) -> float:
        """The most that a day can still cost, in US dollars."""
        return 0.0

    def list_reposters(self, document: Any) -> list[dict[str, Any]]:
        """The `author` and `handle`, and perhaps `followers` and `verified`, of each account on a page."""
        return []

    def find_deleted(self, posts: dict[str, str]) -> set[str]:
        """Those of the posts, as `list_posts` gives them, that are no longer public."""
        return set()

    def find_deleted_accounts(self, accounts: Sequence[str]) -> set[str]:
        return set()

    @cached_property
    def credentials(self) -> Credentials:
        """Looked up at the first request: a run that has nothing to fetch needs none."""
        connection = self.source.connection
        found = self._find_credentials(connection) if connection else Credentials()
        if found is None or (connection and not found.password):
            raise StanceError(
                f'{self.title} needs {self.needs}. Put it in the Airflow connection "{connection}",'
                f" or set {name_variable(connection, 'password')}."
            )
        return found

    @cached_property
    def client(self) -> Client:
        client = Client(self.title, self.find_address(), self.judge)
        client.secrets |= {self.credentials.password, self.credentials.login, self.credentials.app_secret}
        return client

    def find_address(self) -> str:
        return self.credentials.host or self.address

    def close(self) -> None:
        if "client" in vars(self):
            self.client.close()

    def refuse(self, answer: Answer, cause: object, code: object = None, final: bool = False) -> None:
        """The usual ending of `judge`: a server's fault is tried again, and the caller's is final."""
        if answer.status >= 500 and not final:
            raise TransientError(f"HTTP {answer.status}")
        if answer.status >= 300 or final:
            said = f": {self.client.redact(str(cause))}" if cause else ""
            check = answer.status in (401, 403) and self.source.connection
            fix = f' Check the connection "{self.source.connection}".' if check else ""
            message = f"{self.title} refused a request (HTTP {answer.status}){said}.{fix}"
            raise RefusedError(message, answer.status, code)

    def list_terms(self) -> tuple[list[str], list[str]]:
        """The words, phrases and hashtags that put a post on a topic here, and the seed accounts."""
        terms, accounts = list[str](), list[str]()
        for topic in self.study.topics.values():
            terms += topic.keywords
            for seed in topic.favor + topic.against:
                prefix, _, rest = seed.partition(":")
                if prefix.lower() in _PLATFORM_PREFIXES and rest.startswith("@"):
                    accounts += [rest[1:]] if prefix.lower() == self.source.kind else []
                elif seed.startswith("@"):
                    accounts.append(seed[1:])
                else:
                    terms.append(seed)
        return sorted({term.lower() for term in terms}), sorted({account.lower() for account in accounts})

    def read(self, day: date, replies: Iterable[list[Reply]]) -> Iterator[Chunk]:
        """The records of kept replies, which come newest first. A post's latest version is the one that counts."""
        seen = set[str]()
        for some in replies:
            for (kind, _), group in groupby(some, lambda it: (it.kind, it.kind == "comments" and it.post)):
                of_kind = list(group)[::-1]
                chunk = self._read_reposts(of_kind) if kind == "reposters" else self.parse(day, of_kind)
                records = chunk.records.sort_values("line", kind="stable", ignore_index=True)
                ids = records.loc[~records["context"], "id"]
                again = ids.duplicated(keep="last") | pd.Series([it in seen for it in ids], ids.index, bool)
                seen.update(ids)
                chunk.records = records.drop(ids.index[again])
                chunk.skipped += Counter({"fetched again": int(again.sum())})
                yield chunk

    def _read_reposts(self, replies: list[Reply]) -> Chunk:
        """No platform says when these reposts were made, so they take their post's time."""
        rows = [
            account
            | {"line": reply.number, "id": f"{reply.post}/{account['author']}", "repost_of": reply.post}
            | dict.fromkeys(("time", "seen_at"), reply.post_time)
            for reply in replies
            for account in self.list_reposters(json.loads(reply.body))
            if account["author"]
        ]
        return make_chunk(pd.DataFrame(rows).assign(platform=self.source.kind, context=False), len(rows), [], Counter())

    def list_most_reposted(self, day: date, journal: Journal) -> list[tuple[str, datetime, int]]:
        """The id, time and repost count of the posts whose reposters are to be fetched."""
        if journal.refresh or not self.source.reposted_posts:
            return []
        rows = [
            (post, time.to_pydatetime(), int(shares))
            for chunk in self.read(day, journal.replies("posts"))
            for post, time, shares in chunk.records.query("not context")[["id", "seen_at", "shares"]]
            .dropna()
            .nlargest(self.source.reposted_posts, "shares", keep="all")
            .query("shares > 0")
            .itertuples(index=False)
        ]
        return sorted(rows, key=lambda row: (-row[2], row[0]))[: self.source.reposted_posts]


def as_documents(replies: list[Reply]) -> list[tuple[int, bytes]]:
    """As the archive readers take them, with a reply's number for its line."""
    return [(reply.number, reply.body.encode()) for reply in replies]


def list_objects(document: Any, name: str | None = None) -> list[dict[str, Any]]:
    """The objects of a reply's list, whatever else it may hold."""
    items = document if name is None else document.get(name) if isinstance(document, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def read_time(text: object) -> datetime | None:
    try:
        time = datetime.fromisoformat(str(text))
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def dig(document: Any, *path: str) -> Any:
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    return document
