"""Decides which days a collector passes over, and stores what it brings."""

import json
from collections.abc import Sequence
from contextlib import closing
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.journal import StoredJournal
from stance_tasks.pipeline.collecting.storing import store_batch
from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.sources.files import READER_VERSION
from stance_tasks.sources.platforms import PLATFORMS, client
from stance_tasks.sources.platforms.credentials import FindCredentials, from_environment
from stance_tasks.sources.platforms.platform import Report
from stance_tasks.store import batches, replies, tombstones
from stance_tasks.store.database import Database
from stance_tasks.store.replies import SourceDay
from stance_tasks.study import Study
from stance_tasks.study.platforms import PlatformSource

# How soon a day that is not over is collected again.
_TODAY_AGAIN = timedelta(minutes=15)
_LOOKUPS_PER_CHECKPOINT = 25


def collect_platform(
    db: Database, study: Study, source: PlatformSource, days: Sequence[date], find_credentials: FindCredentials
) -> None:
    passes = Passes(db, study, source, find_credentials)
    with closing(passes.platform):
        try:
            for day in passes.choose_days(days):
                passes.update(day)
        except client.RateLimited as limited:
            replies.save_pause(db, study.name, source.label, limited.until)
            raise


class Passes:
    """A source's passes over its days. Hold the source's lock to `update` them."""

    def __init__(
        self, db: Database, study: Study, source: PlatformSource, find_credentials: FindCredentials = from_environment
    ) -> None:
        self.db, self.study, self.source = db, study, source
        self.platform = PLATFORMS[source.kind](study, source, find_credentials)
        self.last = replies.list_passes(db, study.name, source.label)
        self._batches = batches.list_batches(db, study.name, source.label)
        self._effort = fingerprint(source.model_dump(include={"daily_budget", "reposted_posts", "comments_per_post"}))

    def choose_days(self, days: Sequence[date]) -> list[date]:
        """The days asked for, the oldest first, then the recent ones that were collected before."""
        recent = {day for day in self.last if self._is_recent(day) and day <= (self.study.end or date.max)}
        sealed = batches.list_sealed(self.db, self.study.name)
        return [
            day for day in [*sorted(days), *sorted(recent - {*days})] if day not in sealed and day >= self.study.start
        ]

    def will_fetch(self, day: date) -> bool:
        return (self._needs_new_pass(day) or self._can_go_on(day)) and not self.platform.find_obstacle(day)

    def update(self, day: date) -> None:
        if self.will_fetch(day):
            self._fetch(day)
            return
        self._store(day)
        last, obstacle = self.last.get(day), self.platform.find_obstacle(day)
        if last is None:
            self._report(day, "not collected", obstacle)
        elif last.scope != self._scope(day):
            cause = obstacle or "over half of its `daily_budget` is spent"
            self._report(day, "partial", f"collected for another query or time zone, and not again: {cause}")
        elif last.report:
            self._report(day, **last.report)
        else:
            state = "partial" if replies.find_last_reply(self.db, self._key(day)) else "not collected"
            self._report(day, state, f"collecting was interrupted, and {obstacle}")

    def _key(self, day: date) -> SourceDay:
        return SourceDay(self.study.name, self.source.label, day)

    def _scope(self, day: date) -> str:
        return fingerprint(self.source.kind, self.platform.scope, self.study.bounds(day))

    def _is_recent(self, day: date) -> bool:
        """Counted from the morning after, when a day is first collected."""
        return (self._today() - day).days <= self.source.recollect_days + 1

    def _today(self) -> date:
        return client.now().astimezone(ZoneInfo(self.study.timezone)).date()

    def _needs_new_pass(self, day: date) -> bool:
        last, end = self.last.get(day), self.study.bounds(day)[1]
        if last is None:
            return True
        if not self.platform.can_start_again(last.spent):
            return False
        if last.scope != self._scope(day) or last.started_at < end <= client.now():
            return True
        if self._can_go_on(day):
            return False
        if client.now() < end:
            return client.now() - last.started_at > _TODAY_AGAIN
        return self._is_recent(day) and last.started_at < self.study.bounds(self._today())[0]

    def _can_go_on(self, day: date) -> bool:
        """The last pass was interrupted, or a limit that stopped it may have been raised."""
        return self.last[day].scope == self._scope(day) and self.last[day].finished_with != self._effort

    def _fetch(self, day: date) -> None:
        key, current, end = self._key(day), self.last.get(day), self.study.bounds(day)[1]
        if until := replies.find_pause(self.db, self.study.name, self.source.label):
            self.platform.client.wait_until(until)
        if current is None or self._needs_new_pass(day):
            refresh = bool(current and current.scope == self._scope(day) and current.started_at >= end)
            current = replies.start_pass(self.db, key, self._scope(day), client.now(), refresh)
        journal = StoredJournal(self.db, key, self.source.kind, current.spent, current.refresh)
        try:
            report = self.platform.collect(day, journal)
            if self.platform.looks_up_missing and current.after_reply:
                self._look_up_missing(journal, current.after_reply)
        except client.RateLimited:
            raise
        except StanceError as error:
            self._store(day)
            if not current.refresh and replies.find_last_reply(self.db, key):
                self._report(day, "partial", f"collecting was interrupted: {error}")
            raise
        if current.started_at < end:
            report = Report(["the day was not over", *report.gaps], report.remarks, whole_day=False)
        self._store(day)
        # A refresh only adds to what the day has, so its gaps are none of the day's.
        outcome = current.report if current.refresh and report.gaps else report.describe()
        with self.db.transaction():
            self._report(day, **outcome)
            replies.finish_pass(self.db, key, self._effort, outcome)

    def _look_up_missing(self, journal: StoredJournal, after_reply: int) -> None:
        """A post that an earlier pass found and this one did not may have been deleted."""
        earlier, found = dict[str, str](), dict[str, str]()
        for some in journal.replies("posts"):
            for reply in some:
                (found if reply.number > after_reply else earlier).update(
                    self.platform.list_posts(json.loads(reply.body))
                )
        missing = sorted(earlier.keys() - found.keys())
        for start in range(0, len(missing), _LOOKUPS_PER_CHECKPOINT):
            posts = {post: earlier[post] for post in missing[start : start + _LOOKUPS_PER_CHECKPOINT]}
            if not journal.recall(posts):
                tombstones.take_notices(self.db, [(self.source.kind, it) for it in self.platform.find_deleted(posts)])
                journal.remember(posts, {"looked_up": True})

    def _store(self, day: date) -> None:
        """The day's kept replies are one batch, which is read again like a file when they or the readers change."""
        study, key = self.study, self._key(day)
        last_reply = replies.find_last_reply(self.db, key)
        digest, settings = str(last_reply), fingerprint(READER_VERSION, study.start, study.end)
        batch = batches.Batch(study.name, self.source.label, f"{self.source.label} on {day}", digest, digest, settings)
        old = self._batches.get(batch.origin)
        if last_reply and not (old and (old.digest, old.settings) == (digest, settings)):
            chunks = self.platform.read(day, StoredJournal(self.db, key, self.source.kind).replies())
            store_batch(self.db, study, batch, chunks, old)

    def _report(self, day: date, state: str, note: str | None, **more: Any) -> None:
        batches.report_collection(
            self.db, self.study.name, day, self.source.label, state, note, **more, selected_reposts=True
        )
