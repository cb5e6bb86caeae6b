"""PyTorch, torch.compile, JAX and CuPy on the benchmark jobs, with inputs resident on the GPU.

Prints a line of JSON for each case and peer: the time that its kernels spend on the device (for sum/call, the whole
call), the wall time of a synchronised call, that of the first call, which compiles, and the error against float64.
"""

import itertools
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import cupy
import jax
import jax.numpy as jnp
import numpy as np
import torch
from kernel_time import kernel_seconds
from protocol import Race, run_chosen

# JAX reads this when it first uses the card. Without it, it takes most of the memory.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_enable_x64", True)
torch.manual_seed(1)

Error = Callable[[Any], float]
EAGER_AND_COMPILED = ("torch", "torch.compile", "jax")


def report(
    race: Race, peer: str, call: Callable[[], Any], error: Error, repeats: int = 15
) -> None:
    def timed() -> tuple[float, Any]:
        start = time.perf_counter()
        result = call()
        if peer == "jax":
            jax.block_until_ready(result)
        else:
            torch.cuda.synchronize()
        return time.perf_counter() - start, result

    if not race.admits(peer):
        return
    try:
        first, result = timed()
        median = statistics.median(timed()[0] for _ in range(repeats))
        # A profiler that saw no kernel must not make the peer look infinitely fast.
        seconds = kernel_seconds(timed) or median
        race.record(
            peer, seconds, call_seconds=median, first_seconds=first, error=error(result)
        )
    except Exception as failure:  # A peer that cannot run a case is a result too.
        race.record_failure(peer, failure)


def rand(*shape: int) -> Any:
    return torch.rand(*shape, device="cuda")


def in_jax(*tensors: Any) -> list[Any]:
    return [
        jax.block_until_ready(jnp.array(jax.dlpack.from_dlpack(tensor)))
        for tensor in tensors
    ]


def against(exact: Any, pick: Callable[[Any], Any] = lambda result: result) -> Error:
    return lambda result: float(
        (torch.from_dlpack(pick(result)).double() - exact).norm() / exact.norm()
    )


def report_formula(
    race: Race,
    formula: Callable[..., Any],
    inputs: Sequence[Any],
    error: Error,
    peers: Sequence[str],
) -> None:
    """Runs formula(module, *inputs) under those of eager PyTorch, torch.compile and jax.jit that are named."""
    torch._dynamo.reset()
    if "torch" in peers:
        report(race, "torch", lambda: formula(torch, *inputs), error)
    if "torch.compile" in peers:
        compiled = torch.compile(
            lambda *arguments: formula(torch, *arguments), dynamic=False
        )
        report(race, "torch.compile", lambda: compiled(*inputs), error)
    if "jax" in peers and race.admits("jax"):
        jitted, arrays = (
            jax.jit(lambda *arguments: formula(jnp, *arguments)),
            in_jax(*inputs),
        )
        report(race, "jax", lambda: jitted(*arrays), error)


