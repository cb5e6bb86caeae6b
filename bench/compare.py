#!/usr/bin/env python3
"""Runs `tailfold bench` and its peers in one go, and prints each speed-up beside its target.

Exits with 1 if one of Tailfold's results is wrong or a target is missed.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from targets import (
    FASTEST,
    LARGE_SUM,
    LIMITS,
    OWN_PLAIN,
    OWN_SUM,
    OWN_VALUE,
    XCOV,
    Target,
    kind_of,
    targets_on,
)

BENCH = Path(__file__).resolve().parent
PEERS = BENCH / "peers"
NATIVE_PEERS = {"cub", "hand"}
DEFAULT_JOBS = {
    "gpu": ["sum", "sweep", "columns", "xcov", "beal"],
    "cpu": [LARGE_SUM, "sweep", "columns", XCOV],
}
# These jobs have programs of their own as peers, which start without JAX and CuPy.
EVERYDAY_JOBS = ("everyday", "tiles", "applied")
OTHER_PEERS = {"gpu": "peers.py", "cpu": "peers_cpu.py"}
# The program with each of these jobs' peers, for either kind of device.
OWN_PEERS = {
    "paths": "paths.py",
    "filters": "filters.py",
    "sorts": "sorts.py",
    "gradients": "gradients.py",
}

Line = dict[str, Any]


def is_everyday(job: str) -> bool:
    return job.split("/")[0] in EVERYDAY_JOBS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "jobs",
        nargs="*",
        metavar="JOB",
        help="jobs or cases, as `tailfold bench` takes them",
    )
    parser.add_argument(
        "--device", default="cpu", help="cpu (the default), cuda[:N] or opencl[:N]"
    )
    parser.add_argument(
        "--peers",
        type=lambda text: text.split(","),
        default=[],
        help="with commas: cub, hand, torch, torch.compile, jax, cupy, cublas; numpy, scipy, numba; or none",
    )
    parser.add_argument(
        "--threads", type=int, help="hold Tailfold and its peers to so many processors"
    )
    parser.add_argument(
        "--shrink",
        type=int,
        default=1,
        help="try everyday, tiles and applied small, with no targets",
    )
    parser.add_argument(
        "--slow",
        action="store_true",
        help="let JAX compile the generated columns, for two minutes",
    )
    parser.add_argument(
        "--command",
        type=shlex.split,
        default=[str(BENCH.parent / "tailfold")],
        help="runs Tailfold",
    )
    parser.add_argument(
        "--python",
        default=sys.executable,
        help="the Python that has the peers' libraries",
    )
    parser.add_argument(
        "--save", type=Path, help="also write every measurement to this JSON file"
    )
    arguments = parser.parse_args()
    if arguments.threads is not None and arguments.threads < 1:
        parser.error("--threads must be 1 or more")
    if arguments.shrink != 1 and not (
        arguments.jobs and all(map(is_everyday, arguments.jobs))
    ):
        parser.error("only the peers of everyday and tiles can --shrink")
    return arguments


def run_tailfold(arguments: argparse.Namespace, jobs: Sequence[str]) -> Line:
    command = [
        *arguments.command,
        "bench",
        "--json",
        "--device",
        arguments.device,
        f"--shrink={arguments.shrink}",
        *jobs,
    ]
    finished = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if not finished.stdout.strip():
        sys.exit(
            f"{shlex.join(command)} exited with {finished.returncode} and gave no report"
        )
    report: Line = json.loads(finished.stdout)
    return report


def run_peer(command: Sequence[str], **settings: str) -> list[Line]:
    """Keeps what a peer measured even if it then fails."""
    environment = {
        key: os.environ[key]
        for key in os.environ.keys() - {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
    }
    environment.update(settings)
    finished = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, env=environment, check=False
    )
    if finished.returncode:
        print(
            f"{shlex.join(command)} exited with {finished.returncode}", file=sys.stderr
        )
    return [
        json.loads(line)
        for line in finished.stdout.splitlines()
        if line.startswith('{"case"')
    ]


def run_python_peers(
    arguments: argparse.Namespace, jobs: Sequence[str], ours: Line
) -> list[Line]:
    chosen = [peer for peer in arguments.peers if peer not in {*NATIVE_PEERS, "none"}]
    if arguments.peers and not chosen:
        return []
    options = (
        [f"--peer={peer}" for peer in chosen]
        + ["--slow"] * arguments.slow
        + [f"--shrink={arguments.shrink}"]
    )
    kind, threads = kind_of(arguments.device), str(ours.get("threads", 0))
    scripts: dict[str, list[str]] = {}
    for job in jobs:
        if job.startswith("guarded"):
            continue  # It is compared with itself.
        usual = f"everyday_{kind}.py" if is_everyday(job) else OTHER_PEERS[kind]
        scripts.setdefault(OWN_PEERS.get(job.split("/")[0], usual), []).append(
            XCOV if job.startswith(XCOV) else job
        )
    return [
        line
        for script, cases in scripts.items()
        for line in run_peer(
            [arguments.python, str(PEERS / script), *options, *cases],
            PEER_THREADS=threads,
            PEER_DEVICE=kind,
        )
    ]


def start_build(executable: Path) -> "subprocess.Popen[bytes] | None":
    options = ["-O3", "-std=c++17", "-arch=native", "--default-stream", "per-thread"]
    try:
        return subprocess.Popen(
            ["nvcc", *options, PEERS / "handwritten.cu", "-o", executable],
            stdout=sys.stderr,
        )
    except FileNotFoundError:
        print(
            "There is no nvcc on the PATH, so CUB and the hand-written kernels are left out.",
            file=sys.stderr,
        )
        return None


def measure_on_gpu(
    arguments: argparse.Namespace, jobs: Sequence[str]
) -> tuple[Line, list[Line]]:
    """The build overlaps the other runs; no two programs use the card at once."""
    has_native_cases = any(job.split("/")[0] in DEFAULT_JOBS["gpu"] for job in jobs)
    has_native_peers = not arguments.peers or not NATIVE_PEERS.isdisjoint(
        arguments.peers
    )
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder, "handwritten")
        build = (
            start_build(executable) if has_native_cases and has_native_peers else None
        )
        try:
            ours = run_tailfold(arguments, jobs)
            theirs = run_python_peers(arguments, jobs, ours)
            if build and build.wait() == 0:
                theirs += run_peer([str(executable), *jobs])
            return ours, theirs
        finally:
            if build:
                build.terminate()
                build.wait()


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} us" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"


def speed_up(
    case: Line, over: str, times: dict[str, float], own_sum: Line | None
) -> tuple[str, float | None]:
    """Whom the case is compared with, and how many times faster it is, if they ran."""
    if over == OWN_SUM:
        if own_sum is None:
            return over, None
        return over, case["bytes"] / case["seconds"] / (
            own_sum["bytes"] / own_sum["seconds"]
        )
    if over in LIMITS:
        return over, LIMITS[over] / case["seconds"]
    if over == FASTEST:
        libraries = [peer for peer in times if not peer.startswith("hand")]
        over = min(libraries, key=lambda peer: times[peer], default=FASTEST)
    return over, times[over] / case["seconds"] if over in times else None


def speed_per_output(
    case: Line, patterns: str, cases: Sequence[Line]
) -> tuple[str, float | None]:
    rates = {
        other["case"]: other["outputs"] / other["seconds"]
        for other in cases
        if "seconds" in other
        and any(fnmatchcase(other["case"], pattern) for pattern in patterns.split("|"))
    }
    if not rates.keys() - {case["case"]}:
        return patterns, None
    quickest = max(rates, key=lambda name: rates[name])
    return f"{quickest}, per output", case["outputs"] / case["seconds"] / rates[
        quickest
    ]


def over_sibling(case: Line, sibling: str, cases: Sequence[Line]) -> float | None:
    """The time of the case whose name ends otherwise, over this one's."""
    name = case["case"].rpartition("/")[0] + "/" + sibling
    return next(
        (
            other["seconds"] / case["seconds"]
            for other in cases
            if other["case"] == name and "seconds" in other
        ),
        None,
    )


