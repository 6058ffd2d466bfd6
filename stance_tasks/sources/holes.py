"""Tells a hole in an archive from a quiet night."""

from datetime import datetime

import numpy as np
import pandas as pd

# A silence is a hole if it lasts an hour and would have held 7 records even at a twentieth of the day's pace.
_SHORTEST_HOLE = 1.0
_QUIET_PACE = 1 / 20
_MISSING_RECORDS = 7


def count_missing_hours(times: pd.Series, start: datetime, end: datetime) -> float:
    """The hours of the day that lie in holes."""
    hour = pd.Timedelta(hours=1)
    length = (end - start) / hour
    silences = np.diff(np.sort(np.concatenate([[0, length], (times - start) / hour])))
    long = silences[silences >= _SHORTEST_HOLE]
    # The pace while records were coming. An hour per burst keeps a few scattered posts from looking like bursts.
    pace = len(times) / max(length - long.sum(), len(long), 1)
    return float(long[long * pace * _QUIET_PACE >= _MISSING_RECORDS].sum())
