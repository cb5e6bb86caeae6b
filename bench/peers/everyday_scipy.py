"""The cases of `everyday` and `tiles` that SciPy has routines for, on all threads. A function has its case's name."""

from typing import Any

import numpy as np
from blocks import by_rows, each_block
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal, sparse
from scipy.spatial.distance import cdist


def l1_distances(x: Any, y: Any) -> Any:
    return by_rows(lambda part: cdist(part, y, "cityblock"), x)


def sparse_product(at: Any, col: Any, v: Any, x: Any) -> Any:
    def product(rows: slice) -> Any:
        starts = at[rows.start : rows.stop + 1]
        held = slice(starts[0], starts[-1])
        return (
            sparse.csr_array(
                (v[held], col[held], starts - starts[0]), (len(starts) - 1, len(x))
            )
            @ x
        )

    return np.concatenate(each_block(product, len(x)))


def fir_4096_taps(x: Any, h: Any) -> Any:
    def filtered(times: slice) -> Any:
        return signal.oaconvolve(
            x[times.start : times.stop + len(h) - 1], h[::-1], "valid"
        )

    return np.concatenate(each_block(filtered, len(x) - len(h) + 1))


def tapered_xcov(x: Any, y: Any, h: Any) -> Any:
    def fill(lags: slice) -> None:
        out[lags] = fft.irfft(fft.rfft(x[:-400] * shifted[lags], n) * taper, n)[
            :, : out.shape[1]
        ]

    n, shifted = (
        fft.next_fast_len(len(x) - 400, real=True),
        sliding_window_view(y, len(x) - 400),
    )
    taper, out = fft.rfft(h, n).conj(), np.empty((401, len(x) - 1423), x.dtype)
    each_block(fill, 401, 8)
    return out


def spectrogram(x: Any, h: Any) -> Any:
    def power(frames: Any) -> Any:
        spectrum = fft.rfft(frames * h)
        return spectrum.real**2 + spectrum.imag**2

    return by_rows(power, sliding_window_view(x, 1024)[::256], 128)
