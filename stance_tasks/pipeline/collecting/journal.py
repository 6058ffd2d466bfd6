"""The collectors' journal, in Postgres."""

import json
from collections.abc import Iterator
from typing import Any

from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.sources.platforms.paging import Kind, Listing, Page, Reply
from stance_tasks.sources.platforms.scrubbing import list_identifiers, scrub
from stance_tasks.store import replies, tombstones
from stance_tasks.store.database import Database
from stance_tasks.store.replies import SourceDay


class StoredJournal:
    def __init__(self, db: Database, key: SourceDay, platform: str, spent: int = 0, refresh: bool = False) -> None:
        self.db, self.key, self.platform = db, key, platform
        self.spent, self.refresh = spent, refresh

    def recall(self, key: object) -> Any:
        return replies.load_checkpoint(self.db, self.key, fingerprint(key))

    def remember(self, key: object, value: object) -> None:
        replies.save_checkpoint(self.db, self.key, fingerprint(key), value)

    def keep(self, listing: Listing, page: Page, checkpoint: object) -> None:
        """What is forgotten is taken out first."""
        with self.db.lock(tombstones.LOCK, shared=True), self.db.transaction():
            named = {*list_identifiers(page.document), listing.post or ""}
            buried = tombstones.select_buried(self.db, self.platform, filter(str.isprintable, named))
            if page.ids and listing.post not in buried:
                body = write_json(scrub(page.document, buried) if buried else page.document)
                replies.keep_reply(
                    self.db, self.key, self.platform, listing.kind, listing.post, listing.post_time, body
                )
            replies.spend(self.db, self.key, page.cost)
            self.remember(listing.key, checkpoint)
        self.spent += page.cost

    def replies(self, kind: Kind | None = None) -> Iterator[list[Reply]]:
        return ([Reply(*row) for row in rows] for rows in replies.read_replies(self.db, self.key, kind))


def write_json(document: Any) -> str:
    """In ASCII, because Postgres refuses NUL and lone surrogates."""
    return json.dumps(document, separators=(",", ":"))
