"""What a day is made of, and how complete it is."""

from typing import Any

import pandas as pd

from stance_tasks.keys import find
from stance_tasks.opinion.activity import name_voters
from stance_tasks.pipeline.day import Day
from stance_tasks.sources.holes import count_missing_hours
from stance_tasks.store.batches import Intake
from stance_tasks.study.platforms import LiveSource

_COUNTS = ["posts", "reposts", "quotes", "replies", "accounts", "off_topic", "multi_topic", "unscored", "duplicates"]
_WITH_RESULT = ("complete", "partial", "no posts")


def describe_coverage(day: Day) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The day's row of `coverage` and its rows of `source_coverage`."""
    records = _list_own_records(day)
    duplicates = day.summaries["assemble"]["duplicates"]
    sources = []
    for intake in day.intakes:
        of_source = records[records["source"] == intake.source]
        counts = _count(of_source, duplicates.get(intake.source, 0), intake.quarantined)
        sources.append({"source": intake.source} | counts | _judge_source(day, intake, of_source["time"]))
    whole = _count(records, sum(duplicates.values()), sum(intake.quarantined for intake in day.intakes))
    whole |= _judge_day(day, pd.DataFrame(sources), records)
    return _to_rows([whole]), _to_rows(sources)


def _list_own_records(day: Day) -> pd.DataFrame:
    posts = day.frame("posts", ["source", "account", "time", "context", "quote_of", "reply_to"])
    topics = day.frame("topics").sum(axis=1)
    flags = posts[["source", "account", "time"]].assign(
        posts=True,
        quotes=posts["quote_of"].notna(),
        replies=posts["reply_to"].notna(),
        off_topic=topics == 0,
        multi_topic=topics > 1,
        unscored=day.frame("scores", ["sentiment"])["sentiment"].isna(),
    )
    reposts = day.frame("reposts", ["source", "account", "time"]).assign(**dict.fromkeys(flags.columns[3:], False))
    return pd.concat([flags[~posts["context"]], reposts], ignore_index=True)


def _count(records: pd.DataFrame, duplicates: int, quarantined: int) -> dict[str, Any]:
    flags = records.select_dtypes(bool).sum().to_dict()
    others = {"reposts": len(records) - flags["posts"], "accounts": records["account"].nunique()}
    return flags | others | {"duplicates": duplicates, "quarantined": quarantined}


def _judge_source(day: Day, intake: Intake, times: pd.Series) -> dict[str, Any]:
    start, end = day.study.bounds(day.date)
    hours = (end - start) / pd.Timedelta(hours=1)
    state, note = intake.state, intake.note
    missing = 0.0 if intake.whole_day else count_missing_hours(times, start, end) if intake.records else hours
    if not intake.records and state is None:
        state, note = "not collected", "no records of this day were collected"
    elif state is None and any(isinstance(it, LiveSource) and it.label == intake.source for it in day.study.sources):
        state, note = "partial", "it has only what came with other days"
    elif state in (None, "complete") and not day.is_over:
        state, note = "partial", "the day was not over"
    elif state is None:
        state, note = ("partial", f"{missing:.1f} hours lie in holes") if missing else ("complete", None)
    elif state == "complete" and not intake.records:
        state = "no posts"
    return {"state": state, "note": note, "hours_covered": hours - missing, "sampling_rate": intake.sampling_rate}


def _judge_day(day: Day, sources: pd.DataFrame, records: pd.DataFrame) -> dict[str, Any]:
    noted = sources.dropna(subset="note")
    notes = list(noted["note"] if len(sources) == 1 else noted["source"] + ": " + noted["note"])
    whole = sources["state"].isin(["complete", "no posts"]).all()
    if not len(records):
        state = "no posts" if whole else "partial" if sources["state"].isin(_WITH_RESULT).any() else "not collected"
    elif _count_voters(day) < day.study.min_accounts:
        state, notes = "too few", [f"under {day.study.min_accounts} accounts, or pages' posts, are on topic", *notes]
    else:
        state = "complete" if whole else "partial"
    rates = sources["sampling_rate"].astype(float)
    kept = sources["posts"] + sources["reposts"]
    known = len(records) and (rates[kept > 0] > 0).all()
    return {
        "state": state,
        "note": "; ".join(notes) or None,
        "hours_covered": sources["hours_covered"].max(),
        "sampling_rate": kept.sum() / (kept / rates).sum() if known else None,
    }


def _count_voters(day: Day) -> int:
    """The accounts that posted or reposted on a topic, with posts in their place where those are the unit."""
    posts = day.frame("posts", ["post", "account", "unit", "context"])[day.frame("topics").any(axis=1)]
    own, reposts = posts[~posts["context"]], day.frame("reposts", ["account", "repost_of", "source"])
    reposts = reposts[~reposts["source"].isin([it.source for it in day.intakes if it.selected_reposts])]
    reposters = reposts["account"][find(reposts["repost_of"], posts["post"]) >= 0]
    return pd.concat([name_voters(own), reposters]).nunique()


def _to_rows(described: list[dict[str, Any]]) -> pd.DataFrame:
    rows = pd.DataFrame(described).astype(dict.fromkeys(_COUNTS, "Int64") | {"note": "str", "sampling_rate": float})
    nothing_known = ~rows["state"].isin([*_WITH_RESULT, "too few"]) & (rows["posts"] + rows["reposts"] == 0)
    rows.loc[nothing_known, _COUNTS] = pd.NA
    return rows
