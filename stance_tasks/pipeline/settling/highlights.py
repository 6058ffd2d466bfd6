"""A day's hours, terms and top posts, which the page could not compute within a second."""

import numpy as np
import pandas as pd
import pyarrow as pa

from stance_tasks.keys import find, look_up
from stance_tasks.opinion.activity import name_voters
from stance_tasks.opinion.shares import UNDECIDED, tally_contest, tally_stance
from stance_tasks.pipeline.settling.evidence import link_posts
from stance_tasks.pipeline.settling.settlement import PublishedDay
from stance_tasks.pipeline.steps.rank import load_ranks
from stance_tasks.text.terms import count_terms

TERMS, LEAST_AUTHORS, TOP_POSTS = 500, 3, 10
_VOTES = pa.schema(
    dict.fromkeys(["voter", "unit", "topic", "basis", "choice"], pa.large_string()) | {"side": pa.int64()}
)


def publish_highlights(day: PublishedDay) -> None:
    posts = day.frame("posts", ["post", "platform", "id", "account", "unit", "context", "time", "text", "url"])
    posts["voter"] = name_voters(posts)
    reposts = day.frame("reposts", ["account", "time", "repost_of"])
    records = _list_records(day, posts[~posts["context"]], reposts)
    volume = records.groupby("hour")[["posts", "reposts"]].sum().reset_index()
    key = {"study": day.study.name, "day": day.date}
    day.db.replace("published.hourly_volume", volume, **key)
    day.db.replace("published.series", _tally_hours(day, records), **key, grain="hour")
    day.db.replace("published.terms", _list_terms(day, posts), **key)
    day.db.replace("published.top_posts", _list_top_posts(day, posts, reposts), **key)


def _list_records(day: PublishedDay, posts: pd.DataFrame, reposts: pd.DataFrame) -> pd.DataFrame:
    records = pd.concat(
        [posts[["voter", "time"]], reposts[["time"]].assign(voter=reposts["account"])], ignore_index=True
    )
    start, _ = day.study.bounds(day.date)  # some zones' hours begin at half past
    is_post = records.index < len(posts)
    return records.assign(hour=start + (records["time"] - start).dt.floor("h"), posts=is_post, reposts=~is_post)


def _tally_hours(day: PublishedDay, records: pd.DataFrame) -> pd.DataFrame:
    """The voters of each hour, by their side of the day."""
    study, topics = day.study, pd.Index(day.study.topics)
    votes = day.db.read_frame(
        f"SELECT {', '.join(_VOTES.names)} FROM work.account_days WHERE study = %s AND day = %s",
        [study.name, day.date],
        _VOTES,
    )
    unit = "account" if (votes["unit"] == "account").any() else "post"
    votes = votes[votes["unit"] == unit]
    bases = votes.groupby("topic")["basis"].first()
    voter, voters = pd.factorize(votes["voter"])
    sides, choices = np.full((len(voters), len(topics)), np.nan), np.full(len(voters), UNDECIDED)
    sides[voter, find(votes["topic"], topics)] = votes["side"]
    choices[voter] = find(votes["choice"], topics)
    active = records[["hour"]].assign(voter=find(records["voter"], voters)).query("voter >= 0")
    rows = []
    for hour, present in active.groupby("hour")["voter"].unique().items():
        shares = tally_contest(choices[present], np.ones(len(present)), len(topics), study.min_accounts)
        for topic, of_topic, share in zip(topics, sides[present].T, shares, strict=True):
            known = of_topic[~np.isnan(of_topic)].astype(int)
            rows.append(
                {"hour": hour, "topic": topic, "basis": bases.get(topic, bases.iloc[0]), "unit": unit}
                | tally_stance(known, np.ones(len(known)), study.min_accounts)
                | (share if study.is_contest else {})
            )
    return pd.DataFrame(rows)


def _list_terms(day: PublishedDay, posts: pd.DataFrame) -> pd.DataFrame:
    own = ~posts["context"]
    author, authors = pd.factorize(posts.loc[own, "voter"])
    counts = count_terms(day.tokens().take(np.flatnonzero(own)), author)
    top = counts[counts >= LEAST_AUTHORS].sort_index().nlargest(TERMS)
    return top.rename_axis("term").reset_index(name="accounts").assign(share=lambda it: it["accounts"] / len(authors))


def _list_top_posts(day: PublishedDay, posts: pd.DataFrame, reposts: pd.DataFrame) -> pd.DataFrame:
    named = posts[day.frame("topics").any(axis=1) & posts["text"].notna()]
    best = named.assign(rank=look_up(named["post"], load_ranks(day, "post"))).nlargest(20 * TOP_POSTS, "rank")
    top = best.drop_duplicates("text").head(TOP_POSTS)
    counts = reposts.loc[reposts["repost_of"].isin(top["post"]), "repost_of"].value_counts()
    return top[["platform", "text"]].assign(
        url=link_posts(top),
        post=top["id"],
        rank=np.arange(len(top)) + 1,
        reposts=counts.reindex(top["post"], fill_value=0).to_numpy(),
    )