def with_faster_order(cases: Sequence[Line]) -> list[Line]:
    """Adds the faster of xcov's memory orders after them, under the name that the peers use."""
    orders = [
        case
        for case in cases
        if case["case"].startswith(f"{XCOV}/") and "seconds" in case
    ]
    if not orders:
        return list(cases)
    after = cases.index(orders[-1]) + 1
    return [
        *cases[:after],
        {**min(orders, key=lambda case: case["seconds"]), "case": XCOV},
        *cases[after:],
    ]


def rows(
    cases: Sequence[Line], theirs: Sequence[Line], targets: Sequence[Target]
) -> Iterator[list[str]]:
    own_sum = next(
        (case for case in cases if case["case"] == LARGE_SUM and "seconds" in case),
        None,
    )
    for case in cases:
        name = case["case"]
        if "seconds" not in case:
            yield [
                name,
                "",
                "",
                "",
                "",
                "FAILED" if case["status"] == "fail" else "skipped",
                case["reason"],
            ]
            continue
        times = {
            line["peer"]: line["seconds"]
            for line in theirs
            if line["case"] == name and "seconds" in line
        }
        peers = ", ".join(
            f"{peer} {duration(times[peer])}"
            for peer in sorted(times, key=lambda peer: times[peer])
        )
        matching = [target for target in targets if fnmatchcase(name, target.pattern)]
        for target in matching or [Target(name, FASTEST, 0)]:
            if target.per_output:
                over, ratio = speed_per_output(case, target.over, cases)
            elif target.over in (OWN_VALUE, OWN_PLAIN):
                over = target.over
                ratio = over_sibling(case, over.removeprefix("own "), cases)
            else:
                over, ratio = speed_up(case, target.over, times, own_sum)
            verdict = (
                ""
                if ratio is None or not matching
                else "met"
                if ratio >= target.ratio
                else "MISSED"
            )
            yield [
                name,
                duration(case["seconds"]),
                over,
                "-" if ratio is None else f"{ratio:.2f}x",
                f"{target.ratio:.2f}x" if matching else "",
                verdict if case["status"] == "pass" else "WRONG",
                peers,
            ]
            peers = ""


