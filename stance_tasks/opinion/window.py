"""Several days of activity as sparse matrices with a row per voter."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.opinion.activity import Activity
from stance_tasks.opinion.lockstep import Pairs, flag_lockstep
from stance_tasks.opinion.spreading import RepostGraph
from stance_tasks.opinion.wording import Wording

# In a window of more posts than this, words are read only from the latest few of today's voters and reposted authors.
_MANY_POSTS, _LATEST_POSTS = 500_000, 10


class Window:
    """The last of the days is "today". An original whose author is unknown stands in as its own author."""

    def __init__(self, days: Sequence[Activity]) -> None:
        self._days = days
        self.posts = posts = pd.concat([day.posts for day in days], ignore_index=True)
        self._reposts = reposts = pd.concat([day.reposts for day in days], ignore_index=True)
        self.topics = np.vstack([day.topics for day in days])
        self.stances = np.vstack([day.stances for day in days])
        self.seeds = sparse.vstack([day.seeds for day in days], "csr")

        ids, places = _unite([day.ids for day in days])
        post = _renumber(places, [day.posts["post"] for day in days])
        repost_of = _renumber(places, [day.reposts["repost_of"] for day in days])
        standing = _resolve_posts(posts, post, len(ids))
        self._original = standing[repost_of]
        known = self._original >= 0
        self.voters, (*self._numbers, stand_ins) = _unite(
            [*(day.voters for day in days), pd.Series(ids[repost_of[~known]])]
        )
        self._author = _renumber(self._numbers, [day.posts["voter"] for day in days])
        self._reposter = _renumber(self._numbers, [day.reposts["voter"] for day in days])
        self._reposted = np.zeros(len(reposts), np.int64)
        self._reposted[known], self._reposted[~known] = self._author[self._original[known]], stand_ins

        self._kept = np.flatnonzero(standing[post] == np.arange(len(posts)))
        self._posts_today = np.flatnonzero(~posts["context"] & (posts.index >= len(posts) - len(days[-1].posts)))
        self._reposts_today = np.flatnonzero(reposts["votes"] & (reposts.index >= len(reposts) - len(days[-1].reposts)))
        # Voters × posts: what each wrote or reposted.
        self.voiced = self._link(self._kept, np.arange(len(reposts)))
        self.voiced_today = self._link(self._posts_today, self._reposts_today)
        self.wrote_today = self._link(self._posts_today, self._reposts_today[:0])
        self.repost_counts = np.bincount(self._reposter, minlength=len(self.voters))
        # 0 for a voter who is known only as the author of an original.
        self.records = self.repost_counts + np.bincount(self._author[~posts["context"]], minlength=len(self.voters))

    def _link(self, posts: np.ndarray, reposts: np.ndarray) -> sparse.csr_array:
        reposts = reposts[self._original[reposts] >= 0]
        ends = np.r_[self._author[posts], self._reposter[reposts]], np.r_[posts, self._original[reposts]]
        # 32-bit indices, or scipy would widen those of every matrix that this one is multiplied with.
        cells = ends[0].astype(np.int32), ends[1].astype(np.int32)
        return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(self.voters), len(self.posts)))

    @cached_property
    def mentions(self) -> np.ndarray:
        """Voters × topics: whether a voter with records wrote or reposted on the topic."""
        return (self.voiced @ self.topics > 0) & (self.records > 0)[:, None]

    @cached_property
    def graph(self) -> RepostGraph:
        return RepostGraph(self._reposter, self._reposted, len(self.voters))

    @cached_property
    def wording(self) -> Wording:
        read = self._kept
        if len(read) > _MANY_POSTS:
            matters = np.zeros(len(self.voters), bool)
            matters[np.r_[self._author[self._posts_today], self._reposter[self._reposts_today], self._reposted]] = True
            read = read[matters[self._author[read]]]
            later = pd.Series(read).groupby(self._author[read], sort=False).cumcount(ascending=False)
            read = read[later < _LATEST_POSTS]
        starts = np.cumsum([0, *(len(day.posts) for day in self._days)])
        by_day = np.split(read, np.searchsorted(read, starts[1:-1]))
        terms = [day.terms[rows - start] for day, rows, start in zip(self._days, by_day, starts, strict=False)]
        wrote = self._link(read, read[:0])[:, read]
        ages = np.repeat(np.arange(len(by_day))[::-1], list(map(len, by_day)))
        posts = self.posts[["copy", "subjective"]].iloc[read].assign(age=ages)
        return Wording(wrote, sparse.vstack(terms, "csr"), posts)

    @cached_property
    def seed_voters(self) -> list[np.ndarray]:
        """For each seed, the voters that it names."""
        named = [pd.concat(of_seed) for of_seed in zip(*(day.seed_voters for day in self._days), strict=True)]
        return [np.flatnonzero(self.voters.isin(names)) if len(names) else np.zeros(0, int) for names in named]

    def find_lockstep(self) -> np.ndarray:
        pairs = [
            Pairs(numbers[day.pairs.accounts], numbers[day.pairs.partners], day.pairs.times)
            for day, numbers in zip(self._days, self._numbers, strict=True)
        ]
        return flag_lockstep(pairs, self.records)

    def find_loose_reposters(self) -> np.ndarray:
        """Whether each voter today reposted a post that is unknown or names no topic."""
        elsewhere = ~np.append(self.topics.any(axis=1), False)[self._original[self._reposts_today]]
        return np.bincount(self._reposter[self._reposts_today[elsewhere]], minlength=len(self.voters)) > 0

    def describe_today(self) -> pd.DataFrame:
        """The `unit`, `platform` and most used `language` of today's voters, indexed by their row."""
        posts, reposts = self._posts_today, self._reposts_today
        languages = self.posts["language"].reindex(self._original[reposts]).fillna("und").array
        records = pd.concat(
            [
                self.posts[["signed", "platform", "language"]].iloc[posts].assign(row=self._author[posts]),
                self._reposts[["platform"]]
                .iloc[reposts]
                .assign(signed=True, language=languages, row=self._reposter[reposts]),
            ]
        )
        commonest = records.value_counts(sort=False).sort_values(ascending=False, kind="stable").index.to_frame(False)
        voters = commonest.drop_duplicates("row").set_index("row")
        return voters.assign(unit=pd.array(["post", "account"], "str").take(voters.pop("signed").astype(int)))


def _unite(names: list[pd.Series]) -> tuple[pd.Index, list[np.ndarray]]:
    """The distinct names of several lists, and where each list's are among them."""
    numbers, distinct = pd.factorize(pd.concat(names))
    return distinct, np.split(numbers.astype(np.int32), np.cumsum(list(map(len, names)))[:-1])


def _renumber(numbers: list[np.ndarray], columns: list[pd.Series]) -> np.ndarray:
    return np.concatenate([of_day[column] for of_day, column in zip(numbers, columns, strict=True)])


def _resolve_posts(posts: pd.DataFrame, ids: np.ndarray, size: int) -> np.ndarray:
    """The row that stands for each id (−1: none). Own beats context, and signed beats not."""
    order = np.lexsort([~posts["signed"].to_numpy(), posts["context"].to_numpy(bool)])
    best = np.full(size, len(order))
    np.minimum.at(best, ids[order], np.arange(len(order)))
    return np.append(order, -1)[best]
