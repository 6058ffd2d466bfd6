"""Picks each side's best posts, and its keyterms."""

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.errors import StanceError
from stance_tasks.evidence.adaptive import find_leanings
from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.keyterms import find_on_topic, rank_terms
from stance_tasks.evidence.methods import list_methods
from stance_tasks.evidence.seeds import Seeds
from stance_tasks.evidence.standpoint import score_sentences
from stance_tasks.study import Topic

SIDES = {"favor": 1, "against": -1}
# Posts that share this fraction of their words are near-duplicates.
ALIKE = 0.6
POSTS_AN_ACCOUNT = 3


class Verdicts:
    """What one method makes of a corpus for one topic. Its methods take `among`, the posts that may be shown."""

    def __init__(self, corpus: Corpus, topic: Topic, method: str = "adaptive") -> None:
        self._corpus, self._seeds = corpus, Seeds.locate(corpus, topic)
        scores, self._sentences, self._leanings = find_leanings(corpus, topic)
        self._pooled = method == "adaptive"
        if not self._pooled:
            scores, self._sentences = _score_by(method, corpus, topic), score_sentences(corpus, topic, self._seeds)
        self.scores = scores * find_on_topic(corpus, self._seeds.anywhere)

    @property
    def basis(self) -> str:
        """The best signal that there was."""
        if self._pooled and self._corpus.column("classified").any():
            return "labels"
        has_sides = self._pooled and self._corpus.column("account_side").any()
        return "seeds" if has_sides or self._seeds.sides.any() else "tone"

    def pick_posts(self, side: int, among: np.ndarray, top: int) -> pd.DataFrame:
        """The best first: `row` in the corpus, `score`, `sentence` and `copies`, which counts the post itself."""
        posts = self._corpus.posts
        rows = np.flatnonzero(among & (self.scores * side > 0))
        rows = rows[np.argsort(-self.scores[rows] * side, kind="stable")]
        authors = np.full(len(rows), -1)
        if "account" in posts and "unit" in posts:
            authors = pd.factorize(posts["account"].where(posts["unit"] == "account").iloc[rows])[0]
        words = self._corpus.bag(self._corpus.words.mark(lambda word: word[0] == "#" or word[0].isalnum()))
        groups = _fold_alike(words[rows], authors, top)
        copies = self._corpus.column("copies").clip(1)[rows]
        picked = [(rows[it[0]], self._find_sentence(rows[it[0]], side), int(copies[it].sum())) for it in groups]
        evidence = pd.DataFrame(picked, columns=["row", "sentence", "copies"]).astype({"row": int, "copies": int})
        return evidence.assign(score=np.abs(self.scores[evidence["row"]]))

    def pick_keyterms(self, side: int, among: np.ndarray, top: int) -> pd.DataFrame:
        """The terms near the seeds in this side's posts that lean its way: `term`, `score`, `leaning` and `posts`."""
        corpus = self._corpus
        of_side = (among & (self.scores * side > 0))[corpus.post_of_word]
        ranks = rank_terms(corpus, self._seeds.anywhere & of_side) * (self._leanings * side > 0)
        ranks[corpus.words.codes[self._seeds.anywhere]] = 0
        best = np.argsort(-ranks, kind="stable")[: min(top, np.count_nonzero(ranks))]
        return pd.DataFrame(
            {
                "term": [corpus.spell(code, of_side) for code in best],
                "score": ranks[best] / (ranks.max(initial=0) or 1),
                "leaning": self._leanings[best],
                "posts": (corpus.column("copies").clip(1) @ corpus.bag(of_side))[best].astype(int),
            }
        )

    def _find_sentence(self, row: int, side: int) -> str:
        start, end = np.searchsorted(self._corpus.post_of_sentence, [row, row + 1])
        return self._corpus.sentences.iloc[start + np.argmax(self._sentences[start:end] * side)]


def _score_by(method: str, corpus: Corpus, topic: Topic) -> np.ndarray:
    methods = list_methods(corpus.languages.unique())
    if method not in methods:
        raise StanceError(
            f'The evidence method "{method}" needs a parser for each of the study\'s languages. '
            "Install the extra `parser`, then a pipeline, as in `python -m spacy download en_core_web_sm`."
        )
    return methods[method](corpus, topic)


def _fold_alike(words: sparse.csr_array, authors: np.ndarray, top: int) -> list[np.ndarray]:
    """Going down the rows, group each with the later ones like it. An author (−1: none) leads only a few groups."""
    sizes = words.sum(axis=1)
    unfolded, may_lead = np.ones(len(sizes), bool), np.ones(len(sizes), bool)
    groups: list[np.ndarray] = []
    while len(groups) < top and (may_lead & unfolded).any():
        leader = np.argmax(may_lead & unfolded)
        shared = words @ words[[leader]].toarray()[0]
        unfolded[leader] = False
        alike = np.flatnonzero(unfolded & (shared >= ALIKE * (sizes + sizes[leader] - shared)) & (shared > 0))
        unfolded[alike] = False
        groups.append(np.array([leader, *alike]))
        if authors[leader] >= 0 and sum(authors[group[0]] == authors[leader] for group in groups) == POSTS_AN_ACCOUNT:
            may_lead[authors == authors[leader]] = False
    return groups
