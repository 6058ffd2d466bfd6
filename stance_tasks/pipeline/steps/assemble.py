"""Makes one day of the collected records: no duplicates, and ids that are unique across platforms."""

import numpy as np
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.sources.linking import find_originals, is_by_handle, separate_posts, unify_accounts
from stance_tasks.sources.records import RECORD, find_best
from stance_tasks.store.batches import count_unaccounted, load_records
from stance_tasks.store.outputs import Output

# Authors there are pages or withheld, so the post is what is counted.
PLATFORMS_OF_PAGES = ("facebook",)
_OF_REPOSTS = ("post", "platform", "account", "time", "repost_of", "source")
_OF_ACCOUNTS = ("author", "handle", "followers", "verified")


def assemble(day: Day) -> Output:
    records = separate_posts(unify_accounts(_load(day)))
    stored = _count_own(records)
    best = np.flatnonzero(find_best(records, ["platform", "id"]))
    order = best[_add_platform(records, "id").iloc[best].argsort()]
    # A column at a time, here and below, so that a large day is never in memory twice.
    records = pd.DataFrame({name: records.pop(name).array.take(order) for name in list(records)}, copy=False)
    records = find_originals(records)
    duplicates = stored.sub(_count_own(records), fill_value=0)
    accounts = _list_accounts(records)
    _add_keys(records)
    is_repost = records["repost_of"].notna().to_numpy()
    own_reposts = is_repost & ~records["context"].to_numpy()
    posts, reposts = {}, {}
    for name in list(records):
        column = records.pop(name).array
        if name not in _OF_ACCOUNTS and name != "repost_of":
            posts[name] = column[~is_repost]
        if name in _OF_REPOSTS:
            reposts[name] = column[own_reposts]
    frames = {"posts": pd.DataFrame(posts, copy=False), "reposts": pd.DataFrame(reposts), "accounts": accounts}
    by_handle = int(is_by_handle(accounts).sum())
    summary = {
        "accounts": {"by_handle": by_handle, "by_id": len(accounts) - by_handle},
        "duplicates": {source: int(count) for source, count in sorted(duplicates.items())},
        "unaccounted": count_unaccounted(day.db, [batch for intake in day.intakes for batch in intake.batches]),
    }
    return Output(frames, summary)


def _load(day: Day) -> pd.DataFrame:
    start, end = day.study.bounds(day.date)
    batches = [batch for intake in day.intakes for batch in intake.batches]
    with day.db.transaction():
        held = day.db.rows("SELECT batch FROM work.batches WHERE batch = ANY(%s::bigint[]) FOR KEY SHARE", [batches])
        if len(held) < len(batches):
            raise StanceError(f"A file of {day.date} was read again while this run was under way. Run the day again.")
        parts = [
            part.assign(source=intake.source)
            for intake in day.intakes
            for part in load_records(day.db, intake, start, end, RECORD.remove(RECORD.get_field_index("seen_at")))
        ]
    return pd.concat(parts, ignore_index=True).astype({"context": bool, "source": "str"})


def _count_own(records: pd.DataFrame) -> pd.Series:
    return records["source"][~records["context"]].value_counts()


def _add_platform(records: pd.DataFrame, column: str) -> pd.Series:
    return records["platform"] + ":" + records[column]


def _add_keys(records: pd.DataFrame) -> None:
    by_post = records["author"].isna() | records["platform"].isin(PLATFORMS_OF_PAGES)
    records["unit"] = pd.array(["account", "post"], "str").take(by_post.astype(np.int8))
    records["post"], records["account"] = _add_platform(records, "id"), _add_platform(records, "author")
    for link in ("repost_of", "quote_of", "reply_to"):
        records[link] = _add_platform(records, link)


def _list_accounts(records: pd.DataFrame) -> pd.DataFrame:
    """Each account as the record with the most followers shows it."""
    numbers, accounts = pd.factorize(_add_platform(records, "author"))
    order = np.argsort(-records["followers"].to_numpy(np.int64, na_value=-1), kind="stable")
    rows = order[~pd.Index(numbers[order]).duplicated() & (numbers[order] >= 0)]
    return (
        records[["platform", *_OF_ACCOUNTS]].iloc[rows].reset_index(drop=True).assign(account=accounts[numbers[rows]])
    )


ASSEMBLE = Step(
    "assemble", assemble, settings=lambda day: (day.study.timezone, sorted(it.source for it in day.intakes)), version=2
)
