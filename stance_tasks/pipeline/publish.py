"""Shows analysts a day that passed its checks, all at once, or that it failed."""

from datetime import date

import numpy as np
import pandas as pd

from stance_tasks.influence.ranking import normalize
from stance_tasks.keys import look_up
from stance_tasks.models.sentiment import LABELS
from stance_tasks.pipeline.coverage import describe_coverage
from stance_tasks.pipeline.day import Day
from stance_tasks.pipeline.planning import fingerprint_day, fingerprint_recipe
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.pipeline.steps.rank import load_ranks, name_influence_origin
from stance_tasks.store.database import Database

TOP_ACCOUNTS = 100


def publish(day: Day) -> None:
    db, study = day.db, day.study.name
    coverage, source_coverage = describe_coverage(day)
    tables = {
        "coverage": coverage.assign(fingerprint=fingerprint_day(day), recipe=fingerprint_recipe(day)),
        "source_coverage": source_coverage,
        "posts": _list_posts(day),
        "influencers": _list_influencers(day),
    }
    estimates = day.frame("estimates") if day.records else pd.DataFrame()
    # Days publish side by side, but never while `settle` reads them.
    with db.lock("study", study, shared=True), db.transaction():
        for table, rows in tables.items():
            db.replace(f"published.{table}", rows, study=study, day=day.date)
        db.replace(
            "published.estimates",
            estimates,
            study=study,
            span="day",
            first_day=day.date,
            last_day=day.date,
            step="aggregate",
        )
        publish_checks(day)
        key = {"study": study, "day": day.date, "kept": list(day.outputs.values())}
        db.execute(
            "DELETE FROM work.outputs WHERE study = %(study)s AND day = %(day)s AND output <> ALL(%(kept)s)", key
        )
        db.execute("UPDATE work.outputs SET published = true WHERE output = ANY(%(kept)s)", key)


def publish_checks(day: Day) -> None:
    """Show the outcomes of the checks that have run on the day's present records."""
    for step in STEPS:
        outcomes = pd.DataFrame(day.summaries.get(step.name, {}).get("checks", []))
        day.db.replace("published.checks", outcomes, study=day.study.name, day=day.date, step=step.name)


def publish_failure(db: Database, study: str, day: date, reason: str) -> None:
    """Mark a day failed. Its last good result stays."""
    db.execute(
        "INSERT INTO published.coverage (study, day, state, note) VALUES (%s, %s, 'failed', %s)"
        " ON CONFLICT (study, day) DO UPDATE SET state = 'failed', note = excluded.note WHERE NOT coverage.sealed",
        [study, day, reason],
    )


def _list_posts(day: Day) -> pd.DataFrame:
    posts = day.frame("posts", ["post", "platform", "id", "time", "text", "context"])
    sentiment = day.frame("scores", ["sentiment"])["sentiment"]
    rows = posts[["platform", "time"]].assign(
        post=posts["id"],
        text=posts["text"].fillna(""),
        language=day.frame("texts", ["language"])["language"],
        topics=_as_array_literals(day.frame("topics")),
        sentiment=pd.Categorical.from_codes((sentiment + 1).fillna(-1).to_numpy(int), LABELS),
        influence=look_up(posts["post"], normalize(load_ranks(day, "post"))),
        influence_from=name_influence_origin(day, posts["platform"]),
    )
    return rows[~posts["context"]]


def _as_array_literals(topics: pd.DataFrame) -> pd.Categorical:
    """Each row's topics in the text form of a Postgres array."""
    quoted = np.array(['"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in topics])
    groups = topics.groupby(list(topics), sort=False).ngroup()
    literals = ["{" + ",".join(quoted[named]) + "}" for named in topics[~groups.duplicated()].to_numpy()]
    return pd.Categorical.from_codes(groups, pd.Index(literals, dtype="str"))


def _list_influencers(day: Day) -> pd.DataFrame:
    influence = normalize(load_ranks(day, "account")).nlargest(TOP_ACCOUNTS).rename("influence")
    top = influence.reset_index().merge(day.frame("accounts"), on="account")
    top["influence_from"] = name_influence_origin(day, top["platform"])
    return top.assign(rank=top.index + 1, account=top["author"]).drop(columns="author")
