"""How X writes the text of a post."""

import pandas as pd

REPOST = r"(?s)^RT @(?P<handle>\w+)(?P<colon>:)?\s*(?P<text>.*)"


def decode_entities(texts: pd.Series) -> pd.Series:
    """X escapes these three characters and no others."""
    return texts.str.replace("&lt;", "<").str.replace("&gt;", ">").str.replace("&amp;", "&")
