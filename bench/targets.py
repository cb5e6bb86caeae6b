"""The speed-ups that compare.py holds Tailfold to."""

from dataclasses import dataclass

LARGE_SUM = f"sum/{2**28}"
# Either memory order of its result may stand against the peers.
XCOV = "xcov/401-lags"

# The fastest library: hand-written kernels show what can be reached, and are no peer.
FASTEST = "fastest"
# Tailfold's own large sum, by bytes a second.
OWN_SUM = "own sum"
# The case beside it that has no gradients.
OWN_VALUE = "own value"
# The case beside it that is summed term by term.
OWN_PLAIN = "own plain"
# Limits in seconds, which stand in for a peer.
LIMITS = {"0.3 s": 0.3, "0.03 s": 0.03}


@dataclass(frozen=True)
class Target:
    """The least speed-up of the cases that match a pattern."""

    pattern: str
    over: str
    ratio: float
    # Whether `over` holds patterns, split by |, of Tailfold's own cases: the one with most outputs a second is the bar.
    per_output: bool = False


XCOV_WINDOWS = f"xcov/window-*|{XCOV}/col-major"
SMALL_SUMS = (1048576, 1501294, 3135229, 8422203, 14680102, 33554432)
FLAT_COSTS = [
    *(
        Target(f"xcov/{lags}-lags", f"{XCOV}/col-major", 1 / 1.15, per_output=True)
        for lags in (501, 801)
    ),
    *(
        Target(case, XCOV_WINDOWS, 1 / 1.5, per_output=True)
        for case in XCOV_WINDOWS.split("|")
    ),
    *(
        Target(f"windows/{kind}/*", f"windows/{kind}/*", 1 / 1.5, per_output=True)
        for kind in ("max", "filtered-mean", "box-mean")
    ),
]
TILES = {"matmul": 0.7, "min_plus": 4, "gauss_d64": 0.9, "nearest_d128": 0.8}
ON_TENSOR_CORES = {"matmul": 1.2, "gauss_d64": 1.5, "nearest_d128": 1.5}
EVERYDAY = {
    "covariance_matrix": 0.8,
    "attention": 0.7,
    "gauss_d3_e16": 2.5,
    "nbody": 1.5,
    "chain": 0.8,
    "softmax": 0.9,
    "transpose": 0.9,
    "running_sum": 0.9,
    "stencil_7x7": 2,
    "sparse_product": 0.7,
    "kmeans_centres": 1,
    "pair_histogram": 2.5,
    # These two are ahead, and are held to the speed-ups that they have on an H100.
    "gauss_d3": 1.3,
    "debye": 9.1,
    "fir_4096_taps": 0.7,
    "tapered_xcov": 1.5,
    "spectrogram": 0.5,
}
GRADIENTS = {
    "gauss_d3": 2,
    "gauss_d64": 1,
    "pair_energy": 2,
    "sinkhorn": 2,
    "attention": 0.5,
    "xcov": 2,
}
GRADIENT_COST = Target("gradients/*/both", OWN_VALUE, 1 / 5)
DOUBT_COST = Target("guarded/*/doubted", OWN_PLAIN, 1 / 1.3)
GUARDED_GAIN = Target("guarded/*/default", OWN_PLAIN, 1)
OPENCL_SHARE_OF_TILES = 0.8
TARGETS = {
    "gpu": [
        # Only CUB is timed through a CUDA graph, as Tailfold is.
        *(Target(f"sum/{length}", "cub", 0.95) for length in SMALL_SUMS),
        Target(LARGE_SUM, FASTEST, 0.98),
        Target(f"sum/{2**31 + 11}", FASTEST, 0.98),
        Target("sum/call", FASTEST, 1.3),
        Target("sweep/interpolated", FASTEST, 20),
        Target("sweep/accurate", FASTEST, 1.8),
        Target("sweep/fast", "hand", 0.9),
        Target("columns/col-major", FASTEST, 0.97),
        Target("columns/row-major", FASTEST, 0.95),
        Target("columns/generated", "torch.compile", 2.5),
        Target("columns/generated", "jax", 1.25),
        Target("shapes/*", "torch", 0.95),
        Target("shapes/*", OWN_SUM, 0.75),
        Target("neighbours/*", "torch.compile", 0.95),
        Target(XCOV, FASTEST, 3),
        *(
            Target(
                f"exact/{kind}/ordinary", f"exact/{kind}/default", 0.8, per_output=True
            )
            for kind in ("f32", "f64")
        ),
        Target("first/new/*", "0.3 s", 1),
        Target("first/cached/*", "0.03 s", 1),
        Target("stream/*", "threaded copy", 0.7),
        Target("beal/*", FASTEST, 5),
        *FLAT_COSTS,
        *(
            Target(f"everyday/{name}", FASTEST, ratio)
            for name, ratio in EVERYDAY.items()
        ),
        Target("groups/sum/1000000", "torch.compile", 0.3),
        Target("applied/*", FASTEST, 0.5),
        Target("paths/*", "torch.compile", 2),
        Target("filters/*-order/f32", "filters/running-sum", 0.5, per_output=True),
        Target("tiles/knn_d3", "torch", 5),
        Target("tiles/knn_d64", "torch", 1.5),
        Target("sorts/f32", "torch", 0.6),
        Target("sorts/median", "torch", 1),
        Target("sorts/moving-median/*", "bottleneck", 30),
        Target("applied/structure_factor", "torch.compile", 1.5),
        GRADIENT_COST,
        GUARDED_GAIN,
        DOUBT_COST,
        *(
            Target(f"gradients/{name}/both", FASTEST, ratio)
            for name, ratio in GRADIENTS.items()
        ),
    ],
    "cpu": [
        Target(LARGE_SUM, FASTEST, 0.9),
        Target("sweep/interpolated", "numpy", 50),
        Target("sweep/1001-steps", FASTEST, 3),
        Target("columns/*-major", FASTEST, 0.9),
        Target("columns/generated", FASTEST, 1.2),
        Target(XCOV, FASTEST, 1),
        Target("everyday/*", FASTEST, 0.5),
        Target("paths/*", "numba", 1),
        Target("filters/*", "scipy", 1),
        Target("tiles/knn_*", "torch", 1),
        Target("sorts/f32", "numpy", 0.3),
        Target("sorts/median", "numpy", 1),
        Target("sorts/moving-median/*", "bottleneck", 1),
        Target("applied/structure_factor", "numba", 2),
        GRADIENT_COST,
        GUARDED_GAIN,
        DOUBT_COST,
    ],
}


def kind_of(device: str) -> str:
    return "gpu" if device.startswith(("cuda", "opencl")) else "cpu"


def targets_on(device: str) -> list[Target]:
    if kind_of(device) == "cpu":
        return TARGETS["cpu"]
    on_opencl = {name: OPENCL_SHARE_OF_TILES * ratio for name, ratio in TILES.items()}
    tiles = on_opencl if device.startswith("opencl") else TILES | ON_TENSOR_CORES
    return TARGETS["gpu"] + [
        Target(f"everyday/{name}", FASTEST, ratio) for name, ratio in tiles.items()
    ]
