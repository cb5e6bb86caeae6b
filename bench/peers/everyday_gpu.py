"""PyTorch, cuBLAS and torch.compile on `everyday`, `tiles` and `applied`, with inputs on the GPU, and no TF32.

Prints a line of JSON for each case: the time that its kernels spend on the device, the best wall time of a
synchronised call, and that of the first call, which compiles.
"""

import os
import sys
from functools import partial
from typing import Any

# A case has a kernel or two, which compile sooner than a pool of compilers starts.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

import everyday_torch
import torch
from everyday_inputs import INPUTS, Draw
from kernel_time import kernel_seconds
from protocol import Race, best_seconds, run_chosen, seconds_of

DEVICE = "cuda"


class DrawOnGpu(Draw):
    def normal(self, *shape: int, dtype: str = "float32") -> Any:
        return torch.randn(*shape, dtype=getattr(torch, dtype), device=DEVICE)

    def uniform(self, *shape: int) -> Any:
        return torch.rand(*shape, device=DEVICE)

    def given(self, array: Any) -> Any:
        return torch.from_numpy(array).to(DEVICE)


def measure(race: Race, peer: str, formula: everyday_torch.Formula) -> None:
    def call() -> None:
        formula(*arrays)
        torch.cuda.synchronize()

    arrays = INPUTS[race.case](DrawOnGpu(True, race.shrink))
    first, best = seconds_of(call), best_seconds(call, 0.1)
    # A profiler that saw no kernel must not make the peer look infinitely fast.
    seconds = kernel_seconds(call, 3 if best < 0.1 else 1) or best
    race.record(peer, seconds, call_seconds=best, first_seconds=first)


def run(formula: everyday_torch.Formula, race: Race) -> None:
    peer = everyday_torch.gpu_peer(formula)
    if race.admits(peer):
        try:
            measure(race, peer, formula)
        except Exception as failure:  # A peer that cannot run a case is a result too.
            race.record_failure(peer, failure)
        torch.cuda.empty_cache()


def main() -> None:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}; torch {torch.__version__}", file=sys.stderr)
    run_chosen(
        __doc__,
        {
            case: partial(run, getattr(everyday_torch, case.split("/")[1]))
            for case in INPUTS
        },
    )


if __name__ == "__main__":
    main()
