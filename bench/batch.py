#!/usr/bin/env python3
"""Times one `tailfold xcov` from a folder of recordings to peak lags and pictures, beside a SciPy script.

Each time is a whole process's. Exits with 1 if their results differ or the target is missed.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy import io

BENCH = Path(__file__).resolve().parent
CHANNELS, SAMPLES, GAP = 8, 389475, 4000
OPTIONS = "--max-lag 200 --window 1024 --hop 256 --taper hann --omit-nan --peak --rate 1000"
TARGETS = {"cpu": 1, "card": 10}


def record(path: Path, seed: int) -> None:
    """Each channel hears one noise, 7 samples before the last, under noise and an offset of its own."""
    random = np.random.default_rng(seed)
    source = random.standard_normal(SAMPLES + 7 * CHANNELS)
    data = np.stack([source[7 * at :][:SAMPLES] for at in range(CHANNELS)])
    data += 0.5 * random.standard_normal(data.shape) + 10 * random.standard_normal((CHANNELS, 1))
    start = random.integers(SAMPLES - GAP)
    data[:, start : start + GAP] = np.nan
    io.savemat(path, {"rec": {"data": data, "rate": 1000.0, "subject": path.stem}}, do_compression=True)


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def agree(ours: Path, theirs: Path) -> bool:
    a, b = io.loadmat(ours), io.loadmat(theirs)
    return (
        np.array_equal(a["pairs"], b["pairs"])
        and np.allclose(a["lag"], b["lag"], rtol=1e-12, atol=0, equal_nan=True)
        and np.allclose(a["peak"], b["peak"], rtol=1e-9, atol=0, equal_nan=True)
        and all(path.with_suffix(".png").stat().st_size for path in (ours, theirs))
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu (the default), cuda[:N] or opencl[:N]")
    parser.add_argument("--files", type=int, default=20, help="recordings, of 24 MB each")
    parser.add_argument("--threads", type=int, help="hold both to so many processors")
    parser.add_argument("--command", type=shlex.split, default=[str(BENCH.parent / "tailfold")], help="runs Tailfold")
    arguments = parser.parse_args()
    if arguments.threads:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / f"rec{at}.mat" for at in range(arguments.files)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(record, files, range(len(files))))
        subprocess.run([*arguments.command, "--version"], check=True)  # A checkout may have to build first.
        first, ours = (
            seconds(
                [
                    *arguments.command,
                    *("xcov", f"{folder}/{{name}}.mat:rec.data", *OPTIONS.split(), "--device", arguments.device),
                    *("--out", f"{folder}/{run}/{{name}}.mat", "--plot", f"{folder}/{run}/{{name}}.png"),
                ]
            )
            for run in ("first", "ours")
        )
        theirs = seconds([sys.executable, *map(str, [BENCH / "peers/recordings.py", folder / "theirs", *files])])
        is_right = all(agree(folder / "ours" / path.name, folder / "theirs" / path.name) for path in files)
    target = TARGETS["cpu" if arguments.device == "cpu" else "card"]
    verdict = "WRONG" if not is_right else "met" if theirs / ours >= target else "MISSED"
    print(
        f"{len(files)} recordings on {arguments.device}: Tailfold {ours:.1f} s (its first run {first:.1f} s), "
        f"SciPy {theirs:.1f} s; speed-up {theirs / ours:.2f}x, target {target}x, {verdict}"
    )
    return int(verdict != "met")


if __name__ == "__main__":
    sys.exit(main())
