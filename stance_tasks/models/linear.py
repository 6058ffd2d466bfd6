"""A linear classifier on n-grams, and on what pretrained models make of a post."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse, special

from stance_tasks.errors import StanceError
from stance_tasks.models.archive import pack, unpack
from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.network import FIRST_WORD, Encoded
from stance_tasks.models.ngrams import VIEWS, count_ngrams
from stance_tasks.models.transformer import Encoder
from stance_tasks.text.tokenizer import tokenize

_BATCH_SIZE = 5000


@dataclass(frozen=True, eq=False)
class Pretrained:
    """The models whose reading of a post is added to its n-grams."""

    sentiment: LstmModel | None = None
    encoders: Sequence[Encoder] = ()

    def describe(self, texts: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
        if self.sentiment:
            posts = self.sentiment.encode(tokenize(texts))
            yield "tone", self.sentiment.predict(posts)
            yield "meaning", _sum_up(posts, self.sentiment.weights["embeddings"])
        if self.encoders:
            yield "encoding", np.hstack([encoder.encode(texts) for encoder in self.encoders])


def _sum_up(posts: Encoded, embeddings: np.ndarray) -> np.ndarray:
    """The direction of each post's word vectors. Rare words, which come late in the vocabulary, count more."""
    ranks = np.arange(len(embeddings), dtype=np.float32)[:, None]
    means = posts.average(embeddings * np.log1p(ranks) ** 3 * (ranks >= FIRST_WORD))
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-9)


def weigh_ngrams(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """(1 + log count) · idf, with each row scaled to length 1."""
    values = (1 + np.log(counts.data)) * idf[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """softmax(`bias` + Σ features · `<view>.weights`). An n-gram view also has its `.hashes` and their `.idf`."""

    kind: ClassVar[str] = "linear"
    # This keeps a rare side from going unpredicted, and moves the probabilities little.
    balance: ClassVar[float] = 1 / 3

    language: str | None
    labels: list[str]
    arrays: dict[str, np.ndarray]
    pretrained: Pretrained
    card: dict[str, Any]

    def classify(self, texts: pd.Series) -> np.ndarray:
        logits = np.tile(self.arrays["bias"], (len(texts), 1))
        for start in range(0, len(texts), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            for view, features in self._describe(texts.iloc[rows]):
                logits[rows] += features @ self.arrays[f"{view}.weights"]
        return special.softmax(logits, axis=1)

    def _describe(self, texts: pd.Series) -> Iterator[tuple[str, Any]]:
        for view, counts in zip(VIEWS, count_ngrams(texts), strict=True):
            yield view, weigh_ngrams(counts[:, self.arrays[f"{view}.hashes"]], self.arrays[f"{view}.idf"])
        yield from self.pretrained.describe(texts)

    def to_bytes(self) -> bytes:
        """The sentiment model is packed too, so that a release with another starter changes nothing."""
        sentiment = self.pretrained.sentiment
        description = {name: getattr(self, name) for name in ("kind", "language", "labels", "card")}
        description["encoders"] = [{"name": it.name, "digest": it.digest} for it in self.pretrained.encoders]
        packed = {"sentiment": np.frombuffer(sentiment.to_bytes(), np.uint8)} if sentiment else {}
        return pack(description, self.arrays | packed)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        description, arrays = unpack(data)
        sentiment = LstmModel.from_bytes(arrays.pop("sentiment").tobytes()) if "sentiment" in arrays else None
        encoders = [Encoder(it["name"]) for it in description["encoders"]]
        for encoder, stored in zip(encoders, description["encoders"], strict=True):
            if encoder.digest != stored["digest"]:
                raise StanceError(f'The encoder "{encoder.name}" has changed since training. Train this model again.')
        pretrained = Pretrained(sentiment, encoders)
        return cls(description["language"], description["labels"], arrays, pretrained, description["card"])
