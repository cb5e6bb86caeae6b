"""The cases of `filters` that `scipy.signal.lfilter` can do, on a CPU. Each channel gets a thread."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from protocol import THREADS, Race, best_seconds, run_chosen
from scipy import signal

LENGTH = 2**26
FIRST_ORDER = (1, -0.875)
SECOND_ORDER = (1, -1.25, 0.625)


def lfilter(
    denominator: Sequence[float], dtype: str, channels: int = 1
) -> Callable[[Race], None]:
    def run(race: Race) -> None:
        if os.environ.get("PEER_DEVICE") == "gpu" or not race.admits("scipy"):
            return
        x = np.random.default_rng(0).random((channels, LENGTH // channels))
        x, b, a = x.astype(dtype), np.ones(1, dtype), np.array(denominator, dtype)
        with ThreadPoolExecutor(THREADS) as pool:
            seconds = best_seconds(
                lambda: list(pool.map(lambda row: signal.lfilter(b, a, row), x)), 2
            )
        race.record("scipy", seconds)

    return run


if __name__ == "__main__":
    run_chosen(
        __doc__,
        {
            "filters/first-order/f32": lfilter(FIRST_ORDER, "f4"),
            "filters/second-order/f32": lfilter(SECOND_ORDER, "f4"),
            "filters/first-order/f64": lfilter(FIRST_ORDER, "f8"),
            "filters/second-order/f64": lfilter(SECOND_ORDER, "f8"),
            "filters/channels": lfilter(SECOND_ORDER, "f4", 8),
        },
    )
