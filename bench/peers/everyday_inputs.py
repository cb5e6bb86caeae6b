"""The inputs of the jobs `everyday`, `tiles` and `applied`, with the sizes and distributions of their Java classes."""

from collections.abc import Callable
from typing import Any

import numpy as np


class Draw:
    """Makes NumPy's arrays. They are f32 unless a type is given."""

    def __init__(self, on_gpu: bool, shrink: int) -> None:
        self.on_gpu, self.shrink, self.rng = on_gpu, shrink, np.random.default_rng(1)

    def size(self, on_gpu: int, on_cpu: int | None = None) -> int:
        length = on_gpu if self.on_gpu or on_cpu is None else on_cpu
        return max(3, length // self.shrink)

    def normal(self, *shape: int, dtype: str = "float32") -> Any:
        return self.rng.normal(size=shape).astype(dtype)

    def uniform(self, *shape: int) -> Any:
        return self.rng.random(shape, np.float32)

    def given(self, array: Any) -> Any:
        return array


def squares(d: Draw, dtype: str = "float32") -> list[Any]:
    n = d.size(4096, 2048)
    return [d.normal(n, n, dtype=dtype) for _ in range(2)]


def points(d: Draw, dimensions: int, *counts: int) -> list[Any]:
    return [d.normal(count, dimensions) for count in counts]


def gauss(d: Draw, n: int, dimensions: int, spread: float, *outputs: int) -> list[Any]:
    return [
        *(spread * cloud for cloud in points(d, dimensions, n, n)),
        d.normal(n, *outputs),
    ]


def hann(d: Draw, length: int) -> Any:
    return d.given(np.hanning(length + 1)[:-1].astype(np.float32))


def sparse(d: Draw) -> list[Any]:
    n = d.size(1000000, 300000)
    sizes = (8 * np.maximum(d.rng.random(n), 1e-5) ** -0.8).astype(np.int32)
    at = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
    return [
        d.given(at),
        d.given(d.rng.integers(n, size=at[-1], dtype=np.int32)),
        d.normal(int(at[-1])),
        d.normal(n),
    ]


def keyed(d: Draw) -> list[Any]:
    n = d.size(4000000, 500000)
    return [d.normal(n, 32), d.given(d.rng.integers(1000, size=n))]


def signals(d: Draw) -> list[Any]:
    n = 1424 + d.size(389475 - 1424, 60000 - 1424)
    return [d.normal(n), d.normal(n), hann(d, d.size(1024))]


def microphones(d: Draw) -> list[Any]:
    return [
        d.normal(32, 100 + d.size(200000, 20000)),
        d.given(d.rng.integers(100, size=(d.size(360), 32))),
    ]


def filters(d: Draw) -> list[Any]:
    channels = d.size(64)
    return [
        d.normal(d.size(16, 4), channels, 8 + d.size(20000)),
        d.normal(channels, channels, 9),
    ]


INPUTS: dict[str, Callable[[Draw], list[Any]]] = {
    "everyday/matmul": squares,
    "everyday/min_plus": lambda d: [
        d.uniform(d.size(2048, 512), d.size(2048, 512)) for _ in range(2)
    ],
    "everyday/gauss_d64": lambda d: gauss(d, d.size(50000, 10000), 64, 1 / 8),
    "everyday/nearest_d128": lambda d: points(
        d, 128, d.size(10000, 2000), d.size(200000, 50000)
    ),
    "everyday/covariance_matrix": lambda d: [
        d.normal(d.size(256), d.size(389475, 100000))
    ],
    "everyday/attention": lambda d: points(d, 64, *[d.size(16384, 4096)] * 3),
    "everyday/gauss_d3_e16": lambda d: gauss(d, d.size(50000, 10000), 3, 1, 16),
    "everyday/nbody": lambda d: [
        d.normal(d.size(65536, 8192), 3),
        d.uniform(d.size(65536, 8192)),
    ],
    "everyday/chain": lambda d: [*squares(d), d.normal(d.size(4096, 2048))],
    "everyday/softmax": lambda d: [d.normal(d.size(16384, 8192), d.size(4096))],
    "everyday/transpose": lambda d: [d.normal(d.size(8192, 4096), d.size(8192))],
    "everyday/running_sum": lambda d: [d.uniform(d.size(2**26))],
    "everyday/stencil_7x7": lambda d: [
        d.normal(6 + d.size(8192 - 6, 4096 - 6), 6 + d.size(4096 - 6)),
        d.normal(7, 7),
    ],
    "everyday/sparse_product": sparse,
    "everyday/kmeans_centres": keyed,
    "everyday/pair_histogram": lambda d: [d.uniform(d.size(50000, 8000), 3)],
    "everyday/gauss_d3": lambda d: gauss(d, d.size(100000, 20000), 3, 1),
    "everyday/debye": lambda d: [
        20 * d.uniform(d.size(10000, 1500), 3),
        d.given(np.linspace(0.1, 10, d.size(500), dtype=np.float32)),
    ],
    "everyday/fir_4096_taps": lambda d: [
        d.normal(d.size(2**24, 2**21)),
        d.normal(d.size(4096)),
    ],
    "everyday/tapered_xcov": signals,
    "everyday/spectrogram": lambda d: [
        d.normal(1024 + d.size(2**23 - 1024, 2**20 - 1024)),
        hann(d, 1024),
    ],
    "tiles/matmul_f64": lambda d: squares(d, "float64"),
    "tiles/matmul_odd": lambda d: [
        d.normal(d.size(4001), d.size(2003)),
        d.normal(d.size(2003), d.size(3001)),
    ],
    "tiles/matmul_tn": squares,
    "tiles/matmul_nt": squares,
    "tiles/matmul_batch": lambda d: [
        d.normal(d.size(64), d.size(512), d.size(512)) for _ in range(2)
    ],
    "tiles/gram": lambda d: [d.normal(d.size(256), d.size(389475))],
    "tiles/l1_distances": lambda d: points(d, 128, *[d.size(8192, 2048)] * 2),
    "tiles/argmin_d64": lambda d: points(
        d, 64, d.size(10000, 2000), d.size(200000, 50000)
    ),
    "tiles/knn_d3": lambda d: points(d, 3, d.size(100000, 10000), d.size(100000)),
    "tiles/knn_d64": lambda d: points(d, 64, d.size(100000, 10000), d.size(100000)),
    "tiles/logsumexp_scores": lambda d: points(d, 64, *[d.size(32768, 8192)] * 2),
    "applied/pair_energy": lambda d: points(d, 3, d.size(40000, 10000)),
    "applied/displacement": lambda d: [
        d.normal(100 + d.size(4900, 900), d.size(1000), 3)
    ],
    "applied/histogram_2d": lambda d: [
        d.uniform(d.size(50000000, 10000000)) for _ in range(2)
    ],
    "applied/beamformer": microphones,
    "applied/filter_bank": filters,
    "applied/causal_attention": lambda d: points(d, 64, *[d.size(16384, 4096)] * 3),
    "applied/structure_factor": lambda d: points(d, 3, *[d.size(100000)] * 2),
}
