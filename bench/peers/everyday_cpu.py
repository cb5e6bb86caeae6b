"""NumPy, SciPy, Numba and PyTorch on the jobs `everyday`, `tiles` and `applied`, warm, on the CPU.

Prints a line of JSON for each case and peer: the best time, and the largest difference from the first peer's result.
"""

import importlib
import os
import sys
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import Any

from protocol import THREADS, Race, best_seconds, run_chosen

# A pool supplies NumPy's and SciPy's threads, and PyTorch sets its own number.
os.environ.update(
    OPENBLAS_NUM_THREADS="1",
    MKL_NUM_THREADS="1",
    OMP_NUM_THREADS="1",
    NUMBA_NUM_THREADS=str(THREADS),
)

import numpy as np  # noqa: E402
from everyday_inputs import INPUTS, Draw  # noqa: E402

LIBRARIES = ("numpy", "scipy", "numba", "torch")


@cache
def formulas_in(library: str) -> ModuleType | None:
    try:
        version = importlib.import_module(library).__version__
    except ImportError as missing:
        print(f"{library} is left out: {missing}", file=sys.stderr)
        return None
    print(f"{library} {version} on {THREADS} threads", file=sys.stderr)
    return importlib.import_module(f"everyday_{library}")


def bound(
    library: str, formula: Callable[..., Any], arrays: list[Any]
) -> Callable[[], Any]:
    if library == "torch":
        torch = importlib.import_module("torch")
        torch.set_num_threads(THREADS)  # Numba may share its OpenMP runtime.
        return partial(formula, *map(torch.from_numpy, arrays))
    return partial(formula, *arrays)


def run(race: Race) -> None:
    arrays, first = INPUTS[race.case](Draw(False, race.shrink)), None
    for library in filter(race.admits, LIBRARIES):
        formula = getattr(formulas_in(library), race.case.split("/")[1], None)
        if formula is None:
            continue
        try:
            call = bound(library, formula, arrays)
            result = np.asarray(call())
            first = result if first is None else first
            error = float(np.nanmax(np.abs(result - first)) / np.nanmax(np.abs(first)))
            race.record(library, best_seconds(call, 1 / race.shrink), error=error)
        except Exception as failure:  # A peer that cannot run a case is a result too.
            race.record_failure(library, failure)


if __name__ == "__main__":
    run_chosen(__doc__, dict.fromkeys(INPUTS, run))
