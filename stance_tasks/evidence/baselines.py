"""What the evidence paper compares its methods with."""

import numpy as np
from scipy import sparse

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.cotraining import fit_svm, label_by_seeds
from stance_tasks.evidence.keyterms import find_relevant
from stance_tasks.evidence.seeds import Seeds
from stance_tasks.evidence.standpoint import cut_at_one, sum_comments
from stance_tasks.evidence.views import view_words
from stance_tasks.study import Topic

EXAMPLES_A_SIDE = 20


def score_randomly(corpus: Corpus, topic: Topic) -> np.ndarray:
    """Favor, against and neutral are equally likely."""
    return cut_at_one(np.random.default_rng(0).uniform(-3, 3, len(corpus)))


def score_plain_svm(corpus: Corpus, topic: Topic) -> np.ndarray:
    """One SVM on the bag of words, SUP, UN_SUP and NEU. Posts with seeds stand in for the paper's 40 labelled ones."""
    seeds = Seeds.locate(corpus, topic)
    candidates, labels = label_by_seeds(corpus, seeds), np.zeros(len(corpus), int)
    for side in (1, -1):
        labels[np.random.default_rng(0).permutation(np.flatnonzero(candidates == side))[:EXAMPLES_A_SIDE]] = side
    comments = np.stack([corpus.per_post(kind) for kind in sum_comments(corpus, seeds)], axis=1)
    features = sparse.hstack([view_words(corpus), sparse.csr_array(comments)], format="csr")
    return fit_svm(features, labels) * find_relevant(corpus, seeds.anywhere)


def score_polarity_alone(corpus: Corpus, topic: Topic) -> np.ndarray:
    """A relevant post's whole lexicon score, with no transition to a standpoint."""
    polarity = corpus.sum_posts(corpus.polarity) * (-1 if topic.opposes_keywords else 1)
    return cut_at_one(polarity) * find_relevant(corpus, Seeds.locate(corpus, topic).anywhere)
