"""Asks the platforms which of a study's posts and accounts are no longer public."""

import json
from contextlib import closing
from datetime import timedelta

from stance_tasks.pipeline.collecting.journal import StoredJournal
from stance_tasks.sources.platforms import PLATFORMS
from stance_tasks.sources.platforms.credentials import FindCredentials, from_environment
from stance_tasks.store import replies
from stance_tasks.store.database import Database
from stance_tasks.store.replies import SourceDay
from stance_tasks.store.tombstones import Condemned
from stance_tasks.study import Study
from stance_tasks.study.platforms import BlueskySource, MastodonSource, PlatformSource, XSource


def list_recheckable(study: Study) -> list[PlatformSource]:
    """On Facebook a missing post proves nothing."""
    return [source for source in study.sources if isinstance(source, XSource | BlueskySource | MastodonSource)]


def find_withdrawn(
    db: Database, study: Study, source: PlatformSource, find_credentials: FindCredentials = from_environment
) -> Condemned:
    """Among what this source has collected. It sleeps through rate limits, so it may take hours."""
    accounts = db.rows(
        "SELECT DISTINCT author FROM work.records JOIN work.batches USING (batch)"
        " WHERE study = %s AND source = %s AND author IS NOT NULL",
        [study.name, source.label],
    )
    with closing(PLATFORMS[source.kind](study, source, find_credentials)) as platform:
        posts: dict[str, str] = {}
        for day in replies.list_passes(db, study.name, source.label):
            for some in StoredJournal(db, SourceDay(study.name, source.label, day), source.kind).replies("posts"):
                for reply in some:
                    posts |= platform.list_posts(json.loads(reply.body))
        if not posts:
            return Condemned(source.kind)
        platform.client.patience = timedelta.max
        deleted = platform.find_deleted(posts)
        return Condemned(source.kind, deleted, platform.find_deleted_accounts([row.author for row in accounts]))
