"""A step, and the day that it works on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.pipeline.models import ModelReference
from stance_tasks.store.batches import Intake
from stance_tasks.store.database import Database
from stance_tasks.store.outputs import Output, load_frame
from stance_tasks.study import Study
from stance_tasks.text.tokens import Tokens


@dataclass
class StoredDay:
    """The outputs of one day's steps."""

    db: Database
    study: Study
    date: date
    outputs: dict[str, int] = field(default_factory=dict)
    summaries: dict[str, dict[str, Any]] = field(default_factory=dict)
    frames_at_hand: dict[str, pd.DataFrame] = field(default_factory=dict)

    def frame(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """A frame that one of the steps made. docs/architecture.md lists them."""
        if name in self.frames_at_hand:
            return self.frames_at_hand[name][columns or slice(None)]
        return load_frame(self.db, list(self.outputs.values()), name, columns)

    def tokens(self) -> Tokens:
        """Those of each row of `posts`."""
        offsets = np.concatenate([[0], np.cumsum(self.frame("texts", ["length"])["length"])])
        return Tokens(self.frame("vocabulary")["token"].tolist(), self.frame("tokens")["code"].to_numpy(), offsets)


@dataclass(kw_only=True)
class Day(StoredDay):
    """A day being worked on, with everything besides the study that its outputs depend on."""

    intakes: list[Intake]
    models: dict[str, ModelReference]
    classifiers: dict[str, ModelReference]
    is_over: bool

    @property
    def records(self) -> int:
        return sum(intake.records for intake in self.intakes)


@dataclass(frozen=True)
class Step:
    """`compute` may read only the outputs of `needs` and the `settings`, or it would miss a change.

    Raise `version` when `compute` would give another result. The steps in `after` must pass first, but are not read.
    """

    name: str
    compute: Callable[[Day], Output]
    needs: tuple["Step", ...] = ()
    after: tuple["Step", ...] = ()
    settings: Callable[[Day], object] = lambda day: None
    version: int = 1
