"""Ranks the day's accounts and posts."""

import numpy as np
import pandas as pd

from stance_tasks.influence.counts import find_counted_platforms, weigh_counts
from stance_tasks.influence.graph import build_graph
from stance_tasks.influence.ranking import rank_graph
from stance_tasks.pipeline.day import Day, Step, StoredDay
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.check_collected import CHECK_COLLECTED
from stance_tasks.store.outputs import Output


def list_actions(day: StoredDay) -> dict[str, pd.DataFrame]:
    """The day's edges, as `build_graph` takes them. An older quote keeps its author but is no action of this day."""
    posts = day.frame("posts", ["post", "account", "context", "quote_of"])
    quotes = posts[posts["quote_of"].notna() & ~posts["context"]]
    reposts = day.frame("reposts", ["account", "repost_of"])
    return {
        "posting": posts,
        "sharing": reposts.assign(post=reposts["repost_of"]),
        "retweeting": quotes.assign(post=quotes["quote_of"]),
    }


def rank(day: Day) -> Output:
    posts = day.frame("posts", ["post", "platform", "likes", "shares", "comments"])
    reposts = day.frame("reposts", ["platform", "source"])
    # Reposts that were fetched for a few posts say nothing of the others, so the counts still stand in.
    selected = reposts["source"].isin([intake.source for intake in day.intakes if intake.selected_reposts])
    counted = find_counted_platforms(posts, reposts[~selected])
    inflow = weigh_counts(posts[posts["platform"].isin(counted)], day.study.influence)
    ranking = rank_graph(build_graph(list_actions(day), day.study.influence), inflow=inflow)
    frames = {
        "post_ranks": ranking.posts.rename_axis("post").reset_index(name="rank"),
        "account_ranks": ranking.accounts.rename_axis("account").reset_index(name="rank"),
    }
    return Output(frames, {"rounds": ranking.rounds, "last_change": ranking.last_change, "counted": counted})


def name_influence_origin(day: StoredDay, platforms: pd.Series) -> np.ndarray:
    """For rows of these platforms, what their influence comes from."""
    return np.where(platforms.isin(day.summaries["rank"]["counted"]), "counts", "reposts")


def load_ranks(day: StoredDay, node: str) -> pd.Series:
    """The ranks of the day's `post`s or `account`s."""
    return day.frame(f"{node}_ranks").set_index(node)["rank"]


RANK = Step("rank", rank, (ASSEMBLE,), (CHECK_COLLECTED,), lambda day: day.study.influence)
