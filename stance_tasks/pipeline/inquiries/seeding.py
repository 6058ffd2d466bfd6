"""Reads the days from which `stance seeds` makes its suggestions."""

from datetime import date
from itertools import accumulate

import pandas as pd

from stance_tasks.opinion.suggesting import Camps, describe_communities
from stance_tasks.pipeline.settling.ballots import reading, select_days
from stance_tasks.store.database import Database
from stance_tasks.study import Study

ENOUGH_RECORDS = 300_000


def find_camps(db: Database, study: Study, first: date | None, last: date | None) -> Camps:
    """The communities of a range's busiest days."""
    with reading(db, study) as settlement:
        busiest = sorted(select_days(settlement, first, last), key=lambda day: -day.records)
        before = accumulate((day.records for day in busiest), initial=0)
        days = [day for day, records in zip(busiest, before, strict=False) if records < ENOUGH_RECORDS]

        def load(name: str, columns: list[str] | None = None) -> pd.DataFrame:
            return pd.concat([day.frame(name, columns) for day in days], ignore_index=True)

        posts = load("posts", ["post", "account", "text", "context"])
        tokens = pd.concat([day.tokens().join() for day in days], ignore_index=True)
        posts = posts.join(load("scores", ["sentiment"])).assign(tokens=tokens)
        posts = posts.sort_values("context", kind="stable").drop_duplicates("post")
        topics, reposts = load("topics").loc[posts.index], load("reposts", ["account", "repost_of"])
        accounts = load("accounts", ["account", "handle", "author"]).drop_duplicates("account").set_index("account")
    return describe_communities(study, posts, topics, reposts, accounts["handle"].fillna(accounts["author"]))
