"""What the check steps share."""

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.day import Day
from stance_tasks.quality.validation import Check, run_checks
from stance_tasks.store.outputs import Output


class CheckFailedError(StanceError):
    """A blocking check failed. Running the step again would not help."""

    def __init__(self, outcomes: pd.DataFrame) -> None:
        failed = outcomes[outcomes["blocking"] & ~outcomes["passed"]]
        super().__init__(
            " ".join(
                f"Check {row.expectation} failed: expected that {row.meaning}, observed {row.observed:.4g}."
                for row in failed.itertuples()
            )
        )
        self.outcomes = outcomes


def enforce(day: Day, checks: list[Check]) -> Output:
    """Run the checks, and stop the day if a blocking one fails."""
    outcomes = run_checks(checks, day.study.warn_only)
    if (outcomes["blocking"] & ~outcomes["passed"]).any():
        raise CheckFailedError(outcomes)
    return Output(summary={"checks": outcomes.to_dict("records")})
