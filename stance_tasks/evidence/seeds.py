"""Where a topic's seeds and keywords stand in a corpus."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.study import Topic

# An @account seed stands for that account, not for the posts that mention it.
_ACCOUNT = re.compile(r"(\w+:)?@")


def list_text_seeds(seeds: tuple[str, ...]) -> list[str]:
    return [seed for seed in seeds if not _ACCOUNT.match(seed)]


@dataclass(frozen=True)
class Seeds:
    """Per word: whether it is a keyword, and the side (+1, −1 or 0) of the word seed or #slogan that it is part of."""

    keywords: np.ndarray
    words: np.ndarray
    slogans: np.ndarray

    @classmethod
    def locate(cls, corpus: Corpus, topic: Topic) -> Self:
        excluded = corpus.locate(topic.exclude)

        def find_sides(are_slogans: bool) -> np.ndarray:
            favor, against = (
                corpus.locate(seed for seed in list_text_seeds(seeds) if seed.startswith("#") == are_slogans)
                for seeds in (topic.favor, topic.against)
            )
            return (favor.astype(int) - against) * ~excluded

        slogans = find_sides(are_slogans=True)
        words = find_sides(are_slogans=False) * (slogans == 0)
        return cls(corpus.locate(topic.keywords) & ~excluded & (words == 0) & (slogans == 0), words, slogans)

    @property
    def sides(self) -> np.ndarray:
        return self.words + self.slogans

    @property
    def anywhere(self) -> np.ndarray:
        return self.keywords | (self.sides != 0)


def side_of_posts(corpus: Corpus, sides: np.ndarray) -> np.ndarray:
    """+1 or −1 for each post whose marked words are all of that side. A post with both sides says nothing."""
    return corpus.posts_at(sides > 0).astype(int) - corpus.posts_at(sides < 0)
