"""Lays out the map of the repost communities. The result names no account."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

DOTS, LEAST_DOTS, NEIGHBOURS = 160, 6, 4
_SMALLEST, _LARGEST = 5, 26
# Every dot is tied weakly to its community's largest, and those to one another, so that none drifts off the map.
_TIE_WITHIN, _TIE_BETWEEN = 0.05, 0.01


def draw_communities(pairs: pd.DataFrame, communities: pd.Series) -> dict[int, dict[str, Any]]:
    """The `dots` and `links` of each community. `pairs` has each `account` and `author` it reposted, once.

    The dots are the most reposted accounts, and two attract as far as the same accounts repost both.
    """
    dots = _choose_dots(pairs, communities)
    alike = _compare_audiences(pairs, pd.Index(dots["author"]))
    links = nx.Graph()
    links.add_nodes_from(dots.index)
    for dot, nearest in enumerate(np.argsort(-alike, axis=1, kind="stable")[:, :NEIGHBOURS].tolist()):
        links.add_weighted_edges_from((dot, other, alike[dot, other]) for other in nearest if alike[dot, other])
    springs, hubs = links.copy(), dots.index.to_series().groupby(dots["community"]).transform("first")
    for dot, hub in hubs.items():
        other, tie = (0, _TIE_BETWEEN) if dot == hub else (hub, _TIE_WITHIN)
        if dot != other:
            springs.add_edge(dot, other, weight=alike[dot, other] + tie)
    places = {dot: place.round(3).tolist() for dot, place in nx.spring_layout(springs, seed=0, iterations=100).items()}
    dots["sizes"] = (_SMALLEST + (_LARGEST - _SMALLEST) * np.sqrt(dots["reposters"] / dots["reposters"].max())).round()
    return {
        community: {
            "dots": own[["reposters", "sizes"]].to_dict("list")
            | {"x": [places[dot][0] for dot in own.index], "y": [places[dot][1] for dot in own.index]},
            "links": [places[one] + places[other] for one, other in links.edges if one in own.index],
        }
        for community, own in dots.groupby("community")
    }


def _choose_dots(pairs: pd.DataFrame, communities: pd.Series) -> pd.DataFrame:
    """The most reposted of all, and a few of every community."""
    authors = pairs.groupby("author").size().reset_index(name="reposters")
    authors = authors.assign(community=authors["author"].map(communities)).dropna().astype({"community": int})
    authors = authors.sort_values("reposters", ascending=False, kind="stable", ignore_index=True)
    return authors[(authors.index < DOTS) | (authors.groupby("community").cumcount() < LEAST_DOTS)].reset_index(
        drop=True
    )


def _compare_audiences(pairs: pd.DataFrame, authors: pd.Index) -> np.ndarray:
    """The cosine between the authors' sets of reposters."""
    pairs = pairs[pairs["author"].isin(authors)]
    cells = authors.get_indexer(pairs["author"]), pd.factorize(pairs["account"])[0]
    audiences = sparse.csr_array((np.ones(len(pairs)), cells))
    shared = (audiences @ audiences.T).toarray()
    sizes = np.sqrt(shared.diagonal())
    return shared / np.outer(sizes, sizes) * (1 - np.eye(len(authors)))
