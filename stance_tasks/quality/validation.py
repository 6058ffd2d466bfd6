"""Runs checks through Great Expectations."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

OUTCOME_COLUMNS = ["expectation", "passed", "blocking", "observed", "meaning"]
# A GX context holds one active batch, so two threads would check each other's.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Check:
    """Every value must lie between `low` and `high`, or be `unique`. `values` is one measure, or one per row."""

    name: str
    meaning: str
    values: pd.Series | float
    low: Any = None
    high: Any = None
    unique: bool = False
    blocking: bool = True


@cache
def _batch_definition() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )

    # An ephemeral context writes no file, and so no connection string.
    settings = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        progress_bars=ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(settings, mode="ephemeral")
    return (
        context.data_sources.add_pandas("stance")
        .add_dataframe_asset("step")
        .add_batch_definition_whole_dataframe("day")
    )


def find_faults(check: Check) -> pd.Index:
    """The labels of the values that break the check. Missing values break none."""
    from great_expectations import expectations

    values = check.values if isinstance(check.values, pd.Series) else pd.Series([check.values])
    expectation = (
        expectations.ExpectColumnValuesToBeUnique(column="value")
        if check.unique
        else expectations.ExpectColumnValuesToBeBetween(column="value", min_value=check.low, max_value=check.high)
    )
    with _ONE_AT_A_TIME:
        batch = _batch_definition().get_batch({"dataframe": values.to_frame("value")})
        outcome = batch.validate(expectation, result_format="COMPLETE")
    if "unexpected_count" not in outcome.result:
        raise RuntimeError(f"The check {check.name} could not run: {outcome.exception_info}")
    return pd.Index(outcome.result["unexpected_index_list"])


def run_checks(checks: Sequence[Check], warn_only: Collection[str]) -> pd.DataFrame:
    """One row of `results.checks` per check."""
    outcomes = []
    for check in checks:
        faults = len(find_faults(check))
        observed = faults if isinstance(check.values, pd.Series) else check.values
        blocking = check.blocking and check.name not in warn_only
        outcomes.append((check.name, faults == 0, blocking, float(observed), check.meaning))
    return pd.DataFrame(outcomes, columns=OUTCOME_COLUMNS)
