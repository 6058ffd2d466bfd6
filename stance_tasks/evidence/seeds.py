"""Where a topic's seeds and keywords stand in a corpus."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.opinion.seeds import Seed
from stance_tasks.study import Topic


def list_text_seeds(topic: Topic, side: int) -> list[str]:
    """An @account seed is left out: it stands for that account, not for the posts that mention it."""
    return [text for text in (topic.favor if side > 0 else topic.against) if not Seed("", side, text).is_account]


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
                corpus.locate(seed for seed in list_text_seeds(topic, side) if seed.startswith("#") == are_slogans)
                for side in (1, -1)
            )
            return (favor.astype(int) - against) * ~excluded

        slogans = find_sides(are_slogans=True)
        keywords = corpus.locate(topic.keywords) & ~excluded
        # In a post that names only a rival, a word such as "crooked" is about the rival.
        elsewhere = corpus.column("names_rival").astype(bool) & ~corpus.posts_at(keywords)
        words = find_sides(are_slogans=False) * (slogans == 0) * ~elsewhere[corpus.post_of_word]
        return cls(keywords & (words == 0) & (slogans == 0), words, slogans)

    @property
    def sides(self) -> np.ndarray:
        return self.words + self.slogans

    @property
    def anywhere(self) -> np.ndarray:
        return self.keywords | (self.sides != 0)


def side_of_posts(corpus: Corpus, sides: np.ndarray) -> np.ndarray:
    """+1 or −1 for each post whose marked words are all of that side. A post with both sides says nothing."""
    return corpus.posts_at(sides > 0).astype(int) - corpus.posts_at(sides < 0)
