"""Publishes each day's evidence and keyterms. They are learnt from the day and, if it was quiet, the days before."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.picking import SIDES, Verdicts
from stance_tasks.keys import look_up
from stance_tasks.opinion.activity import name_voters
from stance_tasks.pipeline.settling.lexicons import digest_lexicons, find_lexicons, load_lexicons
from stance_tasks.pipeline.settling.settlement import PublishedDay, Settlement
from stance_tasks.store.database import Database
from stance_tasks.study import Study

# Raise it when the same posts would give other evidence.
VERSION = 1
ENOUGH_POSTS = 5_000
LOOK_BACK_DAYS = 60
KEYTERMS_A_SIDE = 20
TABLES = ("published.evidence", "published.keyterms")
_SIDE = pa.schema({"voter": pa.large_string(), "topic": pa.large_string(), "side": pa.int64()})


class _Input(NamedTuple):
    day: date
    posts: int
    fingerprint: str
    sides_fingerprint: str | None


def settle_evidence(settlement: Settlement) -> None:
    db, study = settlement.db, settlement.study
    days = {day.date: day for day in settlement.days}
    inputs = _list_inputs(db, study, list(days))
    paths = find_lexicons(study)
    settings = VERSION, study.topics, study.evidence.method, study.evidence.top, digest_lexicons(paths)
    lexicons = cache(lambda: load_lexicons(paths))
    load_earlier = lru_cache(LOOK_BACK_DAYS + 1)(lambda day: _load_shortlist(days[day]).head(ENOUGH_POSTS).copy())
    for place, today in enumerate(inputs):
        if today.day not in days:
            continue
        window = _look_back(inputs[max(0, place - LOOK_BACK_DAYS) : place + 1])
        with settlement.renewing(f"evidence/{today.day}", [], window, settings) as stale:
            if stale:
                own = _load_shortlist(days[today.day])
                posts = _add_earlier(own, [it.day for it in window[1:] if it.day in days], load_earlier)
                tables = _find_evidence(study, Corpus(posts, lexicons()), len(own)) if len(own) else {}
                for table in TABLES:
                    db.replace(table, tables.get(table, pd.DataFrame()), study=study.name, day=today.day)
    _drop_emptied_days(db, study)


def _list_inputs(db: Database, study: Study, days: list[date]) -> list[_Input]:
    """Sealed days keep their place, so that sealing one does not make the days after it stale."""
    rows = db.rows(
        """
        SELECT day, posts, coverage.fingerprint, settled.fingerprint AS sides_fingerprint
        FROM published.coverage
        LEFT JOIN work.settled ON settled.study = coverage.study AND result = 'combined/' || day
        WHERE coverage.study = %s AND (day = ANY(%s::date[]) OR sealed AND posts + reposts > 0) ORDER BY day
        """,
        [study.name, days],
    )
    return [_Input(*row) for row in rows]


def _look_back(inputs: list[_Input]) -> list[_Input]:
    """The last day, then as many before it as it takes to have enough posts."""
    window, posts = [], 0
    for it in reversed(inputs):
        if posts >= ENOUGH_POSTS or it.day < inputs[-1].day - timedelta(LOOK_BACK_DAYS):
            break
        window.append(it)
        posts += it.posts
    return window


def _add_earlier(own: pd.DataFrame, days: list[date], load: Callable[[date], pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([own, *map(load, days)], ignore_index=True).head(max(len(own), ENOUGH_POSTS))


def _load_shortlist(day: PublishedDay) -> pd.DataFrame:
    """The day's shortlist, with each voter's side: a seed account's own, else `combined`'s, unless that is tone."""
    posts = day.frame("shortlist")
    sides = day.db.read_frame(
        "SELECT voter, topic, side FROM work.account_days"
        " WHERE study = %s AND day = %s AND basis <> 'tone' AND side <> 0",
        [day.study.name, day.date],
        _SIDE,
    )
    voters = name_voters(posts)
    for topic in day.study.topics:
        judged = look_up(voters, sides[sides["topic"] == topic].set_index("voter")["side"])
        posts[f"side/{topic}"] = np.where(posts[f"side/{topic}"] == 0, judged, posts[f"side/{topic}"])
    return posts


def _find_evidence(study: Study, corpus: Corpus, own: int) -> dict[str, pd.DataFrame]:
    """The day's own posts are the first of the corpus."""
    evidence, keyterms, todays = [], [], np.arange(len(corpus)) < own
    for name, topic in study.topics.items():
        # Each topic's corpus is made from the last, to keep what that has worked out about the words.
        corpus = add_signals(study, name, corpus)
        verdicts = Verdicts(corpus, topic, study.evidence.method)
        for stance, side in SIDES.items():
            key = {"topic": name, "stance": stance, "rank": lambda rows: np.arange(len(rows)) + 1}
            picked = verdicts.pick_posts(side, todays, study.evidence.top)
            posts = corpus.posts.iloc[picked.pop("row")].reset_index(drop=True)
            picked = picked.assign(post=posts["id"], url=link_posts(posts), method=study.evidence.method, **key)
            evidence.append(picked.join(posts[["platform", "time", "text"]]).assign(basis=verdicts.basis))
            keyterms.append(verdicts.pick_keyterms(side, todays, KEYTERMS_A_SIDE).assign(**key))
    return dict(zip(TABLES, (pd.concat(evidence), pd.concat(keyterms)), strict=True))


def add_signals(study: Study, name: str, corpus: Corpus) -> Corpus:
    """The corpus as one topic's methods read it, from the columns `named/`, `side/` and `classified/` of each topic."""
    posts = corpus.posts
    rivals = [f"named/{rival}" for rival in study.topics if rival != name]
    return corpus.with_columns(
        classified=posts.get(f"classified/{name}", np.nan),
        account_side=posts[f"side/{name}"],
        names_rival=posts[rivals].any(axis=1),
        excluded=corpus.posts_at(corpus.locate(study.topics[name].exclude)) & ~posts[f"named/{name}"],
    )


def link_posts(posts: pd.DataFrame) -> pd.Series:
    """The address that the platform's id gives, which names no account, or else the one that came with the post."""
    ids, platforms = posts["id"], posts["platform"]
    links = posts["url"].mask((platforms == "x") & ids.str.fullmatch(r"\d{15,19}"), "https://x.com/i/status/" + ids)
    on_a_page = (platforms == "facebook") & ids.str.fullmatch(r"\d+_\d+")
    return links.mask(on_a_page & links.isna(), "https://www.facebook.com/" + ids)


def _drop_emptied_days(db: Database, study: Study) -> None:
    emptied = "SELECT day FROM published.coverage WHERE study = %(study)s AND coalesce(posts + reposts, 0) = 0"
    key = {"study": study.name}
    with db.transaction():
        for table in TABLES:
            db.execute(f"DELETE FROM {table} WHERE study = %(study)s AND day IN ({emptied})", key)
        db.execute(
            "DELETE FROM work.settled WHERE study = %(study)s"
            f" AND result IN (SELECT 'evidence/' || day FROM ({emptied}) AS emptied)",
            key,
        )
