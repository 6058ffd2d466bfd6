"""The bipartite graph of one day's accounts and posts (equation 3)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.study.influence import Weights

REACTIONS = {"posting": "posted", "sharing": "shared", "retweeting": "retweeted"}


@dataclass(frozen=True)
class Graph:
    """Nodes are the accounts, then the posts. `matrix[j, i]` is the weight of the edge i → j."""

    accounts: pd.Index
    posts: pd.Index
    matrix: sparse.csr_array


def build_graph(actions: dict[str, pd.DataFrame], weights: Weights) -> Graph:
    """`actions` holds the `account` and `post` of every posting, sharing and retweeting.

    A post whose author is unknown has no account in `posting`: it is a node without that edge.
    """
    pairs = pd.concat([actions[action][["account", "post"]] for action in REACTIONS], ignore_index=True)
    kinds = np.repeat(list(range(len(REACTIONS))), [len(actions[action]) for action in REACTIONS])
    account_nodes, accounts = pd.factorize(pairs["account"])
    post_nodes, posts = pd.factorize(pairs["post"])
    size = len(accounts) + len(posts)
    matrix = sparse.csr_array((size, size))
    for kind, (action, reaction) in enumerate(REACTIONS.items()):
        rows = (kinds == kind) & (account_nodes >= 0)
        # Acting twice on one post is one edge.
        account, post = np.divmod(pd.unique(account_nodes[rows] * size + post_nodes[rows] + len(accounts)), size or 1)
        matrix += _weigh_edges(account, post, getattr(weights, action), size)
        matrix += _weigh_edges(post, account, getattr(weights, reaction), size)
    return Graph(accounts, posts, matrix)


def _weigh_edges(sources: np.ndarray, targets: np.ndarray, weight: float, size: int) -> sparse.csr_array:
    """w(e) = the weight of e's type / its source's out-degree in that type."""
    out_degree = np.bincount(sources, minlength=size)
    return sparse.csr_array((weight / out_degree[sources], (targets, sources)), shape=(size, size))
