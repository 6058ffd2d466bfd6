"""One day's records, reduced to what `combined` needs of them. Several windows share it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.opinion.lockstep import Pairs, pair_up
from stance_tasks.opinion.seeds import list_seeds
from stance_tasks.opinion.terms import Terms
from stance_tasks.study import Study
from stance_tasks.text.matching import TermFinder
from stance_tasks.text.tokens import Tokens


@dataclass(frozen=True)
class Activity:
    """The arrays have a row per row of `posts`, and a column per topic, seed or term.

    The frames name a voter by its place in `voters`, and a post by its place in `ids`.
    """

    voters: pd.Series
    ids: pd.Series
    posts: pd.DataFrame
    reposts: pd.DataFrame
    topics: np.ndarray
    stances: np.ndarray
    seeds: sparse.csr_array
    terms: sparse.csr_array
    seed_voters: list[pd.Series]
    pairs: Pairs


def name_voters(posts: pd.DataFrame) -> pd.Series:
    """Who votes with each post: its account, or the post itself where that is the unit."""
    return posts["account"].where(posts["unit"] == "account", posts["post"])


def digest_day(
    study: Study,
    posts: pd.DataFrame,
    tokens: Tokens,
    reposts: pd.DataFrame,
    accounts: pd.DataFrame,
    topics: pd.DataFrame,
    stances: pd.DataFrame,
) -> Activity:
    """`posts` has `post, account, unit, platform, context, time, language, sentiment`, and `subjective`: the
    probability that the post has a tone.

    `reposts` has `account, platform, time, repost_of`, and `votes`: whether it makes its account a voter.
    """
    posts = posts.assign(voter=name_voters(posts))
    reposts = reposts[reposts["account"].notna()]
    finder, terms = TermFinder(tokens), Terms(tokens)
    masked, carriers, seed_voters = np.zeros(len(tokens.codes), bool), [], []
    for seed in list_seeds(study):
        named = seed.find_accounts(accounts)
        written = posts["account"].isin(named).to_numpy()
        found = finder.locate([] if seed.is_account else [seed.text])
        masked |= found
        carriers.append(written | finder.posts_at(found))
        seed_voters.append(pd.concat([named, posts.loc[written, "voter"]]).drop_duplicates())
    keys = terms.key_copies()
    # In order of their names, so that an account's partners in a crowd are the same on every day.
    numbers, voters = pd.factorize(pd.concat([posts["voter"], reposts["account"]]), sort=True)
    places, ids = pd.factorize(pd.concat([posts["post"], reposts["repost_of"]]))
    (author, reposter), (post, original) = (np.split(it.astype(np.int32), [len(posts)]) for it in (numbers, places))
    posts = posts.assign(voter=author, post=post, copy=keys[:, 0], signed=posts["unit"] == "account")
    reposts = reposts.assign(voter=reposter, repost_of=original)
    pairs = _pair_accounts(posts, keys, reposts)
    return Activity(
        pd.Series(voters),
        pd.Series(ids),
        posts[["post", "voter", "signed", "platform", "context", "language", "sentiment", "subjective", "copy"]],
        reposts[["voter", "platform", "repost_of", "votes"]],
        topics[list(study.topics)].to_numpy(bool),
        stances.reindex(index=posts.index, columns=list(study.topics)).fillna(0).to_numpy(np.float32),
        sparse.csr_array(np.array(carriers, bool).reshape(len(carriers), len(posts)).T, dtype=np.float32),
        terms.count(masked),
        seed_voters,
        pairs,
    )


def _pair_accounts(posts: pd.DataFrame, keys: np.ndarray, reposts: pd.DataFrame) -> Pairs:
    own = (~posts["context"] & posts["signed"]).to_numpy()
    # Negative, so that no original's number is a text's key.
    originals = np.zeros((len(reposts), keys.shape[1]), np.int64)
    originals[:, 0] = -1 - reposts["repost_of"]
    records = pd.concat([posts.loc[own, ["voter", "time"]], reposts[["voter", "time"]]])
    return pair_up(records["voter"].to_numpy(np.int64), records["time"], np.vstack([keys[own], originals]))
