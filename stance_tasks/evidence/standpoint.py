"""The lexicon standpoint: the transition from a sentence's polarity to a side (equation 8)."""

import numpy as np

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.seeds import Seeds
from stance_tasks.study import Topic

CUT = 1.0
# A slogan alone clears the cut, as one ordinary word of praise does.
SLOGAN = 2.0


def sum_comments(corpus: Corpus, seeds: Seeds) -> np.ndarray:
    """SUP, UN_SUP and NEU of each sentence: its score, without the seeds' own, if it holds a seed of that kind."""
    comment = corpus.per_sentence(corpus.polarity * ~seeds.anywhere)
    kinds = (seeds.words > 0, seeds.words < 0, seeds.keywords)
    return np.stack([comment * (corpus.per_sentence(kind) > 0) for kind in kinds])


def score_sentences(corpus: Corpus, topic: Topic, seeds: Seeds) -> np.ndarray:
    """SUP − UN_SUP + NEU. Using a slogan counts for its side, whatever the sentence's tone."""
    supportive, unsupportive, neutral = sum_comments(corpus, seeds)
    standpoint = supportive - unsupportive + (-neutral if topic.opposes_keywords else neutral)
    slogans = corpus.per_sentence(seeds.slogans)
    return np.where(slogans != 0, SLOGAN * slogans, standpoint)


def cut_at_one(scores: np.ndarray) -> np.ndarray:
    """A score from −1 to 1 is neutral."""
    return np.where(np.abs(scores) > CUT, scores, 0.0)


def score_standpoint(corpus: Corpus, topic: Topic) -> np.ndarray:
    """Only sentences with a seed count, and a post with a seed is always relevant."""
    return cut_at_one(corpus.per_post(score_sentences(corpus, topic, Seeds.locate(corpus, topic))))
