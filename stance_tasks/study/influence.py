"""The edge weights of the day's graph."""

from typing import Annotated, Self

from pydantic import BeforeValidator, NonNegativeFloat, model_validator

from stance_tasks.study.section import Section

DAMPING = 0.85


class Weights(Section):
    """The weight of each action (account → post) and of its reaction (post → account)."""

    posting: NonNegativeFloat = 0.3
    posted: NonNegativeFloat = 0.4
    sharing: NonNegativeFloat = 0.7
    shared: NonNegativeFloat = 0.1
    retweeting: NonNegativeFloat = 0.4
    retweeted: NonNegativeFloat = 0.1

    @model_validator(mode="after")
    def _refuse_divergence(self) -> Self:
        # One round trip, account → post → account, multiplies rank by at most this much.
        gain = (self.posting + self.sharing + self.retweeting) * (self.posted + self.shared + self.retweeted)
        if DAMPING**2 * gain >= 1:
            raise ValueError(
                "ranks may not converge with these weights: (posting + sharing + retweeting) × "
                f"(posted + shared + retweeted) is {gain:.2f}; keep it under {1 / DAMPING**2:.2f}"
            )
        return self


PRESETS = {
    "test1": Weights(),
    "test2": Weights(posting=0.7, sharing=0.3),
    "test3": Weights(posting=0.2, posted=0.2, sharing=0.8, retweeting=0.6),
    "test4": Weights(posted=0.2, shared=0.0, retweeting=0.8, retweeted=0.0),
}


def _find_preset(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.lower() not in PRESETS:
        raise ValueError(f'"{value}" is not a preset; use {", ".join(PRESETS)} or a table of weights')
    return PRESETS[value.lower()]


WeightsOrPreset = Annotated[Weights, BeforeValidator(_find_preset)]
