"""Draws an audit's random sample, and lays it out for the people who label it."""

from datetime import date

import numpy as np
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.opinion.activity import name_voters
from stance_tasks.opinion.audit import stratify
from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.pipeline.settling.ballots import Counted, count_range, reading
from stance_tasks.pipeline.settling.settlement import PublishedDay
from stance_tasks.sources.labels import LABELLERS, UNCLEAR
from stance_tasks.store import audits
from stance_tasks.store.audits import Audit
from stance_tasks.store.database import Database
from stance_tasks.study import Study

MAX_SAMPLE = 10_000
POSTS_SHOWN, _LONGEST_POST = 10, 700


def draw_sample(
    db: Database, study: Study, topic: str | None, first: date | None, last: date | None, size: int, redraw: bool
) -> tuple[Audit, pd.DataFrame]:
    """The audit and its sheet. Unless `redraw`, one of these days that has labels is continued."""
    topic = _choose_topic(study, topic)
    with reading(db, study) as settlement:
        counted = count_range(settlement, first, last)
        audit, order = _freeze(study, topic, counted)
        audit = (None if redraw else audits.find_begun(db, audit)) or audits.save_audit(db, audit, order)
        voters = audits.load_voters(db, audit).head(size)
        shown = _gather_posts(counted.days, voters["voter"], [topic] if topic else list(study.topics))
    choices = f"{', '.join(audit.answers[:-1])} or {UNCLEAR}"
    sheet = pd.DataFrame(
        {
            "row": f"{audit.audit}-" + voters["position"].astype(str),
            audit.unit: voters["voter"],
            "question": f"{topic}: {choices}?" if topic else f"Whom does it back: {choices}?",
            **{name: [labels.get(name) for labels in voters["labels"]] for name in LABELLERS},
            "posts": voters["voter"].map(shown),
        }
    )
    return audit, sheet


def _choose_topic(study: Study, topic: str | None) -> str | None:
    """None for a contest, which is audited as a whole."""
    if topic is not None and topic not in study.topics:
        raise StanceError(f'Study {study.name} has no topic "{topic}". It has {", ".join(study.topics)}.')
    if study.is_contest:
        return None
    if topic is None and len(study.topics) > 1:
        raise StanceError(f"Choose one of {', '.join(study.topics)} with --topic.")
    return topic or next(iter(study.topics))


def _freeze(study: Study, topic: str | None, counted: Counted) -> tuple[Audit, pd.DataFrame]:
    """The order depends on the voters alone, so drawing again cannot give a more welcome sample."""
    rows = counted.ballots.list_answers(study, topic or next(iter(study.topics)))
    if rows.empty:
        raise StanceError("No account is on topic in these days, so there is nothing to sample.")
    sides = ["favor", "against"] if topic else list(study.topics)
    guesses = rows["side"].map({1: 0, -1: 1, 0: -1}) if topic else rows["choice"]
    strata = stratify(guesses.to_numpy(), rows["score"].abs().to_numpy(), len(sides))
    span = counted.days[0].date, counted.days[-1].date
    digest = fingerprint(
        study.name, topic, sides, span, int(pd.util.hash_pandas_object(rows["voter"], index=False).sum())
    )
    audit = Audit(
        f"audit{digest[:10]}",
        study.name,
        topic,
        *span,
        len(counted.days),
        rows["unit"].iloc[0],
        [*sides, UNCLEAR],
        np.bincount(strata).tolist(),
    )
    order = np.random.default_rng(int(digest, 16)).permutation(len(rows))[:MAX_SAMPLE]
    drawn = rows.iloc[order]
    columns = {"voter": drawn["voter"].array, "day": drawn["day"].dt.date.to_numpy(), "stratum": strata[order]}
    return audit, pd.DataFrame({"position": np.arange(len(order)) + 1} | columns)


def _gather_posts(days: list[PublishedDay], voters: pd.Series, topics: list[str]) -> pd.Series:
    """For each voter, one text of its latest posts and reposts: those on the topics first, and its own first."""
    reposts = pd.concat(
        day.frame("reposts", ["account", "time", "repost_of"]).loc[lambda it: it["account"].isin(voters)]
        for day in days
    )
    posts = pd.concat(_load_posts(day, voters, reposts["repost_of"], topics) for day in days)
    originals = posts.sort_values("context", kind="stable").drop_duplicates("post")[["post", "text", "on_topic"]]
    reposts = reposts.merge(originals, left_on="repost_of", right_on="post", how="left")
    reposts = reposts.assign(
        voter=reposts["account"],
        own=False,
        on_topic=reposts["on_topic"].eq(True),
        text="Reposted: " + reposts["text"].fillna("(a post that was not collected)"),
    )
    records = pd.concat([posts[~posts["context"]].assign(own=True), reposts], ignore_index=True)
    records = records.sort_values(["on_topic", "own", "time", "text"], ascending=False).drop_duplicates(
        ["voter", "text"]
    )
    records = records.groupby("voter").head(POSTS_SHOWN).sort_values(["time", "text"])
    # A line starts with its date, so no cell starts with a user's text.
    dates = records["time"].dt.tz_convert(days[0].study.timezone).dt.strftime("[%Y-%m-%d] ")
    lines = dates + records["text"].fillna("").str.replace(r"\s+", " ", regex=True).str[:_LONGEST_POST]
    return lines.groupby(records["voter"]).agg("\n".join)


def _load_posts(day: PublishedDay, voters: pd.Series, originals: pd.Series, topics: list[str]) -> pd.DataFrame:
    posts = day.frame("posts", ["post", "account", "unit", "context", "time", "text"])
    posts = posts.assign(voter=name_voters(posts), on_topic=day.frame("topics", topics).any(axis=1))
    return posts[posts["voter"].isin(voters) | posts["post"].isin(originals)]
