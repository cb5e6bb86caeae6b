"""The cases of `everyday` and `tiles` that are best written as loops, in Numba. A function has its case's name.

Innermost loops run over contiguous f32 values, so that they are vectorised. Numba's exp and sin are not, without SVML,
so NumPy has the cases that are made of those.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

parallel: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    parallel=True, fastmath=True, error_model="numpy", cache=True
)
prange: Callable[[int], range] = numba.prange
# Each part has a table of its own, so that no two threads add to one.
PARTS = 32


@parallel
def min_plus(a: Any, b: Any) -> Any:
    out = np.empty((len(a), b.shape[1]), a.dtype)
    for i in prange(len(a)):
        least = a[i, 0] + b[0]
        for k in range(1, len(b)):
            left, right = a[i, k], b[k]
            for j in range(len(least)):
                least[j] = min(least[j], left + right[j])
        out[i] = least
    return out


@parallel
def l1_distances(x: Any, y: Any) -> Any:
    out = np.empty((len(x), len(y)), x.dtype)
    for i in prange(len(x)):
        for j in range(len(y)):
            total = np.float32(0)
            for d in range(x.shape[1]):
                total += abs(x[i, d] - y[j, d])
            out[i, j] = total
    return out


@parallel
def nbody(x: Any, m: Any) -> Any:
    out, xs, ys, zs = np.empty_like(x), x[:, 0].copy(), x[:, 1].copy(), x[:, 2].copy()
    for i in prange(len(x)):
        fx, fy, fz = np.float32(0), np.float32(0), np.float32(0)
        for j in range(len(x)):
            dx, dy, dz = xs[j] - xs[i], ys[j] - ys[i], zs[j] - zs[i]
            square = np.float32(0.01) + dx * dx + dy * dy + dz * dz
            w = m[j] / (square * np.sqrt(square))
            fx, fy, fz = fx + w * dx, fy + w * dy, fz + w * dz
        out[i, 0], out[i, 1], out[i, 2] = fx, fy, fz
    return out


@parallel
def transpose(a: Any) -> Any:
    n, m = a.shape
    out = np.empty((m, n), a.dtype)
    for block in prange((m + 31) // 32):
        for start in range(0, n, 32):
            for j in range(32 * block, min(32 * block + 32, m)):
                for i in range(start, min(start + 32, n)):
                    out[j, i] = a[i, j]
    return out


@parallel
def stencil_7x7(image: Any, w: Any) -> Any:
    out = np.empty((len(image) - 6, image.shape[1] - 6), image.dtype)
    for i in prange(len(out)):
        row = out[i]
        row[:] = 0
        for a in range(7):
            weights, source = w[a].copy(), image[i + a]
            for j in range(len(row)):
                total = row[j]
                for b in range(7):
                    total += weights[b] * source[j + b]
                row[j] = total
    return out


@parallel
def sparse_product(at: Any, col: Any, v: Any, x: Any) -> Any:
    out = np.empty_like(x)
    for r in prange(len(out)):
        total = np.float32(0)
        for p in range(at[r], at[r + 1]):
            total += v[p] * x[col[p]]
        out[r] = total
    return out


@parallel
def kmeans_centres(x: Any, g: Any) -> Any:
    sums, counts = (
        np.zeros((PARTS, 1000, x.shape[1]), x.dtype),
        np.zeros((PARTS, 1000), x.dtype),
    )
    for part in prange(PARTS):
        for i in range(len(x) * part // PARTS, len(x) * (part + 1) // PARTS):
            counts[part, g[i]] += 1
            row = sums[part, g[i]]
            for d in range(len(row)):
                row[d] += x[i, d]
    out = np.zeros((1000, x.shape[1]), x.dtype)
    for k in prange(1000):
        for part in range(PARTS):
            for d in range(x.shape[1]):
                out[k, d] += sums[part, k, d]
        out[k] /= counts[:, k].sum()
    return out


@parallel
def pair_histogram(x: Any) -> Any:
    counts, xs, ys, zs = (
        np.zeros((PARTS, 200), np.int64),
        x[:, 0].copy(),
        x[:, 1].copy(),
        x[:, 2].copy(),
    )
    for part in prange(PARTS):
        bins = np.empty(len(x), np.uint32)
        for i in range(part, len(x), PARTS):
            for j in range(len(x)):
                dx, dy, dz = xs[j] - xs[i], ys[j] - ys[i], zs[j] - zs[i]
                bins[j] = np.int32(
                    np.sqrt(dx * dx + dy * dy + dz * dz) * np.float32(100)
                )
            for j in range(len(x)):
                counts[part, bins[j]] += 1
    return counts.sum(0)


@parallel
def structure_factor(q: Any, x: Any) -> Any:
    out, xs, ys, zs = (
        np.empty_like(q[:, 0]),
        x[:, 0].copy(),
        x[:, 1].copy(),
        x[:, 2].copy(),
    )
    for k in prange(len(q)):
        real, imaginary = np.float32(0), np.float32(0)
        for i in range(len(x)):
            phase = q[k, 0] * xs[i] + q[k, 1] * ys[i] + q[k, 2] * zs[i]
            real, imaginary = real + np.cos(phase), imaginary + np.sin(phase)
        out[k] = (real * real + imaginary * imaginary) / len(x)
    return out
