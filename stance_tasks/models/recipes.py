"""The settings that a network is trained with, the papers' among them, and what it is trained on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.models.classifier import Progress
from stance_tasks.models.examples import balance, prepare
from stance_tasks.models.network import Architecture
from stance_tasks.models.sentiment import LABELS, SENTIMENTS
from stance_tasks.models.vectors import ALPHA, blend_vectors, train_vectors
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.words import READINGS

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


@dataclass(frozen=True)
class Recipe:
    """`embeddings` are skip-gram vectors, `fixed` or `tuned` further, or start at `random`.

    Skip-gram passes over the posts until it has seen `words_to_read`, 5 to 40 times. `word_dropout` is the part of
    the words that training reads as unknown. With `averaging`, the model is the mean of about an epoch's weights.
    """

    architecture: Architecture = Architecture()  # noqa: RUF009
    embeddings: Literal["fixed", "tuned", "random"] = "tuned"
    vector_size: int = 96
    min_count: int = 3
    max_words: int = 60_000
    words_to_read: int = 2_000_000
    max_epochs: int = 8
    batch_size: int = 256
    learning_rate: float = 4e-3
    rate_decay: float = 0.65
    dropout: float = 0.3
    word_dropout: float = 0.0
    weight_decay: float | None = None
    averaging: bool = False

    def with_architecture(self, **changes: object) -> "Recipe":
        return replace(self, architecture=replace(self.architecture, **changes))  # type: ignore[arg-type]


SENTIMENT_PRESETS = {
    "default": Recipe(),
    "paper": Recipe(
        Architecture("paper", units=250, activation="softsign", pooling="last"),
        embeddings="fixed",
        vector_size=600,
        min_count=5,
        max_words=100_000,
        words_to_read=15_000_000,
        max_epochs=10,
        rate_decay=0.92,
        dropout=0.25,
        word_dropout=0.2,
        weight_decay=0.1,
        averaging=True,
    ),
}
# The third paper's networks.
CLASSIFIER_RECIPE = Recipe(
    Architecture(max_length=40, units=128, pooling="last"), "random", vector_size=128, min_count=2, max_epochs=12
)


def select_sentiments(posts: pd.DataFrame, preset: str, seed: int) -> pd.DataFrame:
    """The posts that a preset trains on. The paper's takes as many positive as negative ones, and no neutral."""
    if unknown := set(posts["label"]) - set(SENTIMENTS):
        raise StanceError(
            f'"{min(unknown)}" is not a sentiment. Map it onto {", ".join(LABELS)} with --rename,'
            " or use `stance train classifier`."
        )
    posts = posts.assign(label=posts["label"].map(SENTIMENTS))
    return balance(prepare(posts[posts["label"] != "neutral"]), seed) if preset == "paper" else prepare(posts)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`posts` and `validation` are as `examples.prepare` gives them. `soft` has `text` and a probability per label."""

    posts: pd.DataFrame
    language: str | None
    recipe: Recipe = Recipe()
    seed: int = 0
    validation: pd.DataFrame | None = None
    soft: pd.DataFrame | None = None
    unlabelled: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"))
    general_vectors: "KeyedVectors | None" = None
    alpha: float = ALPHA
    progress: Progress = lambda *_: None

    @cached_property
    def labels(self) -> list[str]:
        return sorted(set(self.posts["label"]))

    @cached_property
    def vectors(self) -> "KeyedVectors":
        """Skip-gram vectors of all the texts, blended with the general ones if there are any."""
        general, recipe = self.general_vectors, self.recipe
        if general is not None and self.alpha == 0:
            return general
        texts = pd.concat([self.posts["text"], self.unlabelled, None if self.soft is None else self.soft["text"]])
        corpus = tokenize(texts.drop_duplicates()).flat_map(READINGS[recipe.architecture.reading])
        size = recipe.vector_size if general is None else general.vector_size
        topic = train_vectors(
            corpus, size, recipe.min_count, recipe.max_words, recipe.words_to_read, self.seed, self.progress
        )
        return topic if general is None else blend_vectors(topic, general, self.alpha)
