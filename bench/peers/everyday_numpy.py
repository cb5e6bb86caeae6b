"""The jobs `everyday` and `tiles` in NumPy, in blocks on all threads. A function has its case's name."""

from typing import Any

import numpy as np
from blocks import by_rows, each_block


def expanded(x: Any, y: Any) -> tuple[Any, Any]:
    """Two matrices whose product is minus the squared distances, so that BLAS adds the norms too."""
    xx, yy = (x * x).sum(1, keepdims=True), (y * y).sum(1, keepdims=True)
    return np.hstack([2 * x, -xx, np.ones_like(xx)]), np.hstack(
        [y, np.ones_like(yy), -yy]
    )


def exp_in_place(a: Any) -> Any:
    return np.exp(a, out=a)


def matmul(a: Any, b: Any) -> Any:
    out = np.empty((len(a), b.shape[1]), a.dtype)
    each_block(lambda rows: np.matmul(a[rows], b, out=out[rows]), len(a))
    return out


matmul_f64 = matmul_odd = matmul


def matmul_tn(a: Any, b: Any) -> Any:
    return matmul(a.T, b)


def matmul_nt(a: Any, b: Any) -> Any:
    return matmul(a, b.T)


def matmul_batch(a: Any, b: Any) -> Any:
    out = np.empty_like(a)
    each_block(lambda some: np.matmul(a[some], b[some], out=out[some]), len(a))
    return out


def gram(x: Any) -> Any:
    return sum(each_block(lambda times: x[:, times] @ x[:, times].T, x.shape[1]))


def covariance_matrix(x: Any) -> Any:
    def products(times: slice) -> Any:
        centred = x[:, times] - mean
        return centred @ centred.T

    mean = by_rows(lambda rows: rows.mean(1, keepdims=True), x)
    return sum(each_block(products, x.shape[1], 2048)) / (x.shape[1] - 1)


def chain(a: Any, b: Any, v: Any) -> Any:
    inner = by_rows(lambda rows: rows @ v, b)
    return by_rows(lambda rows: rows @ inner, a)


def gauss_d64(x: Any, y: Any, b: Any) -> Any:
    def rows(part: Any) -> Any:
        return sum(
            exp_in_place(part @ right[j : j + 1024].T) @ b[j : j + 1024]
            for j in range(0, len(y), 1024)
        )

    left, right = expanded(x, y)
    return by_rows(rows, left, 256)


gauss_d3 = gauss_d3_e16 = gauss_d64


def nearest_d128(x: Any, y: Any) -> Any:
    def least(some: slice) -> Any:
        scores = y[some] @ doubled
        scores += (y[some] ** 2).sum(1, keepdims=True)
        return scores.min(0)

    doubled = -2 * x.T
    return np.min(each_block(least, len(y), 512), axis=0) + (x * x).sum(1)


def argmin_d64(x: Any, y: Any) -> Any:
    left, right = expanded(x, y)
    return by_rows(lambda part: (part @ right.T).argmax(1), left, 128)


def shifted_exp(scores: Any) -> tuple[Any, Any]:
    most = scores.max(1, keepdims=True)
    scores -= most
    return exp_in_place(scores), most[:, 0]


def logsumexp_scores(q: Any, k: Any) -> Any:
    def rows(part: Any) -> Any:
        weights, most = shifted_exp(part @ k.T)
        return np.log(weights.sum(1)) + most

    return by_rows(rows, q / 8, 128)


def attention(q: Any, k: Any, v: Any) -> Any:
    def rows(part: Any) -> Any:
        weights, _ = shifted_exp(part @ k.T)
        return weights @ v / weights.sum(1, keepdims=True)

    return by_rows(rows, q / 8, 128)


def softmax(x: Any) -> Any:
    def fill(rows: slice) -> None:
        weights = exp_in_place(
            np.subtract(x[rows], x[rows].max(1, keepdims=True), out=out[rows])
        )
        weights /= weights.sum(1, keepdims=True)

    out = np.empty_like(x)
    each_block(fill, len(x), 32)
    return out


def running_sum(x: Any) -> Any:
    """Two passes over blocks. One f32 total would stop growing at 2^24."""

    def fill(some: slice) -> None:
        np.cumsum(x[some], out=out[some])
        out[some] += before[some.start]

    starts, totals = zip(
        *each_block(lambda some: (some.start, x[some].sum()), len(x), 2**16),
        strict=True,
    )
    before = dict(
        zip(
            starts,
            np.cumsum([0, *totals[:-1]], dtype=np.float64).astype(x.dtype),
            strict=True,
        )
    )
    out = np.empty_like(x)
    each_block(fill, len(x), 2**16)
    return out


def debye(x: Any, q: Any) -> Any:
    def sums(rows: slice) -> Any:
        r = np.sqrt(1e-12 + ((x[rows, None] - x) ** 2).sum(2)).ravel()
        inverse = 1 / r
        return np.array([np.sin(each * r) @ inverse for each in q], np.float64)

    return sum(each_block(sums, len(x), 48)) / q
