"""Hashes of the posts and accounts that must not come back."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from stance_tasks.store.database import Database

# Whatever stores records shares this lock, and erasing holds it alone. It comes after a source's and before a day's.
LOCK = "erasing"


@dataclass
class Condemned:
    """What is to go on one platform. Handles are in lower case."""

    platform: str
    posts: set[str] = field(default_factory=set)
    accounts: set[str] = field(default_factory=set)
    handles: set[str] = field(default_factory=set)

    @property
    def by_kind(self) -> dict[str, set[str]]:
        return {"post": self.posts, "account": self.accounts, "handle": self.handles}


def bury(db: Database, condemned: Condemned) -> None:
    for kind, identifiers in condemned.by_kind.items():
        db.execute(
            "INSERT INTO work.tombstones SELECT work.tombstone(it), %s, %s FROM unnest(%s::text[]) AS it"
            " ON CONFLICT DO NOTHING",
            [kind, condemned.platform, list(identifiers)],
        )


def take_notices(db: Database, notices: Collection[tuple[str, str]]) -> None:
    """Bury the deleted posts, given as (platform, id), and file the new ones for erasing."""
    if not notices:
        return
    db.execute(
        """
        WITH notices AS (
            SELECT DISTINCT platform, post, work.tombstone(post) AS hash FROM unnest(%s, %s) AS it (platform, post)
        ), new AS (
            -- In a fixed order, so that two imports cannot deadlock.
            INSERT INTO work.tombstones SELECT hash, 'post', platform FROM notices ORDER BY 1, 3
            ON CONFLICT DO NOTHING RETURNING hash, platform
        )
        INSERT INTO work.notices SELECT platform, post FROM notices JOIN new USING (hash, platform)
        """,
        [list(column) for column in zip(*notices, strict=True)],
    )


def list_notices(db: Database) -> list[Condemned]:
    rows = db.rows("SELECT platform, array_agg(post) AS posts FROM work.notices GROUP BY 1")
    return [Condemned(row.platform, set(row.posts)) for row in rows]


def select_buried(db: Database, platform: str, identifiers: Iterable[str]) -> set[str]:
    rows = db.rows(
        "SELECT it FROM unnest(%s::text[]) AS it JOIN work.tombstones ON hash = work.tombstone(it) AND platform = %s",
        [list(identifiers), platform],
    )
    return {row.it for row in rows}


def find_buried(db: Database, batch: int) -> list[Condemned]:
    """The forgotten posts and accounts that a batch holds or links to.

    Posts with a filed notice are left for its erasing, which needs them to find their days.
    """
    if not db.value("SELECT EXISTS (SELECT FROM work.tombstones)"):
        return []
    rows = db.rows(
        """
        SELECT DISTINCT platform, kind, identifier
        FROM (
            SELECT platform, kind, identifier FROM work.records, LATERAL (VALUES
                ('post', id), ('post', repost_of), ('post', quote_of), ('post', reply_to),
                ('account', author), ('handle', lower(handle)),
                ('account', nullif(split_part(quote_of, '/', 3), '')),
                ('account', nullif(split_part(reply_to, '/', 3), ''))
            ) AS named (kind, identifier)
            WHERE batch = %s AND identifier IS NOT NULL
        ) AS named JOIN work.tombstones USING (platform, kind)
        WHERE hash = work.tombstone(identifier) AND NOT EXISTS (
            SELECT FROM work.notices WHERE notices.platform = named.platform AND post = identifier AND kind = 'post')
        """,
        [batch],
    )
    found = {row.platform: Condemned(row.platform) for row in rows}
    for platform, kind, identifier in rows:
        found[platform].by_kind[kind].add(identifier)
    return list(found.values())