def print_table(table: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print(
            "  ".join(
                cell.ljust(width) for cell, width in zip(row, widths, strict=True)
            ).rstrip()
        )


def main() -> int:
    arguments = parse_arguments()
    if arguments.threads:
        # Every program that this starts inherits them, and sizes its pools by them.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
    kind = kind_of(arguments.device)
    jobs = arguments.jobs or DEFAULT_JOBS[kind]
    own_sum = (
        [LARGE_SUM]
        if kind == "gpu" and any(job.startswith("shapes") for job in jobs)
        else []
    )
    if kind == "gpu":
        ours, theirs = measure_on_gpu(arguments, jobs + own_sum)
    else:
        ours = run_tailfold(arguments, jobs)
        theirs = run_python_peers(arguments, jobs, ours)
    if arguments.save:
        arguments.save.write_text(
            json.dumps({"tailfold": ours, "peers": theirs}, indent=1) + "\n"
        )

    targets = targets_on(arguments.device) if arguments.shrink == 1 else []
    table = list(rows(with_faster_order(ours["cases"]), theirs, targets))
    print(f"{ours['device']}: {ours['description']}")
    print_table(
        [
            ["case", "Tailfold", "against", "speed-up", "target", "verdict", "peers"],
            *table,
        ]
    )
    for line in theirs:
        if "failure" in line:
            print(f"{line['case']}: {line['peer']} failed: {line['failure']}")
    return int(any(not {"MISSED", "WRONG", "FAILED"}.isdisjoint(row) for row in table))


if __name__ == "__main__":
    sys.exit(main())
