"""Takes posts and accounts out of the tables."""

from collections.abc import Iterator
from datetime import date
from itertools import chain
from typing import Any

from psycopg2 import sql

from stance_tasks.store.batches import count_skipped
from stance_tasks.store.database import Database
from stance_tasks.store.tombstones import Condemned

FORGOTTEN = "forgotten or deleted"
_SCOPE = "platform = %(platform)s AND (%(batches)s::bigint[] IS NULL OR batch = ANY(%(batches)s::bigint[]))"
_BY_ACCOUNT = "(author = ANY(%(accounts)s::text[]) OR lower(handle) = ANY(%(handles)s::text[]))"
_GOES = f"(id = ANY(%(posts)s::text[]) OR repost_of = ANY(%(posts)s::text[]) OR {_BY_ACCOUNT})"
# A Bluesky post's id is at://ACCOUNT/..., so a link names the account even where the post was never held.
_LEADS_THERE = "({0} = ANY(%(posts)s::text[]) OR split_part({0}, '/', 3) = ANY(%(accounts)s::text[]))"
_QUOTES, _REPLIES = _LEADS_THERE.format("quote_of"), _LEADS_THERE.format("reply_to")


def _parameters(condemned: Condemned, batches: list[int] | None = None) -> dict[str, Any]:
    lists = {f"{kind}s": list(identifiers) for kind, identifiers in condemned.by_kind.items()}
    return lists | {"platform": condemned.platform, "batches": batches}


def widen(db: Database, condemned: Condemned, batches: list[int] | None = None) -> None:
    """Add the ids behind the handles, then every handle and post of those accounts."""
    if not condemned.accounts and not condemned.handles:
        return
    for _ in range(2):
        for post, account, handle in db.rows(
            f"SELECT id, author, lower(handle) FROM work.records WHERE {_SCOPE} AND {_BY_ACCOUNT}",
            _parameters(condemned, batches),
        ):
            condemned.posts.add(post)
            condemned.accounts.update(filter(None, [account]))
            # There a handle is a name, which many people share.
            if handle and condemned.platform != "facebook":
                condemned.handles.add(handle)


def find_copies(db: Database, condemned: Condemned, prefix: str) -> set[str]:
    """The originals, with ids that start with `prefix`, which were made of "RT @name: text" reposts of these posts."""
    rows = db.rows(
        rf"""
        WITH texts AS NOT MATERIALIZED (
            SELECT id, lower(coalesce(handle, author)) AS name, trim(regexp_replace(text, '\s+', ' ', 'g')) AS text
            FROM work.records WHERE {_SCOPE}
        ), posts AS MATERIALIZED (
            SELECT DISTINCT name, text FROM texts WHERE id = ANY(%(posts)s::text[])
        ), copies AS MATERIALIZED (
            SELECT DISTINCT id, name, text, regexp_replace(text, ' ?(…|\.\.\.)$', '') AS stem
            FROM texts WHERE starts_with(id, %(prefix)s)
        )
        SELECT copies.id FROM posts JOIN copies ON left(posts.text, 20) = left(copies.text, 20)
        WHERE (posts.name = copies.name OR coalesce(posts.name, '') ~ '^\d*$')
            AND (posts.text = copies.text OR length(stem) >= 80 AND starts_with(posts.text, stem))
        """,
        _parameters(condemned) | {"prefix": prefix},
    )
    return {row.id for row in rows}


def locate(db: Database, condemned: Condemned) -> list[Any]:
    """The `batch`, `study` and `day` of the records that would go or lose a link."""
    return db.rows(
        f"""
        SELECT DISTINCT batch, study, (seen_at AT TIME ZONE (definition ->> 'timezone'))::date AS day
        FROM work.records JOIN work.batches USING (batch) JOIN work.studies USING (study)
        WHERE {_SCOPE} AND ({_GOES} OR {_QUOTES} OR {_REPLIES})
        """,
        _parameters(condemned),
    )


def erase_records(db: Database, condemned: Condemned, batches: list[int]) -> int:
    """Delete the posts with their reposts, and cut the links to them. Summarize the batches afterwards."""
    parameters = _parameters(condemned, batches)
    gone = db.rows(
        f"WITH gone AS (DELETE FROM work.records WHERE {_SCOPE} AND {_GOES} RETURNING batch, context)"
        " SELECT batch, count(*) FILTER (WHERE NOT context) AS own, count(*) AS records FROM gone GROUP BY 1",
        parameters,
    )
    for row in gone:
        count_skipped(db, row.batch, FORGOTTEN, row.own)
    for link, leads_there in (("quote_of", _QUOTES), ("reply_to", _REPLIES)):
        db.execute(f"UPDATE work.records SET {link} = NULL WHERE {_SCOPE} AND {leads_there}", parameters)
    return sum(row.records for row in gone)


