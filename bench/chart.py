#!/usr/bin/env python3
"""Draws the speed-ups in files that compare.py saved, as an SVG on standard output.

With no arguments, the files are cuda*.json and cpu*.json in bench/measured. Files of one device share a panel.
"""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from compare import Line, speed_up, with_faster_order
from targets import FASTEST, LARGE_SUM, XCOV

MEASURED = Path(__file__).resolve().parent / "measured"
# Wins, draws and losses alike. Cases that share a label run on different devices.
JOBS = {
    LARGE_SUM: "A long sum",
    "sweep/interpolated": "A sweep, interpolated",
    "sweep/accurate": "A sweep, term by term",
    "sweep/1001-steps": "A sweep, term by term",
    "columns/col-major": "Column sums, stored",
    "columns/generated": "Column sums, generated",
    XCOV: "Short-time cross-covariance",
    "beal/1000-10000": "A search for Beal's equation",
    "tiles/knn_d3": "10 nearest neighbours",
    "everyday/pair_histogram": "A histogram of distances",
    "everyday/nbody": "Forces among N bodies",
    "everyday/fir_4096_taps": "A filter of 4096 taps",
    "everyday/matmul": "A matrix product",
    "everyday/attention": "Attention",
    "everyday/spectrogram": "A spectrogram",
    "everyday/running_sum": "A running sum",
    "everyday/sparse_product": "A sparse product",
    "applied/causal_attention": "Causal attention",
    "groups/sum/1000000": "Sums by a million keys",
}
PEERS = {
    "cub": "CUB",
    "cublas": "cuBLAS",
    "cupy": "CuPy",
    "jax": "JAX",
    "numba": "Numba",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "torch": "PyTorch",
}
# In pixels. PARITY is where 1x lies in a panel; two panels and the labels fill a README's width.
ROW, TOP, LABELS, PANEL, PARITY = 22, 92, 205, 315, 150
FASTER, LEVEL, SLOWER = "#2a78b5", "#777777", "#c8603a"
# Ratios nearer to 1 than this are drawn as level.
MARGIN = 1.05


class SpeedUp(NamedTuple):
    ratio: float
    peer: str


Panel = dict[str, SpeedUp]


def saved_files() -> list[Path]:
    return [*sorted(MEASURED.glob("cuda*.json")), *sorted(MEASURED.glob("cpu*.json"))]


def speed_ups(saved: Line) -> Iterator[tuple[str, SpeedUp]]:
    right = [case for case in saved["tailfold"]["cases"] if case["status"] == "pass"]
    for case in with_faster_order(right):
        times = {
            line["peer"]: line["seconds"]
            for line in saved["peers"]
            if line["case"] == case["case"] and "seconds" in line
        }
        peer, ratio = speed_up(case, FASTEST, times, None)
        if case["case"] in JOBS and ratio is not None:
            yield JOBS[case["case"]], SpeedUp(ratio, PEERS.get(peer, peer))


def panels_of(files: Sequence[Path]) -> dict[str, Panel]:
    panels: dict[str, Panel] = {}
    for file in files:
        saved = json.loads(file.read_text())
        run = saved["tailfold"]
        title = "CPU, " * (run["device"] == "cpu") + run["description"]
        panels.setdefault(title, {}).update(speed_ups(saved))
    return panels


def text(x: float, y: float, words: str, style: str = 'text-anchor="start"') -> str:
    return f'<text x="{x:.0f}" y="{y + 15:.0f}" {style}>{escape(words)}</text>'


def bar(parity: float, y: float, decade: float, found: SpeedUp) -> Iterator[str]:
    """Its words go on the other side of parity, where there is always room."""
    ratio = found.ratio
    colour = FASTER if ratio > MARGIN else SLOWER if ratio < 1 / MARGIN else LEVEL
    length = max(2, decade * abs(math.log10(ratio)))
    left = parity if ratio >= 1 else parity - length
    yield f'<rect x="{left:.0f}" y="{y + 4}" width="{length:.0f}" height="14" fill="{colour}"/>'
    digits = 0 if ratio >= 10 else 1 if ratio >= 2 else 2
    words = f"{ratio:.{digits}f}\N{MULTIPLICATION SIGN} {found.peer}"
    x, anchor = (parity - 6, "end") if ratio >= 1 else (parity + 6, "start")
    yield text(x, y, words, f'text-anchor="{anchor}"')


def shapes(panels: dict[str, Panel], jobs: Sequence[str]) -> Iterator[str]:
    decades = [abs(math.log10(found.ratio)) for panel in panels.values() for found in panel.values()]
    decade = (PARITY - 5) / max(1, *decades)
    yield text(10, 6, "Tailfold's speed over the fastest library's, on a logarithmic scale", 'font-size="16"')
    for at, (colour, words) in enumerate({FASTER: "faster", LEVEL: "within 5%", SLOWER: "slower"}.items()):
        yield f'<rect x="{10 + 110 * at}" y="37" width="14" height="14" fill="{colour}"/>'
        yield text(30 + 110 * at, 34, words)
    for row, job in enumerate(jobs):
        if row % 2 == 0:
            yield f'<rect y="{TOP + ROW * row}" width="100%" height="{ROW}" fill="#f3f4f6"/>'
        yield text(10, TOP + ROW * row, job)
    for column, (title, panel) in enumerate(panels.items()):
        parity = LABELS + PANEL * column + PARITY
        yield text(parity, TOP - ROW - 2, title, 'text-anchor="middle" font-weight="bold"')
        for row, job in enumerate(jobs):
            if job in panel:
                yield from bar(parity, TOP + ROW * row, decade, panel[job])
            else:
                yield text(parity + 6, TOP + ROW * row, "not compared", f'fill="{LEVEL}"')
        yield f'<path d="M{parity} {TOP}v{ROW * len(jobs)}" stroke="#444"/>'


def chart(files: Sequence[Path]) -> str:
    panels = panels_of(files)
    # The order is that of the first panel that has the job.
    ratios = {job: found.ratio for panel in reversed(panels.values()) for job, found in panel.items()}
    if not ratios:
        raise ValueError("there is no saved speed-up to draw; bench/compare.py --save bench/measured/cpu.json makes some")
    jobs = sorted(ratios, key=lambda job: -ratios[job])
    width, height = LABELS + PANEL * len(panels), TOP + ROW * len(jobs) + 10
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    background = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([start, background, *shapes(panels, jobs), "</svg>\n"])


if __name__ == "__main__":
    sys.stdout.buffer.write(chart([Path(name) for name in sys.argv[1:]] or saved_files()).encode())
