"""Reads whole columns of text as counts, flags and the parts of a pattern."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso"], False
)
_GROUPED = r"^(?P<digits>\d{1,3}(?:[,.' ’]\d{3})+)(?:[.,]0?0)?$"
_NUMBER = r"^(?P<number>\d{1,15}(?:[.,]\d+)?(?:[Ee]\+?0?\d)?) ?(?P<scale>[KkMm])?\+?$"


def extract(texts: pd.Series, pattern: str) -> pd.DataFrame:
    """A pattern's named groups, missing where empty. Unlike `Series.str.extract`, it takes linear time."""
    groups = pc.extract_regex(pa.array(texts, pa.large_string()), pattern)
    parts = pa.table({"": groups}).flatten().rename_columns([field.name for field in groups.type]).to_pandas()
    return parts.set_axis(texts.index).astype("str").replace("", None)


def normalize(texts: pd.Series) -> pd.Series:
    """With ordinary digits and single, ordinary spaces."""
    unusual = texts[~texts.str.isascii()]
    texts = texts.mask(texts.index.isin(unusual.index), unusual.str.normalize("NFKC"))
    return texts.str.replace(r"\s+", " ", regex=True).str.strip()


def parse_counts(texts: pd.Series) -> pd.Series:
    """Whole numbers, also as 1,234 or 12.0 or 1.2K. Anything else is missing."""
    plain = texts.str.fullmatch("[0-9]{1,15}")
    counts = texts.where(plain).astype("int64[pyarrow]").astype("Int64")
    rest = normalize(texts[~plain].dropna())
    if len(rest):
        parts = extract(extract(rest, _GROUPED)["digits"].str.replace(r"\D", "", regex=True).fillna(rest), _NUMBER)
        scale = parts["scale"].str.lower().map({"k": 1e3, "m": 1e6}).astype(float).fillna(1)
        numbers = parts["number"].str.replace(",", ".").astype(float) * scale
        counts = counts.fillna(numbers.where(numbers < 1e15).round().astype("Int64"))
    return counts


def parse_flags(texts: pd.Series) -> pd.Series:
    return texts.str.strip().str.lower().map(_FLAGS).astype("boolean")
