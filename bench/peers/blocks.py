"""Shares blocks of an array among threads, for libraries that use only one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from protocol import THREADS

pool = ThreadPoolExecutor(THREADS)


def each_block(
    work: Callable[[slice], Any], length: int, most: int | None = None
) -> list[Any]:
    """An even share for each thread, or less, where temporaries should stay in the cache."""
    step = min(-(-length // THREADS), most or length)
    return list(
        pool.map(
            work,
            [
                slice(start, min(start + step, length))
                for start in range(0, length, step)
            ],
        )
    )


def by_rows(formula: Callable[[Any], Any], x: Any, most: int | None = None) -> Any:
    return np.concatenate(each_block(lambda rows: formula(x[rows]), len(x), most))
