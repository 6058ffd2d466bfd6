"""Describes a study's communities, and picks from each the hashtags and accounts that would make good seeds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from stance_tasks.opinion.backing import rate_backing
from stance_tasks.opinion.communities import find_communities, link_accounts, rank_hashtags
from stance_tasks.study import Study
from stance_tasks.text.matching import fold
from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import STOP_WORDS

COMMUNITIES, _SHOWN, _SEEDS_OF_A_KIND, _MOST_USED = 6, 6, 3, 30
# Camps are wanted, not the circles inside them.
_RESOLUTION = 0.6
_SMALLEST = 0.02
# With fewer repost links per account than this, accounts are grouped by the hashtags they share.
_FEW_LINKS = 0.1
# A hashtag that this part of the accounts use is the topic's own name.
_UBIQUITOUS = 0.45
# A seed has at least this part of its users, among the communities shown, in its own, and at least this part
# of the users of its community's best seed.
_PURE, _WELL_USED = 0.7, 0.1


@dataclass(frozen=True)
class Community:
    """`tone` is its accounts' mean sentiment on each topic, from −1 to +1. `backing` is `rate_backing`'s."""

    number: int
    accounts: int
    tone: dict[str, float]
    backing: dict[str, float]
    hashtags: list[str]
    words: list[str]
    top_accounts: list[str]
    posts: list[str]
    seeds: list[str]


class Camps(NamedTuple):
    """What the communities are `tied_by` (reposts or hashtags), the largest of them, and the most used hashtags."""

    tied_by: str
    communities: list[Community]
    hashtags: dict[str, int]


def describe_communities(
    study: Study, posts: pd.DataFrame, topics: pd.DataFrame, reposts: pd.DataFrame, handles: pd.Series
) -> Camps:
    """The communities of the accounts that wrote or reposted on a topic.

    `posts` has `post, account, text, tokens, sentiment`, and `topics` a row for each. `handles` is by account.
    """
    on_topic = posts[topics.any(axis=1)]
    involved = pd.concat([on_topic["account"], reposts["account"][reposts["repost_of"].isin(on_topic["post"])]])
    links, uses = (it[it["account"].isin(involved)] for it in (link_accounts(posts, reposts), _list_uses(posts)))
    is_hashtag = uses["hashtag"].str.startswith("#")
    by_reposts = len(links) >= _FEW_LINKS * on_topic["account"].nunique()
    tied_by, ties = ("reposts", links) if by_reposts else ("hashtags", _tie_by_hashtags(uses[is_hashtag]))
    most_used = uses.loc[is_hashtag, "hashtag"].value_counts().head(_MOST_USED).to_dict()
    if ties.empty:
        return Camps(tied_by, [], most_used)
    members = find_communities(ties, _RESOLUTION).loc[lambda it: ~it.index.str.startswith("#")]
    sizes = members.value_counts().loc[lambda it: it >= max(_SMALLEST * len(members), 3)]
    sizes = sizes.head(max(COMMUNITIES, len(study.topics) + 2))
    if sizes.empty:
        return Camps(tied_by, [], most_used)
    members = members[members.isin(sizes.index)]
    hashtags, words = rank_hashtags(members, uses[is_hashtag]), rank_hashtags(members, uses[~is_hashtag])
    reposted = links[["account"]].assign(hashtag="@" + links["author"].map(handles).astype("str")).dropna()
    leaders = rank_hashtags(members, reposted)
    posts = posts.assign(
        community=posts["account"].map(members), reposts=posts["post"].map(reposts["repost_of"].value_counts())
    )
    tones = topics.where(topics).astype(float).mul(posts["sentiment"].astype(float), axis=0)
    tones = tones.groupby(posts["account"]).mean()
    backing = rate_backing(study, members, tones, pd.concat([uses, reposted], ignore_index=True))
    tones = tones.groupby(members).mean().reindex(sizes.index)
    keywords = {f"#{fold(word)}".replace(" ", "") for topic in study.topics.values() for word in topic.keywords}
    communities = []
    for number, (community, size) in enumerate(sizes.items(), 1):
        own_tags, own_words, own_leaders = (it[it["community"] == community] for it in (hashtags, words, leaders))
        own_posts = posts[(posts["community"] == community) & topics.any(axis=1)]
        busiest = own_posts["account"].value_counts().index.map(handles).dropna()
        communities.append(
            Community(
                number,
                size,
                tones.loc[community].dropna().to_dict(),
                backing.loc[community].to_dict(),
                own_tags["hashtag"].head(_SHOWN).tolist(),
                own_words["hashtag"].head(_SHOWN).tolist(),
                (own_leaders["hashtag"].tolist() if by_reposts else [f"@{it}" for it in busiest[:_SHOWN]])[:_SHOWN],
                _pick_posts(own_posts, own_tags["hashtag"].head(_SEEDS_OF_A_KIND)),
                _pick_seeds(own_tags[~own_tags["hashtag"].isin(keywords)]) + _pick_seeds(own_leaders),
            )
        )
    return Camps(tied_by, communities, most_used)


def _list_uses(posts: pd.DataFrame) -> pd.DataFrame:
    """Rows of `account` and `hashtag`, which may also be a word."""
    tokens = Tokens.split(posts["tokens"]).flat_map(
        lambda token: [token.lower()] if token[0] == "#" or (token.isalpha() and token not in STOP_WORDS) else []
    )
    terms = pd.array(tokens.vocabulary, "str").take(tokens.codes)
    return (
        pd.DataFrame({"account": posts["account"].array.take(tokens.owners), "hashtag": terms})
        .dropna()
        .drop_duplicates()
    )


def _tie_by_hashtags(uses: pd.DataFrame) -> pd.DataFrame:
    users = uses.groupby("hashtag")["account"].transform("size")
    telling = uses[users.between(3, _UBIQUITOUS * uses["account"].nunique())]
    return telling.rename(columns={"hashtag": "author"})


def _pick_seeds(ranked: pd.DataFrame) -> list[str]:
    pure = ranked[ranked["purity"] >= _PURE]
    return pure.loc[pure["accounts"] >= _WELL_USED * pure["accounts"].max(), "hashtag"].head(_SEEDS_OF_A_KIND).tolist()


def _pick_posts(posts: pd.DataFrame, hashtags: pd.Series) -> list[str]:
    """The most reposted, then those with a typical hashtag; one to an account."""
    typical = sum((posts["tokens"].str.lower().str.contains(tag, regex=False) for tag in hashtags), 0)
    ranked = posts.assign(typical=np.sign(typical)).sort_values(["reposts", "typical"], ascending=False, kind="stable")
    return ranked.drop_duplicates("account")["text"].dropna().drop_duplicates().head(3).tolist()
