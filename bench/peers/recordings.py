"""The batch of recordings in SciPy and Matplotlib: `recordings.py OUT_FOLDER FILE.mat...`.

Each windowed sum is a correlation by FFT, on all processors. A channel's transforms serve all its pairs.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, io, signal

MAX_LAG, WINDOW, HOP, RATE = 200, 1024, 256, 1000.0
LENGTH = fft.next_fast_len(WINDOW + 2 * MAX_LAG, real=True)

Array = NDArray[np.float64]
Spectra = NDArray[np.complex128]


def frames(channel: Array, margin: int) -> tuple[Array, Array]:
    """Each time's window and a margin on both sides: which samples are there, and their values or 0."""
    padded = np.pad(channel - np.nanmean(channel), WINDOW // 2 + margin, constant_values=np.nan)
    windows = sliding_window_view(padded, WINDOW + 2 * margin)[: len(channel) : HOP]
    return np.isfinite(windows).astype(np.float64), np.nan_to_num(windows)


def spectra(rows: Array) -> Spectra:
    transformed: Spectra = fft.rfft(rows, LENGTH, workers=-1)
    return transformed


def lagged(x: Spectra, y: Spectra) -> Array:
    sums: Array = fft.irfft(x * y, LENGTH, workers=-1)[:, : 2 * MAX_LAG + 1]
    return sums


def peak_lags(channels: Array) -> tuple[Array, Array]:
    taper = signal.windows.hann(WINDOW)
    moved = [[spectra(part) for part in frames(x, MAX_LAG)] for x in channels[:-1]]
    lags, peaks = {}, {}
    for b in range(1, len(channels)):
        has, y = frames(channels[b], 0)
        ones, w, w2, wy = (spectra(part).conj() for part in (has, has * taper, has * taper**2, y * taper))
        for a, (has_x, x) in enumerate(moved[:b]):
            total = lagged(has_x, w)
            with np.errstate(divide="ignore", invalid="ignore"):
                centred = lagged(x, wy) - lagged(x, w) * lagged(has_x, wy) / total
                covariance = centred / (total - lagged(has_x, w2) / total)
            score = np.where(lagged(has_x, ones) > WINDOW // 2 - 0.5, covariance, -np.inf)
            best = score.max(axis=1)
            lags[a, b] = np.where(best > -np.inf, (score.argmax(axis=1) - MAX_LAG) / RATE, np.nan)
            peaks[a, b] = np.where(best > -np.inf, best, np.nan)
    pairs = sorted(lags)
    return np.array([lags[pair] for pair in pairs]), np.array([peaks[pair] for pair in pairs])


def draw(path: Path, pairs: list[tuple[int, int]], lags: Array) -> None:
    figure = Figure(figsize=(14, 12))
    panels = figure.subplots(-(-len(pairs) // 4), 4, sharex=True, sharey=True).flat
    for panel, (a, b), lag in zip(panels, pairs, lags, strict=False):
        panel.plot(np.arange(len(lag)) * HOP / RATE, lag)
        panel.set_title(f"channels {a} and {b}")
    figure.savefig(path)


def main() -> None:
    out = Path(sys.argv[1])
    out.mkdir(exist_ok=True)
    for path in map(Path, sys.argv[2:]):
        channels = io.loadmat(path, simplify_cells=True)["rec"]["data"]
        pairs = list(combinations(range(len(channels)), 2))
        lags, peaks = peak_lags(channels)
        io.savemat(out / path.name, {"pairs": pairs, "lag": lags, "peak": peaks})
        draw(out / f"{path.stem}.png", pairs, lags)


if __name__ == "__main__":
    main()
