"""The job `paths`: torch.compile on a GPU, and Numba on the CPU. Each draws random numbers in its own way."""

import os
from collections.abc import Callable
from typing import Any

from protocol import THREADS, Race, best_seconds, run_chosen

os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
os.environ["NUMBA_NUM_THREADS"] = str(THREADS)

BATCHES, PATHS, STEPS = 100, 10_000, 250
START, STRIKE, BARRIER, VOLATILITY = 100.0, 100.0, 120.0, 0.01
OPTIONS = ("european", "asian", "barrier")


def in_torch(option: str, paths: int) -> Callable[[], Any]:
    """A price is the exponential of a sum, which spares most exponentials."""
    import torch

    def price() -> Any:
        moves = VOLATILITY * torch.randn(BATCHES, paths, STEPS, device="cuda")
        if option == "asian":
            end = START * moves.cumsum(-1).exp().mean(-1)
        else:
            end = START * moves.sum(-1).exp()
        if option == "barrier":
            end = end * (START * moves.cumsum(-1).amax(-1).exp() <= BARRIER)
        return (end - STRIKE).clamp(min=0).mean(-1)

    compiled = torch.compile(price, dynamic=False)

    def call() -> None:
        compiled()
        torch.cuda.synchronize()

    return call


def in_numba(option: str, paths: int) -> Callable[[], Any]:
    """A generator's ziggurat is several times as quick as `np.random.randn`, but each thread needs its own."""
    from concurrent.futures import ThreadPoolExecutor

    import numba
    import numpy as np

    averages, knocks_out = option == "asian", option == "barrier"

    def batch(random: Any) -> float:
        total, limit = 0.0, np.log(BARRIER / START)
        for _ in range(paths):
            level = prices = highest = 0.0
            for _ in range(STEPS):
                level += VOLATILITY * random.standard_normal()
                if averages:
                    prices += np.exp(np.float32(level))
                highest = max(highest, level)
            end = START * (prices / STEPS if averages else np.exp(level))
            if not (knocks_out and highest > limit):
                total += max(end - STRIKE, 0.0)
        return total / paths

    compiled = numba.njit(nogil=True, fastmath=True)(batch)
    generators = [np.random.Generator(np.random.SFC64(b)) for b in range(BATCHES)]
    pool = ThreadPoolExecutor(THREADS)
    return lambda: list(pool.map(compiled, generators))


def run(race: Race) -> None:
    on_gpu = os.environ.get("PEER_DEVICE") == "gpu"
    peer, build = ("torch.compile", in_torch) if on_gpu else ("numba", in_numba)
    if not race.admits(peer):
        return
    try:
        call = build(race.case.split("/")[1], max(3, PATHS // race.shrink))
        call()
        seconds = best_seconds(call, 0.1 if on_gpu else 1)
        if on_gpu:
            from kernel_time import kernel_seconds

            seconds = kernel_seconds(call, 3) or seconds
        race.record(peer, seconds)
    except Exception as failure:  # A peer that cannot run a case is a result too.
        race.record_failure(peer, failure)


if __name__ == "__main__":
    run_chosen(__doc__, {f"paths/{option}": run for option in OPTIONS})
