#!/usr/bin/env python3
"""Times the Python package beside its peers in one go, and prints each figure beside its target.

Exits with 1 if a result is wrong or a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import tailfold
from tailfold import _runtime

BENCH = Path(__file__).resolve().parent
SUM = "total = sum(i: x[i])"
GAUSS = "a[i] = sum(j: exp(-sum(d: (x[i, d] - y[j, d])^2)) * b[j])"
WARMING_CALLS = 20_000
MEGABYTE = 1 << 20


class Row(NamedTuple):
    """It passes if ours is at most `most` times the other."""

    name: str
    ours: float
    peer: str
    theirs: float
    most: float | None
    unit: str = "µs"


class Arrays:
    """NumPy's on the CPU, and PyTorch's on a card."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.on_card = device != "cpu"
        self.xp: Any = import_module("torch") if self.on_card else np
        self.name = "PyTorch" if self.on_card else "NumPy"
        self.random = np.random.default_rng(1)

    def uniform(self, *shape: int) -> Any:
        return (
            self.xp.rand(shape, device=self.device)
            if self.on_card
            else self.random.random(shape, np.float32)
        )

    def normal(self, *shape: int) -> Any:
        return self.xp.asarray(
            self.random.standard_normal(shape, np.float32), **self.placed()
        )

    def placed(self) -> dict[str, str]:
        return {"device": self.device} if self.on_card else {}

    def finished(self, work: Callable[[], Any]) -> Callable[[], Any]:
        """On a card, a call returns once its work is queued."""
        return (
            (lambda: (work(), self.xp.cuda.synchronize())[0]) if self.on_card else work
        )

    def on_host(self, value: Any) -> np.ndarray:
        value = value[0] if isinstance(value, tuple) else value
        return np.asarray(value.cpu() if hasattr(value, "cpu") else value)


def each_call(work: Callable[[], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) * 1e6 / calls


def microseconds(
    *works: Callable[[], Any], calls: int, rounds: int, warming: int
) -> list[float]:
    """The medians over rounds. The works take turns, since a host's speed drifts."""
    times = [
        [each_call(work, count) for work in works]
        for count in [warming] + [calls] * rounds
    ]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def small_calls(arrays: Arrays) -> Iterator[Row]:
    total, x = tailfold.compile(SUM), arrays.uniform(1000)
    scaled, steps = tailfold.compile("y[i] = a * x[i]"), iter(range(10**9))

    def rescaled() -> Any:
        return scaled(x=x, a=next(steps) / 2)

    timed = partial(microseconds, calls=1000, rounds=41, warming=WARMING_CALLS)
    ours, theirs = timed(lambda: total(x=x), x.sum)
    if arrays.on_card:
        yield Row("warm call", ours, "PyTorch", theirs, 1.5)
        done, theirs = timed(
            arrays.finished(lambda: total(x=x)), arrays.finished(x.sum)
        )
        yield Row("warm call, until done", done, "PyTorch", theirs, 1.5)
    else:
        yield Row("warm call", ours, "limit", 30, 1)
        yield Row("warm call", ours, "NumPy", theirs, None)
    yield Row("with a new scalar", timed(rescaled)[0], "the warm call", ours, None)
    if sys.platform == "linux":
        each_call(rescaled, 100_000)
        before = resident_bytes()
        each_call(rescaled, 100_000)
        yield Row(
            "memory after 100,000 calls",
            resident_bytes() / MEGABYTE,
            "before",
            before / MEGABYTE,
            1.01,
            "MiB",
        )


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf(
        "SC_PAGE_SIZE"
    )


def first_result() -> Iterator[Row]:
    script = f"""import time; start = time.perf_counter()
import numpy, tailfold; tailfold.compile({SUM!r})(x=numpy.ones(1000, "f")); print(time.perf_counter() - start)"""
    times = [
        float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)
    ]
    yield Row("import to first result", statistics.median(times), "limit", 1.5, 1, "s")