def rotations(x: Any) -> dict[str, Any]:
    """For each library, a cycle through more copies than the L2 cache holds."""
    copies = [x.clone() for _ in range(max(1, 2**26 // len(x)))]
    return {
        "torch": itertools.cycle(copies),
        "cupy": itertools.cycle([cupy.from_dlpack(copy) for copy in copies]),
    }


def sum_of_next(rotation: Any) -> Any:
    return next(rotation).sum()


def whole_sum(length: int, race: Race) -> None:
    x = rand(length)
    for peer, rotation in rotations(x).items():
        report(
            race,
            peer,
            partial(sum_of_next, rotation),
            against(x.sum(dtype=torch.float64)),
        )


def sum_call(race: Race) -> None:
    for peer, rotation in rotations(rand(1501294)).items():
        if race.admits(peer):
            times = []
            for _ in range(4000):
                start = time.perf_counter()
                next(rotation).sum().item()
                times.append(time.perf_counter() - start)
            race.record(peer, statistics.median(times[2000:]))


def stored_columns(column_major: bool, race: Race) -> None:
    matrix, axis = (rand(160000, 5000), 1) if column_major else (rand(5000, 160000), 0)
    error, ones = (
        against(matrix.sum(axis, dtype=torch.float64)),
        torch.ones(5000, device="cuda"),
    )
    report_formula(race, lambda _, a: a.sum(axis), [matrix], error, EAGER_AND_COMPILED)
    report(race, "cublas", lambda: (matrix if axis else matrix.T) @ ones, error)
    report(race, "cupy", lambda: cupy.from_dlpack(matrix).sum(axis), error)


def generated_columns(race: Race) -> None:
    def formula(m: Any, x: Any, w: Any, y: Any) -> Any:
        return (w * m.exp(-((x - y[:, None]) ** 2))).sum(1)

    inputs = [rand(5000), rand(5000), rand(160000)]
    error = against(formula(torch, *[a.double() for a in inputs]))
    # JAX compiles this for over two minutes.
    report_formula(
        race,
        formula,
        inputs,
        error,
        EAGER_AND_COMPILED if race.slow else ("torch", "torch.compile"),
    )
    kernel = cupy.ReductionKernel(
        "T x, T w, T y", "T s", "w * exp(-(x-y)*(x-y))", "a + b", "s = a", "0", "gauss"
    )
    x, w, y = map(cupy.from_dlpack, inputs)
    report(race, "cupy", lambda: kernel(x, w, y[:, None], axis=1), error)


def sweep(race: Race) -> None:
    def formula(m: Any, b: Any, c: Any, d: Any, steps: Any) -> Any:
        t = steps[:, None]
        return (
            (b * c * d * t).sum(1),
            (b * c * m.sin(d * t)).sum(1),
            (b * m.log(1 + c * d * t)).sum(1),
        )

    inputs = [
        rand(1000000),
        rand(1000000),
        rand(1000000),
        torch.arange(10001, device="cuda") * 1e-3,
    ]
    b, c, d, steps = (a.double() for a in inputs)
    error = against(
        formula(torch, b, c, d, steps[-50:])[1], lambda result: result[1][-50:]
    )
    report_formula(
        race, formula, inputs, error, ("torch.compile", "jax")
    )  # Eager needs 40 GB a temporary.


def awkward_shape(rows: int, columns: int, order: str, axis: int, race: Race) -> None:
    matrix = rand(rows, columns) if order == "row-major" else rand(columns, rows).T
    report(
        race,
        "torch",
        lambda: matrix.sum(axis),
        against(matrix.sum(axis, dtype=torch.float64)),
        repeats=3,
    )


def reduction(
    make: Callable[[int], Any], reduce: Callable[[Any], Any], race: Race
) -> None:
    x = make(2**28)
    report_formula(
        race,
        lambda _, a: reduce(a),
        [x],
        against(reduce(x.double()).double()),
        ("torch", "torch.compile"),
    )


def shorts(length: int) -> Any:
    return torch.randint(-(2**15), 2**15, (length,), dtype=torch.int16, device="cuda")


def ten_outputs(race: Race) -> None:
    def formula(m: Any, b: Any, d: Any, steps: Any) -> Any:
        return [(b * m.sin(k * d * steps[:, None])).sum(1) for k in range(1, 11)]

    b, d, steps = rand(1000000), rand(1000000), torch.arange(1001, device="cuda") * 1e-3
    error = against(
        formula(torch, b.double(), d.double(), steps[-8:].double())[-1],
        lambda result: result[-1][-8:],
    )
    report_formula(race, formula, [b, d, steps], error, ("torch.compile",))


def all_pairs(reduce: Callable[[Any], Any], race: Race) -> None:
    def formula(_: Any, x: Any, y: Any) -> Any:
        return reduce(sum((x[:, None, k] - y[None, :, k]) ** 2 for k in range(3)))

    x, y = rand(100000, 3), rand(100000, 3)
    error = against(
        formula(torch, x[-8:].double(), y.double()).double(), lambda result: result[-8:]
    )
    report_formula(race, formula, [x, y], error, ("torch.compile",))


def xcov(race: Race) -> None:
    n, lags, window = 389475, 401, 1024

    def formula(
        m: Any, x: Any, y: Any, index: Any
    ) -> Any:  # Differences of float64 prefix sums.
        def moving(a: Any) -> Any:
            prefix = m.cumsum(a, -1)
            return prefix[..., window:] - prefix[..., :-window]

        shifted = index[:lags, None] + index[: n + window]
        cov = (
            moving(x[shifted] * y) - moving(x)[shifted[:, :n]] * moving(y) / window
        ) / (window - 1)
        return cov.float() if m is torch else cov.astype(jnp.float32)

    x, y = rand(n + window + lags).double(), rand(n + window).double()
    exact = torch.cov(torch.stack([x[n + 77 : n + 77 + window], y[n : n + window]]))[
        0, 1
    ]
    inputs = [x, y, torch.arange(n + window, device="cuda")]
    report_formula(
        race,
        formula,
        inputs,
        against(exact, lambda result: result[77, n - 1]),
        EAGER_AND_COMPILED,
    )


def beal(race: Race) -> None:
    prime = 1981044071005606667
    table = torch.tensor(
        sorted(pow(b, e, prime) for b in range(1000, 10001) for e in range(3, 10)),
        device="cuda",
    )

    def join() -> Any:
        hits = torch.zeros((), dtype=torch.int64, device="cuda")
        for a in range(0, len(table), 2048):
            sums = (table[a : a + 2048, None] + table[a:]) % prime
            hits += (
                (
                    table[torch.searchsorted(table, sums).clamp(max=len(table) - 1)]
                    == sums
                )
                .triu()
                .sum()
            )
        return hits

    print("beal:", int(join()), "pairs hit", file=sys.stderr)
    report(race, "torch", join, lambda _: math.nan, repeats=3)


def groups(counts: bool, keys: int, race: Race) -> None:
    """By atomic additions, so a sum's bits change from run to run."""

    def formula(_: Any, x: Any) -> Any:
        terms = torch.ones_like(x, dtype=torch.int32) if counts else x
        return terms.new_zeros(keys + 1).index_add(0, (keys * x).long(), terms)

    x = rand(2**26)
    report_formula(race, formula, [x], lambda _: math.nan, ("torch", "torch.compile"))


def stream(race: Race) -> None:
    """No job, but its floors: threads copy as large a mapped file to pinned memory, and that goes to the card."""
    threads, chunk = min(16, os.cpu_count() or 1), 8 << 20
    pinned = torch.empty(threads, chunk, dtype=torch.uint8).pin_memory().numpy()
    with tempfile.TemporaryFile() as file, ThreadPoolExecutor(threads) as pool:
        data = np.memmap(file, dtype=np.uint8, mode="w+", shape=5000 * 160000 * 4)
        data[:] = 1
        data.flush()

        def copy(thread: int) -> None:
            for start in range(thread * chunk, len(data), threads * chunk):
                part = data[start : start + chunk]
                pinned[thread, : len(part)] = part

        times = []
        for _ in range(9):
            start = time.perf_counter()
            list(pool.map(copy, range(threads)))
            times.append(time.perf_counter() - start)
    race.record("threaded copy", statistics.median(times))
    block, on_card = (
        torch.from_numpy(pinned),
        torch.empty(pinned.shape, dtype=torch.uint8, device="cuda"),
    )
    start = time.perf_counter()
    for _ in range(len(data) // block.numel()):
        on_card.copy_(block, non_blocking=True)
    torch.cuda.synchronize()
    race.record(
        "the bus alone",
        (time.perf_counter() - start)
        * len(data)
        / (len(data) - len(data) % block.numel()),
    )


def isolated(run: Callable[[Race], None], race: Race) -> None:
    """A case that cannot be set up costs no other case its turn, or its memory."""
    try:
        run(race)
    except Exception as failure:
        race.record_failure("torch", failure)
    torch.cuda.empty_cache()


CASES: dict[str, Callable[[Race], None]] = {
    **{
        f"sum/{length}": partial(whole_sum, length)
        for length in (1501294, 2**25, 2**28)
    },
    "sum/call": sum_call,
    "sweep/interpolated": sweep,
    "sweep/accurate": sweep,
    "columns/col-major": partial(stored_columns, True),
    "columns/row-major": partial(stored_columns, False),
    "columns/generated": generated_columns,
    **{
        f"shapes/{rows}x{columns}/{order}/axis{axis}": partial(
            awkward_shape, rows, columns, order, axis
        )
        for rows, columns in (
            (3, 200000000),
            (200000000, 3),
            (401, 389475),
            (100, 5000000),
        )
        for axis in (0, 1)
        for order in ("row-major", "col-major")
    },
    "neighbours/f64": partial(
        reduction, lambda n: rand(n).double().sqrt(), lambda x: x.sum()
    ),
    "neighbours/int16": partial(reduction, shorts, lambda x: x.sum()),
    "neighbours/unaligned": partial(
        reduction, lambda n: rand(n + 1)[1:], lambda x: x.sum()
    ),
    "neighbours/var": partial(reduction, rand, lambda x: x.var()),
    "neighbours/argmax": partial(reduction, rand, lambda x: x.argmax()),
    "neighbours/logsumexp": partial(reduction, rand, lambda x: x.logsumexp(0)),
    "neighbours/ten-outputs": ten_outputs,
    "neighbours/gaussian": partial(
        all_pairs, lambda distances: (-distances).exp().sum(1)
    ),
    "neighbours/nearest": partial(all_pairs, lambda distances: distances.argmin(1)),
    "xcov/401-lags": xcov,
    "beal/1000-10000": beal,
    "stream/row-major": stream,
    "stream/col-major": stream,
    **{
        f"groups/{reducer}/{keys}": partial(groups, reducer == "count", keys)
        for reducer in ("count", "sum")
        for keys in (10, 100, 1000, 1000000)
    },
}

if __name__ == "__main__":
    versions = (
        f"torch {torch.__version__}, jax {jax.__version__}, cupy {cupy.__version__}"
    )
    print(f"{torch.cuda.get_device_name()}; {versions}", file=sys.stderr)
    run_chosen(__doc__, {case: partial(isolated, run) for case, run in CASES.items()})
