"""The job `sorts`: PyTorch on a card or NumPy on the CPU, and Bottleneck's moving median on one core beside either."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from protocol import Race, best_seconds, run_chosen

LENGTH = 2**26
ON_GPU = os.environ.get("PEER_DEVICE") == "gpu"


def normal(dtype: str, *shape: int) -> Any:
    return np.random.default_rng(1).standard_normal(shape, np.dtype(dtype))


def on_card(function: str, x: Any) -> float:
    import torch
    from kernel_time import kernel_seconds

    resident = torch.from_numpy(x).cuda()

    def call() -> None:
        getattr(torch, function)(resident)
        torch.cuda.synchronize()

    best = best_seconds(call, 0.3)
    return kernel_seconds(call, 3) or best


def sort(function: str, dtype: str, *shape: int) -> Callable[[Race], None]:
    def run(race: Race) -> None:
        if ON_GPU and race.admits("torch"):
            race.record("torch", on_card(function, normal(dtype, *shape)))
        elif not ON_GPU and race.admits("numpy"):
            call = partial(getattr(np, function), normal(dtype, *shape))
            race.record("numpy", best_seconds(call, 1))

    return run


def moving_median(window: int, race: Race) -> None:
    if race.admits("bottleneck"):
        try:
            from bottleneck import move_median
        except ImportError as missing:
            race.record_failure("bottleneck", missing)
            return
        call = partial(move_median, normal("f4", 10**7), window)
        race.record("bottleneck", best_seconds(call, 1))


if __name__ == "__main__":
    run_chosen(
        __doc__,
        {
            "sorts/f32": sort("sort", "f4", LENGTH),
            "sorts/f64": sort("sort", "f8", LENGTH),
            "sorts/argsort": sort("argsort", "f4", LENGTH),
            "sorts/rows": sort("sort", "f4", 50000, 1000),
            "sorts/median": sort("median", "f4", LENGTH),
            "sorts/moving-median/101": partial(moving_median, 101),
            "sorts/moving-median/10001": partial(moving_median, 10001),
        },
    )
