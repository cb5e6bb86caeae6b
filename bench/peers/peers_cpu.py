"""NumPy (on all cores), Numba and JAX on the benchmark jobs, warm, on the CPU.

Prints a line of JSON for each case and peer: the best of up to three warm times, and the largest difference from the first
peer's result. OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE must be unset, or NumPy may run slower than it can.
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The pool below supplies the threads.

import jax
import jax.numpy as jnp
import numba
import numpy as np
from protocol import Race, run_chosen

CORES = len(os.sched_getaffinity(0))
pool = ThreadPoolExecutor(CORES)
rng = np.random.default_rng(1)
parallel: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    parallel=True, fastmath=True
)
prange: Callable[[int], range] = numba.prange


def rand(*shape: int) -> Any:
    return rng.random(shape, np.float32)


def report(race: Race, **peers: Callable[[], Any]) -> None:
    first = None
    for peer, call in peers.items():
        if race.admits(peer):
            times: list[float] = []
            while len(times) < 4 and sum(times[1:]) < 10:
                start = time.perf_counter()
                result = np.asarray(call())
                times.append(time.perf_counter() - start)
            first = result if first is None else first
            race.record(
                peer,
                min(times[1:]),
                error=float(np.abs(result - first).max() / np.abs(first).max()),
            )


def jitted(formula: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
    """The first call, which is not timed, copies the arrays."""
    compiled = jax.jit(formula)
    held: list[Any] = []

    def call() -> Any:
        if not held:
            held.extend(jnp.asarray(array) for array in arrays)
        return compiled(*held)

    return call


def whole_sum(race: Race) -> None:
    x, loop = rand(2**28), parallel(lambda x: x.sum())
    report(
        race,
        numpy=lambda: sum(pool.map(np.sum, np.array_split(x, CORES))),
        numba=lambda: loop(x),
        jax=jitted(jnp.sum, x),
    )


def column_major(race: Race) -> None:
    m, ones = rand(160000, 5000), np.ones(5000, np.float32)
    report(
        race,
        numpy=lambda: np.concatenate(
            list(pool.map(lambda part: part @ ones, np.array_split(m, CORES)))
        ),
        jax=jitted(lambda a: a.sum(1), m),
    )


def row_major(race: Race) -> None:
    m, ones = rand(5000, 160000), np.ones(5000, np.float32)
    report(
        race,
        numpy=lambda: sum(
            pool.map(lambda part: ones[: len(part)] @ part, np.array_split(m, CORES))
        ),
        jax=jitted(lambda a: jnp.ones(len(a), a.dtype) @ a, m),
    )


@parallel
def gauss(x: Any, w: Any, y: Any) -> Any:
    out = np.empty_like(y)
    for j in prange(len(y)):
        total = np.float32(0)
        for i in range(len(x)):
            total += w[i] * np.exp(-((x[i] - y[j]) ** 2))
        out[j] = total
    return out


def generated_columns(race: Race) -> None:
    def in_numpy(part: Any) -> Any:
        return np.exp(-np.square(x - part[:, None])) @ w

    def in_jax(x: Any, w: Any, y: Any) -> Any:
        return jax.lax.map(
            lambda part: jnp.exp(-((x - part[:, None]) ** 2)) @ w, y.reshape(-1, 16)
        ).ravel()

    x, w, y = rand(5000), rand(5000), rand(160000)
    report(
        race,
        numpy=lambda: np.concatenate(list(pool.map(in_numpy, y.reshape(-1, 16)))),
        numba=lambda: gauss(x, w, y),
        jax=jitted(in_jax, x, w, y),
    )


def sweep(steps: int, race: Race) -> None:
    """A2 and A3, for t from 0 to 10."""

    def tile(at: int) -> Any:  # Small enough to stay in the cache.
        bs, cs, ds = (a[at : at + 62500] for a in (b, c, d))
        bc, cd = bs * cs, cs * ds
        return np.array(
            [(np.sin(ds * s) @ bc, np.log(1 + cd * s) @ bs) for s in t], np.float64
        )

    def in_jax(b: Any, c: Any, d: Any, t: Any) -> Any:
        return jax.lax.map(
            lambda s: jnp.stack([jnp.sin(d * s) @ (b * c), jnp.log(1 + c * d * s) @ b]),
            t,
        )

    b, c, d, t = (
        rand(10**6),
        rand(10**6),
        rand(10**6),
        np.arange(steps + 1, dtype=np.float32) * np.float32(10 / steps),
    )
    report(
        race,
        numpy=lambda: sum(pool.map(tile, range(0, 10**6, 62500))),
        jax=jitted(in_jax, b, c, d, t),
    )


@parallel
def sliding(x: Any, y: Any, window: int, out: Any) -> Any:
    """Subtracts what leaves the window, so a NaN or a spike spoils all that follows."""
    for lag in prange(out.shape[0]):
        a, sx, sy, sxy = x[lag:], 0.0, 0.0, 0.0
        for k in range(window):
            sx, sy, sxy = sx + a[k], sy + y[k], sxy + a[k] * y[k]
        for t in range(out.shape[1]):
            out[lag, t] = (sxy - sx * sy / window) / (window - 1)
            sx += a[t + window] - a[t]
            sy += y[t + window] - y[t]
            sxy += a[t + window] * y[t + window] - a[t] * y[t]
    return out


def xcov(race: Race) -> None:
    n, lags, window = 389475, 401, 1024
    x, y = rng.random(n + window + lags), rng.random(n + window)
    outs = np.empty((2, lags, n), np.float32)

    def moving(a: Any) -> Any:
        prefix = np.concatenate([[0], np.cumsum(a)])
        return prefix[window:] - prefix[:-window]

    def prefix_sums() -> Any:
        sx, mean_y = moving(x), moving(y)[:n] / window

        def row(lag: int) -> None:
            outs[0, lag] = (
                moving(x[lag : lag + len(y)] * y)[:n] - sx[lag : lag + n] * mean_y
            ) / (window - 1)

        list(pool.map(row, range(lags)))
        return outs[0]

    report(race, numpy=prefix_sums, numba=lambda: sliding(x, y, window, outs[1]))


CASES: dict[str, Callable[[Race], None]] = {
    f"sum/{2**28}": whole_sum,
    "sweep/interpolated": partial(sweep, 10000),
    "sweep/1001-steps": partial(sweep, 1000),
    "columns/col-major": column_major,
    "columns/row-major": row_major,
    "columns/generated": generated_columns,
    "xcov/401-lags": xcov,
}

if __name__ == "__main__":
    print(
        f"{CORES} cores; numpy {np.__version__}, numba {numba.__version__}, jax {jax.__version__}",
        file=sys.stderr,
    )
    run_chosen(__doc__, CASES)
