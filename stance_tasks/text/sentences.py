"""Cuts posts into sentences."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stance_tasks.text.tokenizer import LINK
from stance_tasks.text.tokens import as_arrow

_BREAK = "\x1e"
# A full stop ends no sentence after an initial or a title, as in "the U.S. Senate" or "Mr. Trump".
_ABBREVIATION = r"\b([A-Z]|Mrs?|Ms|Dr|Sen|Rep|Gov|Gen|St|Jr|vs)\. "
_END = r"""([.!?…]+["'”’)]*\s+|[。！？；]+[」』”）]*|[\r\n]+)"""
# Hashtags, handles and links at the end of a thought belong to it.
_TRAILER = rf"([^\r\n]){_BREAK}((?:(?:[#@][0-9A-Za-z_]+|{LINK})[ .!]*)+(?:[\r\n{_BREAK}]|$))"


def split_sentences(texts: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """All the sentences, as they were written, and the position of each one's post. Every post has at least one."""
    marked = pc.replace_substring_regex(as_arrow(texts), "[\x1e\x1f]", " ")
    marked = pc.replace_substring_regex(marked, _ABBREVIATION, "\\1.\x1f")
    marked = pc.replace_substring_regex(marked, r"([!?]+)([「『【\p{Han}])", rf"\1{_BREAK}\2")
    marked = pc.replace_substring_regex(marked, _END, rf"\1{_BREAK}")
    marked = pc.replace_substring_regex(marked, _TRAILER, r"\1\2")
    pieces = pc.split_pattern(pc.replace_substring(marked, "\x1f", " "), _BREAK)
    sentences = pd.Series(pc.utf8_trim_whitespace(pieces.flatten()), dtype="str")
    posts = pc.list_parent_indices(pieces).to_numpy()
    kept = (sentences != "").to_numpy() | (np.diff(posts, prepend=-1) > 0)
    return sentences[kept].reset_index(drop=True), posts[kept]
