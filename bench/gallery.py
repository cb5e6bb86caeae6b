#!/usr/bin/env python3
"""Times the examples, draws their pictures, and writes docs/gallery.md from what those two steps saved."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from gallery_entries import ENTRIES, SECTIONS, Entry, Numbers

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/gallery.md"
SHOWN = ROOT / "docs/images/gallery"
MEASURED = ROOT / "bench/measured"
MARK = "<!-- bench/gallery.py writes the rest of this page. -->\n"

Saved = dict[str, Any]


def example(entry: Entry) -> Path:
    return ROOT / "examples" / f"{entry.name}.fold"


def shown_file(entry: Entry, folder: Path) -> Path:
    return folder / f"{entry.name}.{'png' if entry.has_picture else 'txt'}"


class Runner:
    """Runs the command, with its inputs and a new cache of kernels in a scratch folder."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.environment = os.environ | {
            "TAILFOLD_CACHE": str(scratch / "cache"),
            # As on a terminal, where a run says how long it computed.
            "TAILFOLD_JAVA_OPTS": os.environ.get("TAILFOLD_JAVA_OPTS", "") + " -Dtailfold.terminal=true",
        }

    def call(self, *arguments: str | Path) -> "subprocess.CompletedProcess[str]":
        line = [str(ROOT / "tailfold"), *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", env=self.environment, check=False)
        if done.returncode:
            sys.exit(f"{shlex.join(line)} exited with {done.returncode}:\n{done.stderr}")
        return done

    def bindings(self, entry: Entry, numbers: Numbers) -> list[str]:
        """Makes the inputs."""
        params = re.findall(r"param (\w+)", entry.inputs)
        arrays = re.findall(r"(?:^|; )(\w+)\[", entry.inputs, re.MULTILINE)
        file = self.scratch / f"{entry.name}.npz"
        if arrays:
            given = (f"{name}={numbers[name]}" for name in params)
            self.call("run", "-e", entry.inputs, *given, "--device=cpu", "--out", file)
        return [f"{name}={file}:{name}" for name in arrays] + [
            f"{name}={value}" for name, value in numbers.items() if name not in params
        ]

    def draw(self, entry: Entry, folder: Path) -> None:
        run = ["run", str(example(entry)), *self.bindings(entry, entry.shown), "--device=cpu"]
        if entry.has_picture:
            self.call(*run, "--plot", shown_file(entry, folder))
        else:
            shown_file(entry, folder).write_text(self.call(*run).stdout, encoding="utf-8")

    def time(self, entry: Entry, bindings: Sequence[str], device: str) -> Saved:
        results = self.scratch / "results.npz"
        start = time.perf_counter()
        done = self.call("run", example(entry), *bindings, "--device", device, "--out", results)
        seconds = time.perf_counter() - start
        results.unlink()
        [computing] = re.findall(r"Computed on .* in ([\d.]+) s", done.stderr)
        return {"numbers": entry.timed, "computing_seconds": float(computing), "command_seconds": round(seconds, 2)}

    def describe(self, device: str) -> str:
        for line in self.call("devices").stdout.splitlines():
            name, description = line.split(maxsplit=1)
            if name in (device, f"{device}:0") and not description.startswith("unavailable"):
                return processors() if name == "cpu" else description.partition(", ")[0]
        sys.exit(f"`tailfold devices` offers no device {device}")


def processors() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else 'a CPU'}"


def measure(runner: Runner, entries: Sequence[Entry], device: str, file: Path) -> None:
    """Saves after each example, and keeps the file's other times if they are of the same device."""
    saved: Saved = {"device": device, "description": runner.describe(device), "examples": {}}
    if file.exists() and (earlier := json.loads(file.read_text()))["description"] == saved["description"]:
        saved["examples"] = earlier["examples"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        bindings = list(pool.map(lambda entry: runner.bindings(entry, entry.timed), entries))
    file.parent.mkdir(parents=True, exist_ok=True)
    for entry, given in zip(entries, bindings, strict=True):
        saved["examples"][entry.name] = runner.time(entry, given, device)
        file.write_text(json.dumps(saved, indent=1) + "\n")
        print(f"{entry.name}: {times(entry, saved)}", flush=True)


def measurements() -> list[Saved]:
    return [json.loads(file.read_text()) for file in sorted(MEASURED.glob("gallery-*.json"))]


def times(entry: Entry, saved: Saved) -> str:
    found = saved["examples"].get(entry.name)
    if found is None or found["numbers"] != entry.timed:
        return "not timed | not timed"
    return f"{found['computing_seconds']:.2f} s | {found['command_seconds']:.1f} s"


def paragraphs(entry: Entry, runs: Sequence[Saved]) -> Iterator[str]:
    lines = example(entry).read_text(encoding="utf-8").splitlines()
    formula = "\n".join(line for line in lines if not line.startswith("#   tailfold "))
    shown = shown_file(entry, SHOWN)
    yield f"### {entry.title}"
    yield f"[{entry.name}.fold](../examples/{entry.name}.fold)"
    yield f"```text\n{formula}\n```"
    yield f"This is the result for {entry.size.format_map(entry.shown)}. {entry.about}"
    if entry.has_picture:
        yield f"![The outputs of {entry.name}.fold]({shown.relative_to(PAGE.parent)})"
    else:
        yield f"```text\n{shown.read_text(encoding='utf-8')}```"
    rows = (f"| {saved['description']} | {times(entry, saved)} |" for saved in runs)
    yield "\n".join([f"| For {entry.size.format_map(entry.timed)} | Computing | Whole command |", "|---|---|---|", *rows])


def page() -> str:
    runs = measurements()
    parts = [" · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in SECTIONS)]
    for title, entries in SECTIONS.items():
        parts += [f"## {title}", *(text for entry in entries for text in paragraphs(entry, runs))]
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n" + "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["measure", "draw", "page"], help="`draw` writes the page too")
    parser.add_argument("names", nargs="*", metavar="EXAMPLE", help="such as movmean; by default, all")
    parser.add_argument("--device", default="cpu", help="the one to measure: cpu (the default), cuda[:N] or opencl[:N]")
    parser.add_argument("--save", type=Path, help="for the times, in place of bench/measured/gallery-DEVICE.json")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - ENTRIES.keys():
        parser.error(f"the gallery has no {', '.join(sorted(unknown))}")
    entries = [ENTRIES[name] for name in arguments.names or ENTRIES]
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(Path(scratch))
        if arguments.step == "measure":
            usual = MEASURED / f"gallery-{arguments.device.replace(':', '')}.json"
            measure(runner, entries, arguments.device, arguments.save or usual)
            return
        if arguments.step == "draw":
            SHOWN.mkdir(exist_ok=True)
            for entry in entries:
                runner.draw(entry, SHOWN)
    PAGE.write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    main()
