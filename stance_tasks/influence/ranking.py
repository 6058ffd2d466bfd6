"""Ranks a graph, and scales ranks to influence (equations 4 and 5)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stance_tasks.influence.graph import Graph
from stance_tasks.study.influence import DAMPING

TOLERANCE = 1e-4
MAX_ROUNDS = 500


@dataclass(frozen=True)
class Ranking:
    accounts: pd.Series
    posts: pd.Series
    rounds: int
    last_change: float


def rank_graph(graph: Graph, tolerance: float = TOLERANCE, inflow: pd.Series | None = None) -> Ranking:
    """Iterate r ← (1 − d) + d·A·r until no rank changes by `tolerance`.

    `inflow` is the summed weight of edges that reach a post from accounts outside the graph, each of rank 1 − d.
    """
    ranks = base = np.full(graph.matrix.shape[0], 1 - DAMPING)
    if inflow is not None:
        base[len(graph.accounts) + graph.posts.get_indexer(inflow.index)] *= 1 + DAMPING * inflow.to_numpy()
    rounds, change = 0, np.inf
    while change >= tolerance and rounds < MAX_ROUNDS:
        previous, ranks = ranks, base + DAMPING * (graph.matrix @ ranks)
        rounds, change = rounds + 1, np.abs(ranks - previous).max(initial=0.0)
    accounts, posts = np.split(ranks, [len(graph.accounts)])
    return Ranking(pd.Series(accounts, graph.accounts), pd.Series(posts, graph.posts), rounds, float(change))


def normalize(ranks: pd.Series) -> pd.Series:
    """10 · (rank − min) / (max − min). Where all ranks are equal, all weigh 10."""
    spread = ranks.max() - ranks.min()
    return 10 * ((ranks - ranks.min()) / spread) if spread > 1e-9 else pd.Series(10.0, ranks.index)
