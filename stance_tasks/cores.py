"""Spreads work over the cores. Threads do: NumPy, Arrow, TensorFlow, isal and Postgres run outside the GIL."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MAX_THREADS = 4


def count_threads(items: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(min(items, cores or 1, MAX_THREADS), 1)


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    with ThreadPoolExecutor(count_threads(len(items))) as pool:
        return list(pool.map(work, items))


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items. Another thread makes the next while the caller works on one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def collect_garbage_rarely() -> None:
    """By default it takes a fifth of the time of importing TensorFlow or parsing posts, and finds nothing."""
    gc.set_threshold(100_000)
