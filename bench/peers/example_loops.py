"""The examples in examples/python, as users of NumPy and of PyTorch write them. `xp` is either module.

Distances are expanded into matrix products, and a matrix that a loop reads again is stored.
"""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg


def squared_distances(x: Any, y: Any) -> Any:
    distances = x @ (-2 * y).T
    distances += (x * x).sum(1)[:, None]
    distances += (y * y).sum(1)
    return distances


def kernel_ridge(
    xp: Any, x: Any, y: np.ndarray, gamma: float, ridge: float, steps: int
) -> Any:
    kernel = squared_distances(x, x)
    kernel *= -gamma
    xp.exp(kernel, out=kernel)

    def times(v: np.ndarray) -> Any:
        return (
            kernel @ v
            if xp is np
            else (kernel @ xp.as_tensor(v, device=x.device)).cpu().numpy()
        ) + ridge * v

    return cg(LinearOperator((len(y), len(y)), times, dtype=y.dtype), y, maxiter=steps)[
        0
    ]


def kmeans(xp: Any, x: Any, centres: Any, steps: int) -> Any:
    for _ in range(steps):
        scores = x @ (-2 * centres).T
        scores += (centres * centres).sum(1)
        label = scores.argmin(1)
        members = xp.bincount(label, minlength=len(centres))[:, None]
        if xp is np:
            sums = np.stack(
                [np.bincount(label, column, len(centres)) for column in x.T], 1
            )
        else:
            sums = xp.zeros_like(centres).index_add_(0, label, x)
        centres = xp.asarray(
            xp.where(members > 0, sums / members.clip(1), centres), dtype=x.dtype
        )
    return centres


def sinkhorn(xp: Any, x: Any, y: Any, blur: float, steps: int) -> float:
    def softmin(scaled_cost: Any, g: Any) -> Any:
        terms = g / blur - scaled_cost
        if xp is not np:
            return -blur * (xp.logsumexp(terms, 1) - float(np.log(len(g))))
        top = terms.max(1, keepdims=True)
        terms -= top
        return -blur * (np.log(np.exp(terms, out=terms).mean(1)) + top[:, 0])

    cost = squared_distances(x, y) / blur
    g = 0 * y[:, 0]
    for _ in range(steps):
        f = softmin(cost, g)
        g = softmin(cost.T, f)
    return float(f.mean() + g.mean())


def nbody(
    xp: Any, x: Any, v: Any, m: Any, soft: float, dt: float, steps: int
) -> tuple[Any, Any]:
    for _ in range(steps):
        r2 = squared_distances(x, x)
        r2 += soft**2
        pull = m / (r2 * xp.sqrt(r2))
        v = v + dt * (pull @ x - pull.sum(1)[:, None] * x)
        x = x + dt * v
    return x, v
