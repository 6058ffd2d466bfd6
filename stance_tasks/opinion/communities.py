"""The groups of accounts that repost one another, and what is typical of each."""

import numpy as np
import pandas as pd

from stance_tasks.keys import find, look_up

# Louvain in networkx takes a few seconds for this many links. Accounts outside them join their neighbours.
MAX_LINKS = 40_000
_MIN_USERS = 3


def link_accounts(posts: pd.DataFrame, reposts: pd.DataFrame) -> pd.DataFrame:
    """How many `times` each `account` reposted each other `author`. Originals of unknown authors are left out."""
    signed = posts[posts["account"].notna()]
    authors = signed["account"].array.take(find(reposts["repost_of"], signed["post"]), allow_fill=True)
    links = pd.DataFrame({"account": reposts["account"], "author": authors})
    links = links[links["account"] != links["author"]].dropna()
    return links.groupby(["account", "author"]).size().reset_index(name="times")


def find_communities(links: pd.DataFrame, resolution: float = 1.0) -> pd.Series:
    """Each account's community, numbered from 1 by size. A lower `resolution` gives fewer and larger ones."""
    import networkx

    codes, accounts = pd.factorize(pd.concat([links["account"], links["author"]]), sort=True)
    ends = codes.reshape(2, -1)
    # The links between the best connected accounts carry the structure.
    core = np.argsort(-np.bincount(codes)[ends].min(axis=0), kind="stable")[:MAX_LINKS]
    graph = networkx.Graph(ends[:, core].T.tolist())
    community = np.full(len(accounts), -1)
    for number, members in enumerate(networkx.community.louvain_communities(graph, resolution=resolution, seed=0)):
        community[list(members)] = number
    neighbours = pd.DataFrame({"account": ends.ravel(), "other": ends[::-1].ravel()})
    for _ in range(2):
        known = neighbours.assign(other=community[neighbours["other"]])
        known = known[(known["other"] >= 0) & (community[known["account"]] < 0)]
        commonest = known.value_counts().reset_index().drop_duplicates("account")
        community[commonest["account"]] = commonest["other"]
    found = pd.Series(community, accounts.rename("account"), name="community")[community >= 0]
    return found.map({old: new for new, old in enumerate(found.value_counts().index, 1)}).astype(int)


def rank_hashtags(communities: pd.Series, uses: pd.DataFrame) -> pd.DataFrame:
    """From rows of `account` and `hashtag`: each `community`'s hashtags, the most typical first.

    `accounts` counts its members who use one, and `purity` is their part of all the users in any community.
    """
    uses = uses.assign(community=look_up(uses["account"], communities, 0).astype(int)).query("community > 0")
    uses = uses.drop_duplicates()
    table = uses.groupby(["community", "hashtag"]).size().reset_index(name="accounts")
    table["purity"] = table["accounts"] / table.groupby("hashtag")["accounts"].transform("sum")
    expected = table["community"].map(uses.drop_duplicates("account")["community"].value_counts(normalize=True))
    lift = table["purity"] / expected
    # Poisson deviance: how surprising the count is, if every community used the hashtag alike.
    table["merit"] = table["accounts"] * (np.log(lift) - 1 + 1 / lift)
    typical = table[(table["accounts"] >= _MIN_USERS) & (lift > 1)]
    return typical.sort_values(["community", "merit", "hashtag"], ascending=[True, False, True]).drop(columns="merit")
