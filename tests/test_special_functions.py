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


def polygamma(n, x):
    """mpmath steps up from a negative x, which takes too long far out. So that is reflected, into a polynomial in cot."""
    if x <= 0 and x == int(x):
        return (-1) ** (n + 1) * mpmath.inf if n > 0 or x == 0 else mpmath.nan
    if x > -50:
        return mpmath.psi(n, x)
    cot, form = mpmath.cospi(x) / mpmath.sinpi(x), np.polynomial.Polynomial([0, 1])
    for _ in range(n):
        form = form.deriv() * [-1, 0, -1]
    return (-1) ** n * mpmath.psi(n, 1 - x) - mpmath.pi ** (n + 1) * sum(c * cot**k for k, c in enumerate(form.coef))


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

# Next to the zeros at negative x, where terms of up to 4e7 cancel: of the order 0 far out, and of the order 8.
FAR_ZEROS = [-whole + np.arctan(np.pi / np.log(whole)) / np.pi for whole in np.round(10 ** RANDOM.uniform(1, 14, 60))]
FUNCTIONS["digamma"] = (lambda x: polygamma(0, x), np.concatenate([spread(2, 12, 1e4), FAR_ZEROS]))
FUNCTIONS["trigamma"] = (lambda x: polygamma(1, x), spread(20))
FUNCTIONS["polygamma"] = (polygamma, np.concatenate([RANDOM.uniform(-0.5, -0.4999, 90), spread(2, 35)]))
CALLS |= {"trigamma": "polygamma(1, x[i])", "polygamma": "polygamma(i % 9, x[i])"}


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
        elif name == "polygamma":
            values = [polygamma(i % 9, at) for i, at in enumerate(points)]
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
            has_zeros = x < {"lgamma": 3, "digamma": 3}.get(name, -np.inf)
            if name == "polygamma":
                has_zeros = x < np.where(np.arange(len(x)) % 9 == 0, 3, 0)
            elif name in ("besselj", "j0", "j1"):
                has_zeros = np.abs(x) >= np.abs(order)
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
        "digamma(x[i])": [-inf, inf, inf, nan, nan],
        "polygamma(0, x[i])": [-inf, inf, inf, nan, nan],
        "polygamma(1, x[i])": [inf, inf, 0, inf, nan],
        "polygamma(2, x[i])": [-inf, -inf, -0.0, -inf, nan],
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
    for order in (-1, 9):
        with pytest.raises(tailfold.InputError, match="orders from 0 to 8"):
            compiled("y[i] = polygamma(n[i], 1)", device)(n=np.array([3, order]))
