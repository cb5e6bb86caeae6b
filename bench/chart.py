#!/usr/bin/env python3
"""Draws the speed-ups in files that compare.py saved, as an SVG on standard output."""

import json
import math
import sys
from html import escape
from pathlib import Path

from compare import Line, speed_up, with_faster_order
from targets import FASTEST, XCOV

JOBS = {
    f"sum/{2**20}": "sum of 2^20",
    f"sum/{2**28}": "sum of 2^28",
    "sweep/interpolated": "sweep",
    "sweep/accurate": "sweep, term by term",
    "sweep/1001-steps": "sweep, term by term",
    "columns/col-major": "columns, column-major",
    "columns/row-major": "columns, row-major",
    "columns/generated": "columns, generated",
    XCOV: "xcov",
    "beal/1000-10000": "Beal",
}
ROW, WIDTH, PARITY, DOUBLING = 22, 720, 290, 110
FASTER, SLOWER = "#2a78b5", "#c8603a"


def speed_ups(saved: Line) -> list[tuple[str, str, float]]:
    found = []
    for case in with_faster_order(saved["tailfold"]["cases"]):
        lines = [
            line
            for line in saved["peers"]
            if line["case"] == case["case"] and "seconds" in line
        ]
        if case["case"] in JOBS and "seconds" in case:
            peer, ratio = speed_up(
                case, FASTEST, {line["peer"]: line["seconds"] for line in lines}, None
            )
            if ratio is not None:
                found.append((JOBS[case["case"]], peer, ratio))
    return found


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 15:.0f}" {style}>{escape(words)}</text>'


def main() -> None:
    parts = [
        text(
            10,
            4,
            "Speed-up over the fastest peer in the same run, on a logarithmic scale",
        )
    ]
    y = ROW + 10
    for name in sys.argv[1:]:
        saved = json.loads(Path(name).read_text())
        parts.append(
            text(
                10,
                y,
                f"{saved['tailfold']['device']}: {saved['tailfold']['description']}",
                'font-weight="bold"',
            )
        )
        top = y + ROW
        for job, peer, ratio in speed_ups(saved):
            y += ROW
            left, right = sorted((PARITY, PARITY + DOUBLING * math.log2(ratio)))
            colour = FASTER if ratio >= 1 else SLOWER
            parts.append(text(20, y, job))
            parts.append(
                f'<rect x="{left:.0f}" y="{y + 3}" width="{right - left:.0f}" height="16" fill="{colour}"/>'
            )
            parts.append(
                text(right + 6, y, f"{ratio:.2f}\N{MULTIPLICATION SIGN} {peer}")
            )
        parts.append(f'<path d="M{PARITY} {top}V{y + ROW}" stroke="#444"/>')
        y += 2 * ROW - 10
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" font-family="sans-serif" font-size="13">'
    )
    print('<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
