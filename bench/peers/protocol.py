"""What the Python peers share: how cases and peers are chosen, and the line of JSON that each time becomes."""

import argparse
import json
import math
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# compare.py passes on the number that Tailfold used.
THREADS = int(os.environ.get("PEER_THREADS", 0)) or os.cpu_count() or 1


@dataclass(frozen=True)
class Race:
    """One case, with the peers that the user chose for it."""

    case: str
    peers: list[str]
    slow: bool
    shrink: int

    def admits(self, peer: str) -> bool:
        return not self.peers or peer in self.peers

    def record(self, peer: str, seconds: float, **details: float) -> None:
        finite = {
            name: value for name, value in details.items() if math.isfinite(value)
        }
        print(
            json.dumps({"case": self.case, "peer": peer, "seconds": seconds, **finite}),
            flush=True,
        )

    def record_failure(self, peer: str, failure: Exception) -> None:
        reason = f"{type(failure).__name__}: {str(failure)[:120]}"
        print(
            json.dumps({"case": self.case, "peer": peer, "failure": reason}), flush=True
        )


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_seconds(call: Callable[[], object], budget: float) -> float:
    """Calls it until so many seconds are spent, so a slow call is made only once."""
    end, best = time.perf_counter() + budget, seconds_of(call)
    while time.perf_counter() < end:
        best = min(best, seconds_of(call))
    return best


def run_chosen(
    description: str | None, cases: Mapping[str, Callable[[Race], None]]
) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "choices",
        nargs="*",
        metavar="JOB",
        help="a job or a case; all if none is given",
    )
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        help="run only this peer; may be repeated",
    )
    parser.add_argument(
        "--slow",
        action="store_true",
        help="also run peers that take minutes to compile",
    )
    parser.add_argument(
        "--shrink",
        type=int,
        default=1,
        help="divide the long axes of everyday and tiles by this",
    )
    arguments = parser.parse_args()
    for case, run in cases.items():
        if not arguments.choices or any(
            f"{case}/".startswith(f"{choice}/") for choice in arguments.choices
        ):
            run(Race(case, arguments.peer, arguments.slow, arguments.shrink))
