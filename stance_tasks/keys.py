"""Looks up texts in Arrow. pandas makes a Python object of each first, which is slow and holds the GIL."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Keys: TypeAlias = pd.Series | pd.Index


def find(keys: Keys, among: Keys) -> np.ndarray:
    """Each key's first position in `among`, or −1."""
    wanted, known = (pa.array(texts, pa.large_string()) for texts in (keys, among))
    return np.asarray(pc.index_in(wanted, known, skip_nulls=True).fill_null(-1))


def look_up(keys: Keys, values: pd.Series, missing: float = np.nan) -> np.ndarray:
    """The number that `values` has under each key."""
    return np.append(values.to_numpy(float), missing)[find(keys, values.index)]


def rename(keys: pd.Series, names: pd.Series) -> pd.Series:
    """The keys, with those that `names` has replaced."""
    if names.empty:
        return keys
    return pd.Series(names.array.take(find(keys, names.index), allow_fill=True), keys.index).fillna(keys)