def large_jobs(arrays: Arrays) -> Iterator[Row]:
    length, points = (2**31 + 11, 100_000) if arrays.on_card else (2**28, 20_000)
    gauss = {
        "x": arrays.normal(points, 3),
        "y": arrays.normal(points, 3),
        "b": arrays.normal(points),
    }
    for case, text, inputs in [
        (f"sum/{length}", SUM, {"x": arrays.uniform(length)}),
        ("everyday/gauss_d3", GAUSS, gauss),
    ]:
        command = [
            *_runtime.command(),
            "bench",
            case,
            "--device",
            arrays.device,
            "--json",
        ]
        work = arrays.finished(
            partial(tailfold.compile(text, device=arrays.device), inputs)
        )
        ours, java = [], []
        # Each side's best of some turns, since a shared CPU's speed drifts by more than the target allows.
        for _ in range(1 if arrays.on_card else 4):
            [timing] = json.loads(
                subprocess.run(command, capture_output=True, check=True).stdout
            )["cases"]
            java.append(timing["seconds"] * 1e6)
            ours += microseconds(work, calls=1, rounds=21, warming=10)
        yield Row(case, min(ours), "Java", min(java), 1.05)


def examples(arrays: Arrays) -> Iterator[Row]:
    sys.path += [str(BENCH / "peers"), str(BENCH.parent / "examples/python")]
    peers = import_module("example_loops")

    def size(on_card: int, on_cpu: int) -> int:
        return on_card if arrays.on_card else on_cpu

    n = size(50_000, 10_000)
    x = arrays.uniform(n, 3)
    ridge = x, np.sin(3 * arrays.on_host(x).sum(1)), 50.0, 10.0, 30
    x = arrays.normal(size(1_000_000, 200_000), 16)
    lloyd = x, x[:256] + 0, 10
    n = size(20_000, 3000)
    transport = arrays.uniform(n, 3), arrays.uniform(n, 3) + 0.2, 0.01, 20
    gravity = (
        arrays.normal(1000, 3),
        0.3 * arrays.normal(1000, 3),
        arrays.uniform(1000) / 500,
        0.1,
        0.002,
        200,
    )
    for name, function, inputs in [
        ("kernel_ridge", "fit", ridge),
        ("kmeans", "kmeans", lloyd),
        ("sinkhorn", "sinkhorn", transport),
        ("nbody", "simulate", gravity),
    ]:
        ours = arrays.finished(partial(getattr(import_module(name), function), *inputs))
        theirs = arrays.finished(partial(getattr(peers, name), arrays.xp, *inputs))
        mine, expected = arrays.on_host(ours()), arrays.on_host(theirs())
        # The peers' expanded squares round more, and iterations carry that on.
        if not np.linalg.norm(mine - expected) <= 0.02 * np.linalg.norm(expected):
            sys.exit(f"{name} differs from {arrays.name}'s")
        # Not in turns, since a BLAS's threads spin on after a call.
        [took], [peer_took] = (
            microseconds(work, calls=1, rounds=3, warming=2) for work in (ours, theirs)
        )
        yield Row(name, took / 1e3, arrays.name, peer_took / 1e3, 1, "ms")


def main() -> int:
    parts = {
        "first": lambda _: first_result(),
        "calls": small_calls,
        "large": large_jobs,
        "examples": examples,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"some of {', '.join(parts)}; by default all"
    )
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options = parser.parse_args()
    arrays, missed = Arrays(options.device), False
    if not arrays.on_card:
        # The examples leave the device to `auto`.
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    for part in options.parts or parts:
        for name, ours, peer, theirs, most, unit in parts[part](arrays):
            verdict = (
                ""
                if most is None
                else f"at most {most}: {'met' if ours <= most * theirs else 'MISSED'}"
            )
            missed |= verdict.endswith("MISSED")
            print(
                f"{name:27}{ours:10.2f} {unit:4}{peer:22}{theirs:10.2f} {unit:4}{ours / theirs:6.2f}x  {verdict}"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
