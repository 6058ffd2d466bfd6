"""Checks that the seeds reach enough of each side to carry a figure."""

import numpy as np

from stance_tasks.opinion.bayes import MIN_TEACHERS
from stance_tasks.opinion.odds import SURE
from stance_tasks.opinion.window import Window
from stance_tasks.study import Study

# Without a text model, seeds and graph must reach this part of the voters, or the second if a side has few seed users.
_MIN_REACH, _MIN_REACH_OF_FEW = 0.1, 0.25
# The less they reach, the less lopsided they may be, or the figure would only say whose seeds are the more popular.
# The smaller side needs this much of an even split: from the first with no reach, down to the second.
_MIN_MINORITY = 0.5, 0.05
# Among three or more rivals, those that the seeds miss may together get this part of the mentions.
_MINOR = 0.15


class NoBasisError(Exception):
    """The seeds cannot carry a figure. The message says why."""


def list_unused(known: np.ndarray) -> list[str]:
    """The sides whose seeds nobody used."""
    return [side for sign, side in ((1, "for"), (-1, "against")) if not (sign * known > 0).any()]


class Reach:
    """A failed check raises `NoBasisError`, unless its topic is a minor rival: that one is added to `unreached`."""

    def __init__(self, study: Study, window: Window) -> None:
        self._study, self._window = study, window
        self.unreached: list[str] = []

    def check_use(self, topic: str, known: np.ndarray) -> bool:
        """Whether accounts used seeds of both sides."""
        if unused := list_unused(known):
            self._fail(topic, f"no account used a seed {unused[0]} {topic}")
        return not unused

    def check_spread(self, topic: str, known: np.ndarray, sides: np.ndarray) -> None:
        """For the `sides` of a topic that has no words to go by."""
        study, window = self._study, self._window
        on_topic = window.mentions.any(axis=1) if study.is_contest else window.mentions[:, self._column(topic)]
        sides = sides[on_topic | (window.repost_counts * sides != 0)]
        favor, against = int((sides > 0).sum()), int((sides < 0).sum())
        reach, camps = (favor + against) / max(len(sides), 1), len(study.topics) if study.is_contest else 2
        few = min((sign * known >= SURE).sum() for sign in (1, -1)) < MIN_TEACHERS
        minority = max(_MIN_MINORITY[0] * (1 - reach), _MIN_MINORITY[1]) / camps
        if reach < (_MIN_REACH_OF_FEW if few else _MIN_REACH) or min(favor, against) / (favor + against) < minority:
            self._fail(
                topic,
                f"the seeds reach {favor} accounts for {topic} and {against} against it, of {len(sides)},"
                " and their words do not tell the sides apart",
            )

    def _fail(self, topic: str, reason: str) -> None:
        if not self._study.is_contest or len(self._study.topics) < 3:
            raise NoBasisError(reason)
        self.unreached.append(topic)
        mentions = self._window.mentions.sum(axis=0)
        if sum(mentions[self._column(it)] for it in self.unreached) >= _MINOR * mentions.sum():
            raise NoBasisError(f"the seeds miss {' and '.join(self.unreached)}" if self.unreached[1:] else reason)

    def _column(self, topic: str) -> int:
        return list(self._study.topics).index(topic)
