"""The job `gradients`: PyTorch's forward and backward passes, compiled on a GPU, and its fused attention."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

import everyday_torch as formulas
import torch
from protocol import THREADS, Race, best_seconds, run_chosen

ON_GPU = os.environ.get("PEER_DEVICE") == "gpu"
DEVICE = "cuda" if ON_GPU else "cpu"
BLUR = 0.05
LAGS, WINDOW = 401, 1024

Call = Callable[[], object]


def normal(*shape: int) -> Any:
    return torch.randn(*shape, device=DEVICE)


def by_rows(
    formula: formulas.Formula, on_gpu: int, on_cpu: int, x: Any, *others: Any
) -> Call:
    """Each part goes backward at once, so that only its own pairs are kept."""
    parts = [
        (part.detach().requires_grad_(), normal(len(part)))
        for part in formulas.parts(x, on_gpu, on_cpu)
    ]
    return lambda: [
        torch.autograd.grad(formulas.fused(formula, part, *others), part, g)
        for part, g in parts
    ]


def gauss_d3(n: int) -> Call:
    return by_rows(
        formulas.gauss_d3_rows, 20000, 200, normal(n, 3), normal(n, 3), normal(n)
    )


def gauss_d64(n: int) -> Call:
    x, y = normal(n, 64) / 8, normal(n, 64) / 8
    return by_rows(formulas.gauss_d64_rows, 10000, 250, x, y, normal(n))


def pair_energy(n: int) -> Call:
    x, g = normal(n, 3).requires_grad_(), normal(n)
    parts = formulas.parts(torch.arange(n, device=DEVICE), 40000, 100)
    return lambda: sum(
        torch.autograd.grad(formulas.fused(formulas.energy_rows, rows, x), x, g[rows])[
            0
        ]
        for rows in parts
    )


def sinkhorn_rows(x: Any, y: Any, b: Any) -> Any:
    return -BLUR * ((b - formulas.distances2(x, y)) / BLUR).logsumexp(1)


def sinkhorn(n: int) -> Call:
    return by_rows(sinkhorn_rows, 20000, 200, normal(n, 3), normal(n, 3), normal(n))


def attention(n: int) -> Call:
    inputs, g = [normal(n, 64).requires_grad_() for _ in "qkv"], normal(n, 64)
    return lambda: torch.autograd.grad(formulas.attention(*inputs), inputs, g)


def moving_covariances(x: Any, y: Any, index: Any) -> Any:
    """Differences of float64 prefix sums, of signals that are long enough for every window to be whole."""

    def moving(a: Any) -> Any:
        prefix = a.cumsum(-1)
        return prefix[..., WINDOW:] - prefix[..., :-WINDOW]

    x, y, shifted = x.double(), y.double(), index[:LAGS, None] + index
    sums = moving(x)[shifted[:, :-WINDOW]] * moving(y)
    return ((moving(x[shifted] * y) - sums / WINDOW) / (WINDOW - 1)).float()


def xcov(n: int) -> Call:
    x, y = (normal(n + WINDOW + more).requires_grad_() for more in (LAGS, 0))
    g, index = normal(LAGS, n), torch.arange(n + WINDOW, device=DEVICE)
    return lambda: torch.autograd.grad(
        formulas.fused(moving_covariances, x, y, index), (x, y), g
    )


# With the length on a GPU, and on the CPU.
CASES: dict[str, tuple[Callable[[int], Call], int, int]] = {
    f"gradients/{build.__name__}/both": (build, on_gpu, on_cpu)
    for build, on_gpu, on_cpu in [
        (gauss_d3, 100_000, 20_000),
        (gauss_d64, 50_000, 10_000),
        (pair_energy, 40_000, 10_000),
        (sinkhorn, 100_000, 20_000),
        (attention, 16_384, 4096),
        (xcov, 389_475, 389_475),
    ]
}


def run(race: Race) -> None:
    build, on_gpu, on_cpu = CASES[race.case]
    peer = "torch.compile" if ON_GPU and build is not attention else "torch"
    if not race.admits(peer):
        return
    try:
        passes = build(max(3, (on_gpu if ON_GPU else on_cpu) // race.shrink))

        def call() -> None:
            passes()
            if ON_GPU:
                torch.cuda.synchronize()

        call()
        seconds = best_seconds(call, 0.1 if ON_GPU else 1)
        if ON_GPU:
            from kernel_time import kernel_seconds

            seconds = kernel_seconds(call, 3) or seconds
        race.record(peer, seconds)
    except Exception as failure:  # A peer that cannot run a case is a result too.
        race.record_failure(peer, failure)


if __name__ == "__main__":
    torch.set_num_threads(THREADS)
    run_chosen(__doc__, dict.fromkeys(CASES, run))
