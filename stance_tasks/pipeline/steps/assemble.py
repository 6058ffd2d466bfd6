"""Makes one day of the collected records: no duplicates, and ids that are unique across platforms."""

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.sources.linking import find_originals, separate_posts, unify_accounts
from stance_tasks.sources.records import RECORD, drop_duplicates
from stance_tasks.store.batches import count_unaccounted, load_records
from stance_tasks.store.outputs import Output

# Authors there are pages or withheld, so the post is what is counted.
PLATFORMS_OF_PAGES = ("facebook",)


def assemble(day: Day) -> Output:
    records = _load(day)
    stored = records.loc[~records["context"], "source"].value_counts()
    records = drop_duplicates(separate_posts(unify_accounts(records)), ["platform", "id"])
    records = _add_keys(find_originals(records)).sort_values("post", ignore_index=True)
    duplicates = stored.sub(records.loc[~records["context"], "source"].value_counts(), fill_value=0)
    is_repost = records["repost_of"].notna()
    repost_columns = ["post", "platform", "account", "time", "repost_of", "source"]
    frames = {
        "posts": records[~is_repost].drop(columns=["repost_of", "author", "handle", "followers", "verified"]),
        "reposts": records.loc[is_repost & ~records["context"], repost_columns],
        "accounts": _list_accounts(records),
    }
    summary = {
        "duplicates": {source: int(count) for source, count in sorted(duplicates.items())},
        "unaccounted": count_unaccounted(day.db, [batch for intake in day.intakes for batch in intake.batches]),
    }
    return Output({name: frame.reset_index(drop=True) for name, frame in frames.items()}, summary)


def _load(day: Day) -> pd.DataFrame:
    start, end = day.study.bounds(day.date)
    batches = [batch for intake in day.intakes for batch in intake.batches]
    with day.db.transaction():
        held = day.db.rows("SELECT batch FROM work.batches WHERE batch = ANY(%s::bigint[]) FOR KEY SHARE", [batches])
        if len(held) < len(batches):
            raise StanceError(f"A file of {day.date} was read again while this run was under way. Run the day again.")
        parts = [load_records(day.db, it.batches, start, end, RECORD).assign(source=it.source) for it in day.intakes]
    return pd.concat(parts, ignore_index=True).drop(columns="seen_at").astype({"context": bool, "source": "str"})


def _add_keys(records: pd.DataFrame) -> pd.DataFrame:
    prefix = records["platform"] + ":"
    by_post = records["author"].isna() | records["platform"].isin(PLATFORMS_OF_PAGES)
    return records.assign(
        post=prefix + records["id"],
        account=prefix + records["author"],
        unit=pd.Series("account", records.index, "str").mask(by_post, "post"),
        **{link: prefix + records[link] for link in ("repost_of", "quote_of", "reply_to")},
    )


def _list_accounts(records: pd.DataFrame) -> pd.DataFrame:
    """Each account as the record with the most followers shows it."""
    signed = records.loc[
        records["account"].notna(), ["account", "platform", "author", "handle", "followers", "verified"]
    ]
    return signed.sort_values("followers", ascending=False, kind="stable").drop_duplicates("account")


ASSEMBLE = Step(
    "assemble", assemble, settings=lambda day: (day.study.timezone, sorted(it.source for it in day.intakes))
)
