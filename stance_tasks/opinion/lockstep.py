"""Finds accounts that repeatedly repost the same post, or post near-identical text, within seconds of each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

SECONDS = 10
MIN_TIMES = 3
# Two very busy accounts meet by chance, so the meetings must also be this part of the busier one's records.
MIN_FRACTION = 0.05
# In a crowd, each account is paired with the next few in one fixed order. Work stays linear and partners recur.
_PARTNERS = 4


class Pairs(NamedTuple):
    """How many times each account acted together with each partner."""

    accounts: np.ndarray
    partners: np.ndarray
    times: np.ndarray


def pair_up(members: np.ndarray, times: pd.Series, keys: np.ndarray) -> Pairs:
    """`members` numbers each record's account.

    `keys` has a row per record. Two records are the same act if they share a key other than 0.
    """
    seconds = times.to_numpy("datetime64[s]").astype(np.int64)
    # An archive that gives only dates or hours cannot show who was within seconds of whom.
    has_clock = len(np.unique(seconds % 3600)) > 1
    accounts = members.max(initial=0) + 1
    records, column = np.nonzero((keys != 0) & has_clock)
    acts, _ = pd.factorize(keys[records, column])
    repeated = np.bincount(acts)[acts] > 1
    records, acts = records[repeated], acts[repeated]
    meetings = [
        _meet(records, acts << 32 | (seconds[records] + offset) // (2 * SECONDS), members) for offset in (0, SECONDS)
    ]
    record, partner = np.divmod(np.unique_counts(np.concatenate(meetings)).values, accounts)
    pairs, counts = np.unique_counts(members[record] * accounts + partner)
    return Pairs(*(column.astype(np.int32) for column in (*np.divmod(pairs, accounts), counts)))


def _meet(records: np.ndarray, bursts: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each record with each partner in its burst, as record × accounts + partner."""
    crowd = pd.DataFrame({"burst": bursts, "member": members[records], "record": records})
    crowd = crowd[crowd.duplicated("burst", keep=False)].drop_duplicates(["burst", "member"])
    burst, member, record = crowd.sort_values(["burst", "member"]).to_numpy(np.int64).T
    accounts = members.max(initial=0) + 1
    return np.concatenate(
        [(record[:-step] * accounts + member[step:])[burst[:-step] == burst[step:]] for step in range(1, _PARTNERS + 1)]
    )


def flag_lockstep(days: Sequence[Pairs], records: np.ndarray) -> np.ndarray:
    """Whether each voter is in lockstep, from the pairs of several days and each voter's number of records."""
    accounts, partners, times = map(np.concatenate, zip(*days, strict=True))
    pairs = sparse.csr_array((times, (accounts, partners)), (len(records), len(records))).tocoo()
    often = pairs.data >= MIN_TIMES
    ends = np.array([end[often] for end in pairs.coords])
    habitual = pairs.data[often] >= MIN_FRACTION * records[ends].max(axis=0)
    return np.bincount(ends[:, habitual].ravel(), minlength=len(records)) > 0
