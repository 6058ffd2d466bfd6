"""The paper's estimates for one day, and the check on them."""

import numpy as np
import pandas as pd

from stance_tasks.influence.ranking import TOLERANCE
from stance_tasks.opinion.activity import name_voters
from stance_tasks.opinion.paper import estimate_paper
from stance_tasks.pipeline.checking import enforce
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.check_scored import CHECK_SCORED
from stance_tasks.pipeline.steps.rank import RANK, load_ranks
from stance_tasks.pipeline.steps.text import FIND_TOPICS, PREPROCESS, SCORE
from stance_tasks.quality.suites import ranked_suite, shares_suite
from stance_tasks.store.outputs import Output


def aggregate(day: Day) -> Output:
    opinions = _list_opinions(day)
    estimates = estimate_paper(day.study, opinions, load_ranks(day, "post"), load_ranks(day, "account"))
    return Output({"opinions": opinions, "estimates": estimates})


def _list_opinions(day: Day) -> pd.DataFrame:
    """One row per scored post of the day and topic that it names. A contest ignores posts that name several."""
    posts = day.frame("posts", ["post", "account", "unit", "platform", "context"])
    posts = posts.join([day.frame("texts", ["language"]), day.frame("scores", ["sentiment"])])
    topics = day.frame("topics")
    counts = ~posts["context"] & posts["sentiment"].notna()
    if day.study.is_contest:
        counts &= topics.sum(axis=1) == 1
    rows, named = np.nonzero(topics.to_numpy() & counts.to_numpy()[:, None])
    opinions = posts.iloc[rows].drop(columns="context").reset_index(drop=True)
    return opinions.assign(topic=topics.columns[named], voter=name_voters(opinions))


def check_aggregated(day: Day) -> Output:
    return enforce(
        day, ranked_suite(day.summaries["rank"]["last_change"], TOLERANCE) + shares_suite(day.frame("estimates"))
    )


AGGREGATE = Step(
    "aggregate",
    aggregate,
    needs=(ASSEMBLE, PREPROCESS, FIND_TOPICS, SCORE, RANK),
    after=(CHECK_SCORED,),
    settings=lambda day: (day.study.is_contest, day.study.min_accounts),
)
CHECK_AGGREGATED = Step(
    "check_aggregated", check_aggregated, (RANK, AGGREGATE), settings=lambda day: day.study.warn_only
)
