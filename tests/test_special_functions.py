"""The special functions on every device, against mpmath. With -s, it prints the worst errors."""

from functools import cache

import numpy as np
import pytest
from support import compiled

import tailfold

mpmath = pytest.importorskip("mpmath")
pytestmark = pytest.mark.usefixtures("in_process")
PROMISED_ULP = 16
RANDOM = np.random.default_rng(1)


def spread(*reaches):
    """Values up to each reach, of all sizes, and near whole numbers, with both signs."""
    sizes = [RANDOM.uniform(0, reach, 250) for reach in reaches] + [10 ** RANDOM.uniform(-320, 308, 100)]
    sizes += [10 ** RANDOM.uniform(-45, 38, 100), np.arange(40) / 2]
    sizes += [RANDOM.integers(1, 20, 150) + RANDOM.choice([-1, 1], 150) * 10 ** RANDOM.uniform(-16, -1, 150)]
    return np.concatenate([*sizes, *(-each for each in sizes)])


def real_or_nan(function):
    return lambda x: value if isinstance(value := function(x), mpmath.mpf) else mpmath.nan


def gamma(x):
    return mpmath.inf if x == 0 else mpmath.nan if x < 0 and x == int(x) else mpmath.gamma(x)


FUNCTIONS = {
    "erfc": (lambda x: mpmath.erfc(max(-30, min(x, 30))), spread(2, 10, 28)),
    "gamma": (gamma, spread(3, 36, 185)),
    "lgamma": (lambda x: mpmath.inf if x <= 0 and x == int(x) else mpmath.loggamma(x).real, spread(4, 20, 400)),
    "sinc": (mpmath.sincpi, spread(3, 1e4, 1e7)),
    "cbrt": (lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)), spread(30)),
    "asinh": (mpmath.asinh, spread(1, 30)),
    "acosh": (real_or_nan(mpmath.acosh), spread(3, 100)),
    "atanh": (real_or_nan(mpmath.atanh), spread(0.1, 1)),
    "j0": (mpmath.j0, spread(10, 30, 1e6)),
    "j1": (mpmath.j1, spread(1, 10, 1e6)),
}
CALLS = {"besselj": "besselj(n[i], x[i])", "j0": "besselj(0, x[i])", "j1": "besselj(1, x[i])"}
ORDERS = np.concatenate([RANDOM.integers(-3, 6, 700), RANDOM.integers(0, 60, 300), RANDOM.integers(0, 1500, 60)])
PLACES = np.concatenate(
    [
        RANDOM.uniform(-40, 40, 450),
        10 ** RANDOM.uniform(-200, 30, 250),
        RANDOM.uniform(0, 90, 300),
        ORDERS[1000:] * RANDOM.uniform(0.7, 1.3, 60),
    ]
)


@cache
def exact(name, dtype):
    """The arguments, and each true value as an f64 and what that lacks."""
    with np.errstate(over="ignore"):
        x = (PLACES if name == "besselj" else FUNCTIONS[name][1]).astype(dtype)
    x = np.where(np.isfinite(x) & (x != 0), x, 0)
    with mpmath.workdps(40):
        points = [mpmath.mpf(float(each)) for each in x]
        if name == "besselj":
            values = [mpmath.besselj(int(n), at, maxprec=50000) for n, at in zip(ORDERS, points, strict=True)]
        else:
            values = [FUNCTIONS[name][0](at) for at in points]
        return x, np.array([[float(value), float(value - float(value))] for value in values]).T


@pytest.mark.parametrize("device", ["cpu", "reference", "opencl", "cuda"])
@pytest.mark.parametrize("name", [*FUNCTIONS, "besselj"])
def test_the_error_is_within_the_promise(name, device):
    formula = compiled("y[i] = " + CALLS.get(name, f"{name}(x[i])"), device)
    for dtype in (np.float32, np.float64):
        x, (value, rest) = exact(name, dtype)
        y = formula(x=x, **({"n": ORDERS} if name == "besselj" else {}))
        with np.errstate(all="ignore"):
            rounded = value.astype(dtype)
            is_finite = np.isfinite(rounded)
            order = {"j0": 0, "j1": 1}.get(name, ORDERS)
            # Where the function has zeros that no f64 meets, the error counts in ulp of 1.
            has_zeros = np.abs(x) >= np.abs(order) if name in CALLS else (name == "lgamma") & (x < 3)
            ulp = np.spacing(np.maximum(np.abs(rounded), has_zeros.astype(dtype)))
            errors = np.where(is_finite, np.abs(y - value - rest) / ulp, 0)
        assert y.dtype == dtype
        np.testing.assert_array_equal(y[~is_finite], rounded[~is_finite])
        print(name, device, y.dtype, f"{errors.max():.1f} ulp at {x[errors.argmax()]!r}")
        assert errors.max() <= PROMISED_ULP


@pytest.mark.parametrize("device", ["cpu", "reference", "opencl", "cuda"])
def test_special_values(device):
    inf, nan = np.inf, np.nan
    expected = {
        "erfc(x[i])": [1, 1, 0, 2, nan],
        "gamma(x[i])": [inf, -inf, inf, nan, nan],
        "lgamma(x[i])": [inf, inf, inf, inf, nan],
        "sinc(x[i])": [1, 1, nan, nan, nan],
        "cbrt(x[i])": [0.0, -0.0, inf, -inf, nan],
        "asinh(x[i])": [0.0, -0.0, inf, -inf, nan],
        "acosh(x[i])": [nan, nan, inf, nan, nan],
        "atanh(x[i])": [0.0, -0.0, nan, nan, nan],
        "besselj(0, x[i])": [1, 1, 0, 0, nan],
    }
    formula = compiled("\n".join(f"y{n}[i] = {text}" for n, text in enumerate(expected)), device)
    for dtype in (np.float32, np.float64):
        results = formula(x=np.array([0.0, -0.0, inf, -inf, nan], dtype))
        assert [repr(result.tolist()) for result in results] == [
            repr(list(map(float, row))) for row in expected.values()
        ]
    with pytest.raises(tailfold.InputError, match="orders up to 10000"):
        compiled("y[i] = besselj(n[i], 1)", device)(n=np.array([3, -10001]))
