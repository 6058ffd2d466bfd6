"""Labelled posts: a frame of `text`, `label` and `group`. Posts of one group are never split between folds."""

import numpy as np
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.text.tokenizer import tokenize

FOLDS = 5
MAX_LABELS = 20
MIN_EXAMPLES = 10

_HAPPY = r"(?:[:=;]-?[)\]]+|[:=]-?D+\b|: \)|[😀😁😃😄😊☺🙂😍]" + "\ufe0f?)"
_SAD = r"(?:[:=]['-]?[(\[]+|: \(|[😞😟😠😡😢😭☹🙁]" + "\ufe0f?)"


def identify_copies(texts: pd.Series) -> pd.Series:
    """The same for every copy of a post, whatever its case, links, mentions and RT prefix."""
    words = tokenize(texts).flat_map(lambda token: () if token[0] == "@" or token == "rt" else (token.lower(),))
    return words.join().set_axis(texts.index)


def prepare(posts: pd.DataFrame) -> pd.DataFrame:
    """Group copies of a post unless the posts have groups, and refuse labels that nothing can be learned from."""
    posts = posts.reset_index(drop=True)
    copies = identify_copies(posts["text"])
    posts = posts.assign(group=posts["group"].fillna(copies) if "group" in posts else copies)
    counts = posts.groupby("label")["group"].nunique()
    if len(counts) < 2:
        raise StanceError(f"Training needs at least two labels, and these posts have {len(counts)}.")
    if len(counts) > MAX_LABELS:
        raise StanceError(
            f"There are {len(counts):,} labels and the limit is {MAX_LABELS}. Is --label the right column?"
        )
    if counts.min() < MIN_EXAMPLES:
        raise StanceError(
            f'The label "{counts.idxmin()}" has {counts.min()} distinct posts or groups and needs {MIN_EXAMPLES}.'
            " Label more, or merge it into another with --rename."
        )
    return posts


def assign_folds(posts: pd.DataFrame, folds: int, seed: int) -> np.ndarray:
    """Each post's fold. Groups are dealt out in turn, label by label, so that every fold has every label."""
    leading = posts.groupby("group", sort=False)["label"].transform("first")
    groups = leading.set_axis(posts["group"])[~posts["group"].duplicated().to_numpy()]
    dealt = groups.sample(frac=1, random_state=seed).sort_values(kind="stable").index
    return dealt.get_indexer(posts["group"]) % folds


def hold_out(posts: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Nine tenths to train on, and one to validate on."""
    held = assign_folds(posts, 10, seed) == 0
    return posts[~held], posts[held]


def set_apart(posts: pd.DataFrame, validation: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The posts that are no copy of a validation post, and the validation posts."""
    if unknown := set(validation["label"]) ^ set(posts["label"]):
        raise StanceError(f'The label "{min(unknown)}" must be in both the training and the validation posts.')
    return prepare(posts[~identify_copies(posts["text"]).isin(identify_copies(validation["text"]))]), validation


def label_by_emoticons(texts: pd.Series) -> pd.DataFrame:
    """Distinct posts with only happy or only sad emoticons, labelled by them and with them removed."""
    happy, sad = texts.str.contains(_HAPPY), texts.str.contains(_SAD)
    posts = pd.DataFrame(
        {
            "text": texts.str.replace(f"{_HAPPY}|{_SAD}", " ", regex=True),
            "label": np.where(happy, "positive", "negative"),
        }
    )[happy != sad]
    if posts.empty:
        raise StanceError(f"None of the {len(texts):,} posts has a happy or sad emoticon to take a label from.")
    return posts[~identify_copies(posts["text"]).duplicated()]


def balance(posts: pd.DataFrame, seed: int) -> pd.DataFrame:
    """As many posts of each label as the rarest has."""
    size = posts["label"].value_counts().min()
    return posts.groupby("label").sample(size, random_state=seed).sort_index().reset_index(drop=True)
