"""How X writes the text of a post."""

import pandas as pd

from stance_tasks.sources.records import make_id

REPOST = r"(?s)^RT @(?P<handle>\w+)(?P<colon>:)?\s*(?P<text>.*)"
# The id of an original that is known only from the text of its reposts starts with this.
STAND_IN = "rt~"


def decode_entities(texts: pd.Series) -> pd.Series:
    """X escapes these three characters and no others."""
    escaped = texts.str.contains("&")
    return texts.mask(
        escaped, texts[escaped].str.replace("&lt;", "<").str.replace("&gt;", ">").str.replace("&amp;", "&")
    )


def flatten(texts: pd.Series) -> pd.Series:
    """Texts in a form that does not depend on what a tool did to their spaces and line breaks."""
    return texts.fillna("").str.replace(r"\s+", " ", regex=True).str.strip()


def name_original(handles: pd.Series, texts: pd.Series) -> pd.Series:
    keys = handles.fillna("").str.lower() + " " + flatten(decode_entities(texts))
    return keys.map({key: "rt" + make_id(key) for key in keys.unique()}).astype("str")