def blank_quarantine(db: Database, batch: int | None = None) -> None:
    """An unreadable record has no fields, so it loses its text if any word of it has a tombstone."""
    db.execute(
        r"""
        UPDATE work.quarantine SET record = ''
        WHERE (%(batch)s IS NULL OR batch = %(batch)s) AND EXISTS (SELECT FROM work.tombstones) AND EXISTS (
            SELECT FROM unnest(regexp_split_to_array(record, '\W+') || regexp_split_to_array(record, '[^\w.:/@-]+'))
                AS word
            JOIN work.tombstones ON hash IN (work.tombstone(word), work.tombstone(lower(word))))
        """,
        {"batch": batch},
    )


def erase_rows(db: Database, condemned: Condemned) -> None:
    """Delete from every other table that names a post or an account, whoever added it."""
    for rows, parameters in _select_rows(db, condemned):
        db.execute(sql.SQL("DELETE FROM {}").format(rows), parameters)


def is_held(db: Database, condemned: Condemned) -> bool:
    selections = [(sql.SQL(f"work.records WHERE {_SCOPE} AND {_GOES}"), _parameters(condemned))]
    return any(
        db.rows(sql.SQL("SELECT 1 AS held FROM {} LIMIT 1").format(rows), parameters)
        for rows, parameters in chain(selections, _select_rows(db, condemned))
    )


def list_platforms(db: Database) -> list[str]:
    return [row.platform for row in db.rows("SELECT DISTINCT platform FROM work.records")]


def find_by_address(db: Database, platform: str, address: str) -> set[str]:
    """Bluesky's addresses may have the handle where ours have the account's id."""
    rows = db.rows(
        "SELECT id FROM work.records WHERE platform = %s AND %s IN (url, replace(url, author, handle))",
        [platform, address],
    )
    return {row.id for row in rows}


def _select_rows(db: Database, condemned: Condemned) -> Iterator[tuple[sql.Composable, dict[str, Any]]]:
    """In a column of these names, an id stands as platform:id or, beside a `platform`, by itself."""
    # A voter is an account or a post, and a table's row numbers may serve as the ids of both.
    namesakes = db.rows(
        f"SELECT DISTINCT author FROM work.records WHERE {_SCOPE} AND author = ANY(%(posts)s::text[])",
        _parameters(condemned),
    )
    meanings = {
        "post": condemned.posts,
        "account": condemned.accounts,
        "voter": (condemned.posts - {row.author for row in namesakes}) | condemned.accounts,
        "handle": condemned.handles,
    }
    for schema, table, columns in _list_tables(db):
        for column in sorted(meanings.keys() & columns):
            value = "lower({1}::text)" if column == "handle" else "{1}::text"
            bare = f" OR platform = %(platform)s AND {value} = ANY(%(ids)s::text[])" if "platform" in columns else ""
            rows = sql.SQL(f"{{0}} WHERE {value} = ANY(%(keys)s::text[]){bare}")
            if ids := list(meanings[column]):
                keys = [f"{condemned.platform}:{it}" for it in ids]
                parameters = {"platform": condemned.platform, "ids": ids, "keys": keys}
                yield rows.format(sql.Identifier(schema, table), sql.Identifier(column)), parameters


def _list_tables(db: Database) -> list[Any]:
    return db.rows(
        """
        SELECT table_schema, table_name, array_agg(column_name::text) AS columns
        FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_schema IN ('work', 'published') AND table_type = 'BASE TABLE' AND table_name <> 'records'
        GROUP BY 1, 2 ORDER BY 1, 2
        """
    )


def drop_outputs(db: Database, study: str, days: list[date]) -> None:
    """Frames cannot be edited, so these days' steps must run again."""
    db.execute("DELETE FROM work.outputs WHERE study = %s AND day = ANY(%s::date[])", [study, days])
    db.execute(
        "UPDATE published.coverage SET fingerprint = 'erased'"
        " WHERE study = %s AND day = ANY(%s::date[]) AND NOT sealed AND fingerprint IS NOT NULL",
        [study, days],
    )
