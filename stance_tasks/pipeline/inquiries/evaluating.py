"""Scores every method against a table of labelled accounts or posts."""

from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.methods import list_methods
from stance_tasks.opinion.activity import name_voters
from stance_tasks.opinion.evaluation import score_answers
from stance_tasks.opinion.paper import answer_as_paper
from stance_tasks.pipeline.settling.ballots import Counted, count_range, reading
from stance_tasks.pipeline.settling.evidence import add_signals
from stance_tasks.pipeline.settling.lexicons import find_lexicons, load_lexicons
from stance_tasks.pipeline.settling.period import load_opinions
from stance_tasks.pipeline.settling.settlement import PublishedDay
from stance_tasks.sources.labels import read_stances
from stance_tasks.store.database import Database
from stance_tasks.study import Study

# The evidence methods learn from the labelled posts' text and from this many other posts.
_UNLABELLED_POSTS = 10_000
Answers = dict[str, pd.DataFrame]


class Evaluation(NamedTuple):
    """`absent` counts the labelled accounts or posts that these days do not hold. They are left out."""

    unit: str
    bases: dict[str, str]
    absent: int
    scores: dict[str, dict[str, Any]]


def evaluate(db: Database, study: Study, path: Path, first: date | None = None, last: date | None = None) -> Evaluation:
    unit, labels = read_stances(path, study)
    with reading(db, study) as settlement:
        counted = count_range(settlement, first, last)
        keys = _find_keys(path, unit, labels["name"], counted.days)
        absent = labels.loc[keys.isna(), "name"].nunique()
        labels = labels.assign(key=keys).dropna(subset="key").drop_duplicates(["key", "topic"])
        answers = (
            _answer_for_accounts(study, counted) if unit == "account" else _answer_for_posts(study, counted, labels)
        )
    by_choice = study.is_contest and unit == "account"
    scores = {method: score_answers(study, labels, rows, by_choice) for method, rows in answers.items()}
    return Evaluation(unit, counted.bases, absent, scores)


def _find_keys(path: Path, unit: str, names: pd.Series, days: list[PublishedDay]) -> pd.Series:
    """A name is platform:id, an id alone or, for an account, a handle."""
    frame, columns = ("accounts", ["account", "author", "handle"]) if unit == "account" else ("posts", ["post", "id"])
    wanted = names.str.removeprefix("@").str.lower() if unit == "account" else names
    matches = []
    for day in days:
        rows = day.frame(frame, columns)
        for rank, column in enumerate(columns):
            spelled = rows[column].str.lower() if unit == "account" else rows[column]
            matches.append(pd.DataFrame({"name": spelled, "key": rows[unit], "rank": rank})[spelled.isin(wanted)])
    found = pd.concat(matches).drop_duplicates()
    found = found[found["rank"] == found.groupby("name")["rank"].transform("min")]
    for name in found.loc[found.duplicated("name"), "name"][:1]:
        keys = " and ".join(found.loc[found["name"] == name, "key"][:2])
        raise StanceError(f'{path}: "{name}" is both {keys}. Write it as one of those.')
    if found.empty:
        raise StanceError(f'None of the {unit}s in {path}, such as "{names.iloc[0]}", is in these days of the study.')
    return wanted.map(found.set_index("name")["key"])


def _list_combined(study: Study, counted: Counted) -> pd.DataFrame:
    return pd.concat(
        counted.ballots.list_answers(study, topic, both_units=True).assign(topic=topic) for topic in study.topics
    )


def _answer_for_accounts(study: Study, counted: Counted) -> Answers:
    rows = _list_combined(study, counted)
    answers = {
        "combined": rows.assign(weight=1.0),
        "combined/influence": rows.assign(weight=rows["influence"]),
        "combined/no_lockstep": rows[~rows["lockstep"]].assign(weight=1.0),
    } | answer_as_paper(study, *load_opinions(counted.days))
    return {method: it[["topic", "answer", "weight"]].assign(key=it["voter"]) for method, it in answers.items()}


def _answer_for_posts(study: Study, counted: Counted, labels: pd.DataFrame) -> Answers:
    """`combined` gives a post its author's side. `paper` gives it its sentiment."""
    spare = _UNLABELLED_POSTS / sum(day.records for day in counted.days)
    posts = pd.concat(_load_posts(day, labels["key"], spare) for day in counted.days)
    posts = posts.sort_values("context", kind="stable").drop_duplicates("post", ignore_index=True)
    corpus, authors = Corpus(posts, load_lexicons(find_lexicons(study))), _list_combined(study, counted)
    parts: dict[str, list[pd.DataFrame]] = {}
    for name in labels["topic"].unique():
        topic = study.topics[name]
        sides = authors[authors["topic"] == name].set_index("voter")["answer"]
        scores = {"combined": name_voters(posts).map(sides), "paper": posts["sentiment"]}
        scores |= {"classifier": posts[f"classified/{name}"]} if topic.classifier else {}
        by_seeds = scores["combined"] * (counted.bases[name] != "tone")
        about = add_signals(study, name, corpus.with_columns(**{f"side/{name}": by_seeds.astype(float)}))
        for method, score in list_methods(study.languages).items():
            scores[f"evidence/{method}"] = pd.Series(score(about, topic))
        for method, values in scores.items():
            answers = {"key": posts["post"], "topic": name, "answer": np.sign(values.astype(float)), "weight": 1.0}
            parts.setdefault(method, []).append(pd.DataFrame(answers))
    return {method: pd.concat(of_topics) for method, of_topics in parts.items()}


def _load_posts(day: PublishedDay, labelled: pd.Series, spare: float) -> pd.DataFrame:
    """The labelled posts, and an even `spare` fraction of the others."""
    posts = day.frame("posts", ["post", "account", "unit", "context", "text", "likes", "shares", "comments"])
    scores = day.frame("scores")
    posts = posts.assign(sentiment=scores["sentiment"], tone=scores["positive"] - scores["negative"])
    signals = [day.frame("texts", ["language"]), day.frame("topics").add_prefix("named/")]
    if any(topic.classifier for topic in day.study.topics.values()):
        signals.append(day.frame("stances").add_prefix("classified/"))
    return posts.join(signals)[posts["post"].isin(labelled) | (posts.index * spare % 1 < spare)]
