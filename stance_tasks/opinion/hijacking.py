"""Finds a seed that does not stand for its side, by where the other seeds put its users."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from stance_tasks.opinion.seeds import Seed, measure_agreement

# A seed is set aside when fewer of its users than this are on its side without it.
_HIJACKED = 1 / 3
# With one other seed on its side, that one may be the wrong one, and put few accounts of any kind on the side. So the
# users must also be on it under this much as often as the accounts that use no seed.
_RARER = 0.6
# A seed that this part of the accounts use may be the topic's own name. The second part of them must be on its side.
_UBIQUITOUS, _UBIQUITOUS_AGREEMENT = 0.5, 0.6


def find_hijacked(
    seeds: Sequence[Seed], users: np.ndarray, active: np.ndarray, without: Mapping[int, np.ndarray | None]
) -> int | None:
    """The number of the worst such seed.

    `users` is voters × seeds. `without` has, for each seed in use, the sides that the others give on its topic.
    """
    on_side = Counter((seeds[number].topic, seeds[number].sign) for number in without)
    unseeded, shortfalls = active & ~users.any(axis=1), {}
    for number, sides in without.items():
        seed, uses = seeds[number], users[:, number]
        if sides is None or seed.is_account:
            continue
        if uses[active].mean() >= _UBIQUITOUS:
            bar = _UBIQUITOUS_AGREEMENT
        elif on_side[seed.topic, seed.sign] > 2:
            bar = _HIJACKED
        else:
            bar = np.fmin(_HIJACKED, _RARER * measure_agreement(seed, sides[unseeded]))
        if (agreement := measure_agreement(seed, sides[uses])) < bar:
            shortfalls[number] = agreement / bar
    return min(shortfalls, key=shortfalls.__getitem__, default=None)
