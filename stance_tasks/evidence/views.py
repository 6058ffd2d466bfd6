"""What the co-trained SVMs see of a post: its content in three ways (equations 3 to 7), and its counts."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.text.chinese import simplify
from stance_tasks.text.matching import fold

VECTOR_SIZE = 100


def view_counts(corpus: Corpus) -> np.ndarray:
    """Likes, shares and comments, on a log scale and standardized."""
    counts = np.log1p(np.stack([corpus.column(name).clip(0) for name in ("likes", "shares", "comments")], axis=1))
    return (counts - counts.mean(axis=0)) / counts.std(axis=0).clip(1e-9)


def view_words(corpus: Corpus) -> sparse.csr_array:
    """Equation 3: the bag of words."""
    return corpus.whole_bag


def view_vectors(corpus: Corpus) -> np.ndarray:
    """Equation 4: the mean vector of a post's words."""
    bag = view_words(corpus)
    return bag @ _train_vectors(corpus) / bag.sum(axis=1).clip(1)[:, None]


def view_dependencies(corpus: Corpus) -> np.ndarray:
    """Equations 5 to 7: the mean, over a post's sentences, of the mean vector of the root and its dependents."""
    vectors = _train_vectors(corpus)
    codes = {word: code for code, word in enumerate(corpus.words.vocabulary)}
    sums, sentences = np.zeros((len(corpus), VECTOR_SIZE)), np.zeros(len(corpus))
    for post, root in _find_roots(corpus):
        heads = {fold(token.text) for token in (root, *root.children)}
        if known := sorted(codes[word] for word in heads if word in codes):
            sums[post] += vectors[known].mean(axis=0)
            sentences[post] += 1
    return sums / sentences.clip(1)[:, None]


def _train_vectors(corpus: Corpus) -> np.ndarray:
    """A skip-gram vector for each word of the vocabulary, learnt from the corpus itself."""
    from gensim.models import Word2Vec

    # One worker, because several make the result depend on thread timing.
    model = Word2Vec(list(corpus.words.to_lists()), vector_size=VECTOR_SIZE, sg=1, min_count=1, seed=0, workers=1)
    return model.wv[corpus.words.vocabulary]


def _find_roots(corpus: Corpus) -> Iterator[tuple[int, Any]]:
    for language in corpus.languages.unique():
        if name := find_parser(language):
            texts = corpus.posts["text"][corpus.languages == language].fillna("")
            texts = texts.map(simplify) if language == "zh" else texts
            for post, parsed in zip(texts.index, _load_parser(name).pipe(texts), strict=True):
                yield from ((post, sentence.root) for sentence in parsed.sents)


@cache
def find_parser(language: str) -> str | None:
    """The name of an installed spaCy pipeline for the language."""
    names = entry_points(group="spacy_models").names if find_spec("spacy") else set()
    return min((name for name in names if name.startswith(f"{language}_")), default=None)


@cache
def _load_parser(name: str) -> Any:
    import spacy

    return spacy.load(name, exclude=["ner", "lemmatizer"])
