"""The language of each post."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from stance_tasks.text.tokenizer import LINK

# Platforms use these tags for posts without a language: only hashtags, mentions, media or emoji.
_NO_LANGUAGE = ["", "und", "zxx", "art", "qam", "qct", "qht", "qme", "qst"]
_SAME_LANGUAGE = {"in": "id", "iw": "he", "wuu": "zh", "yue": "zh"}
# How much likelier, in nats, another language must be before a post is taken out of the study's.
_LEAD = 12.0


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _detect(text: str, expected: Sequence[str]) -> str:
    if (best := _identifier().classify(text)[0]) in expected:
        return best
    ranking = [(_SAME_LANGUAGE.get(language, language), score) for language, score in _identifier().rank(text)]
    best, best_score = ranking[0]
    likeliest, score = next((pair for pair in ranking if pair[0] in expected), (expected[0], best_score))
    return best if best_score - score > _LEAD and best != "zxx" else likeliest


def identify_languages(texts: pd.Series, expected: Sequence[str], tags: pd.Series | None = None) -> pd.Series:
    """The platform's tag where there is one. Else the likeliest expected language, unless another is far likelier."""
    tags = pd.Series(index=texts.index, dtype="str") if tags is None else tags
    languages = tags.str.lower().str.replace(r"[-_].*", "", regex=True).replace(_SAME_LANGUAGE)
    untagged = languages.isna() | languages.isin(_NO_LANGUAGE)
    prose = texts[untagged].fillna("").str.replace(rf"{LINK}|[#@][0-9a-z_]+", " ", regex=True).str.lower().str[:300]
    detected = {text: _detect(text, expected) if text.strip() else expected[0] for text in prose.unique()}
    return languages.mask(untagged, prose.map(detected)).astype("str")
