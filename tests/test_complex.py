"""Complex numbers on every device, against NumPy in long double. With -s, it prints the worst errors.

The reference interpreter shares their splitting into reals with the compiler, so it is judged here too.
"""

import itertools
import random
from typing import NamedTuple

import numpy as np
import pytest
from support import compiled

import tailfold

pytestmark = [
    pytest.mark.usefixtures("in_process"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.skipif(
        np.finfo(np.longdouble).nmant < 63, reason="needs a long double"
    ),
]
on_every_device = pytest.mark.parametrize(
    "device", ["cpu", "reference", "opencl", "cuda"]
)
# PoCL would take minutes to compile these.
without_opencl = pytest.mark.parametrize("device", ["cpu", "reference", "cuda"])
in_both_types = pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
PROMISED_ULP = 8
FUNCTIONS = {
    "z[i] * w[i]": np.multiply,
    "z[i] / w[i]": np.divide,
    "abs(z[i])": lambda z, _: np.abs(z),
    "angle(z[i])": lambda z, _: np.angle(z),
    "exp(z[i])": lambda z, _: np.exp(z),
    "log(z[i])": lambda z, _: np.log(z),
    "sqrt(z[i])": lambda z, _: np.sqrt(z),
    "sin(z[i])": lambda z, _: np.sin(z),
    "cos(z[i])": lambda z, _: np.cos(z),
}


def outputs(texts, device, **inputs):
    formula = compiled(
        "\n".join(text.replace("@", f"out{n}") for n, text in enumerate(texts)), device
    )
    results = formula(**{name: inputs[name] for name in formula.inputs})
    return list(results) if len(texts) > 1 else [results]


def noise(rng, dtype, *shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(dtype)


@on_every_device
@in_both_types
def test_the_error_is_within_the_promise(device, dtype):
    rng, real, n = np.random.default_rng(1), np.finfo(dtype), 4000
    sizes = [
        np.ones(n),
        rng.uniform(0, 1.1 * np.log(real.max), n),
        1 + rng.normal(size=n) * 10 ** rng.uniform(-12, -1, n),
        2 ** rng.uniform(real.minexp - 20, real.maxexp, n),
        real.max * rng.uniform(0.3, 1, n),
    ]
    near_axes = rng.integers(4, size=n) * np.pi / 2 + rng.normal(
        size=n
    ) * 10 ** rng.uniform(-12, -1, n)
    turns = (rng.uniform(-np.pi, np.pi, n), near_axes)
    z = np.concatenate(
        [size * np.exp(1j * turn) for size in sizes for turn in turns]
    ).astype(dtype)
    w = rng.permutation(z)
    results = outputs([f"@[i] = {text}" for text in FUNCTIONS], device, z=z, w=w)
    worst = {}
    for (text, function), result in zip(FUNCTIONS.items(), results, strict=True):
        exact = function(z.astype(np.clongdouble), w.astype(np.clongdouble))
        size = np.maximum(np.abs(exact), text.startswith("log")).astype(real.dtype)
        errors = np.where(
            size < real.max / 2, np.abs(result - exact) / np.spacing(size), 0
        )
        print(
            text,
            device,
            result.dtype,
            f"{errors.max():.1f} ulp at {z[errors.argmax()]}, {w[errors.argmax()]}",
        )
        assert result.real.dtype == real.dtype
        worst[text] = errors.max()
    assert {
        text: error for text, error in worst.items() if not error <= PROMISED_ULP
    } == {}


@on_every_device
@in_both_types
def test_special_values_are_numpys(device, dtype):
    parts = [0.0, -0.0, 1.5, -1.5, np.inf, -np.inf, np.nan]
    values = np.array(
        [complex(*pair) for pair in itertools.product(parts, parts)], dtype
    )
    z, w = np.repeat(values, len(values)), np.tile(values, len(values))
    functions = FUNCTIONS | {
        "z[i] + w[i]": np.add,
        "z[i] - w[i]": np.subtract,
        "z[i] == w[i]": np.equal,
        "z[i] != w[i]": np.not_equal,
        "conj(z[i])": lambda z, _: z.conj(),
        "isnan(z[i])": lambda z, _: np.isnan(z),
        "isfinite(z[i])": lambda z, _: np.isfinite(z),
    }
    results, wrong = (
        outputs([f"@[i] = {text}" for text in functions], device, z=z, w=w),
        set(),
    )
    for (text, function), result in zip(functions.items(), results, strict=True):
        expected = function(z, w)
        assert result.dtype == expected.dtype
        for part in (np.real, np.imag):
            ours, theirs = part(result).astype(float), part(expected).astype(float)
            # C leaves a sign open where an operand is not finite.
            is_open = ~np.isfinite(z) & text.startswith(
                ("exp", "sin", "cos")
            ) | np.isnan(z) & text.startswith("sqrt")
            agrees = np.isclose(
                np.abs(ours), np.abs(theirs), rtol=1e-6, atol=0, equal_nan=True
            ) & ((np.signbit(ours) == np.signbit(theirs)) | np.isnan(theirs) | is_open)
            wrong |= {
                f"{text} of {z[at]}{w[at] if 'w' in text else ''}: {result[at]}, not {expected[at]}"
                for at in np.flatnonzero(~agrees)
            }
    assert not wrong, "\n".join(sorted(wrong))


@without_opencl
@in_both_types
def test_reducers_are_numpys(device, dtype):
    rng = np.random.default_rng(2)
    z, u, a = (
        noise(rng, dtype, 999) + dtype(1e4 - 3e4j),
        noise(rng, dtype, 999),
        rng.random(999).astype(np.finfo(dtype).dtype),
    )
    Z, U, A = (
        z.astype(np.clongdouble),
        u.astype(np.clongdouble),
        a.astype(np.longdouble),
    )

    def cov(x, y, weights=None):
        weights = np.ones_like(A) if weights is None else weights
        x, y = (each - np.average(each, weights=weights) for each in (x, y))
        return (weights * x * y.conj()).sum() / (
            weights.sum() - (weights**2).sum() / weights.sum()
        )

    assert np.isclose(cov(Z, U, A), np.cov(z, u, aweights=a)[0, 1], rtol=1e-4)
    expected = {
        "sum(i: z[i])": Z.sum(),
        "mean(i if a[i] > 0.5: z[i])": Z[A > 0.5].mean(),
        "mean(i: z[i], a[i])": np.average(Z, weights=A),
        "prod(i: u[i])": U.prod(),
        "prod(i in 0..<600: where(i < 300, 2.0^20, 2.0^-20) * u[i])": U[:600].prod(),
        "prod(i in 0..<0: z[i])": 1 + 0j,
        "var(i: z[i])": Z.var(ddof=1),
        "std(i: z[i], a[i])": np.sqrt(cov(Z, Z, A).real),
        "cov(i: z[i], u[i])": cov(Z, U),
        "cov(i: z[i], u[i], a[i])": cov(Z, U, A),
        "cov(i: a[i], u[i])": cov(A, U),
        "cov(i: 1j * a[i], z[i])": cov(1j * A, Z),
        "corr(i: z[i], u[i], a[i])": cov(Z, U, A)
        / np.sqrt(cov(Z, Z, A) * cov(U, U, A)),
    }
    results = outputs([f"@ = {text}" for text in expected], device, z=z, u=u, a=a)
    for (text, exact), result in zip(expected.items(), results, strict=True):
        assert np.iscomplexobj(result) == np.iscomplexobj(exact), text
        scale = max(abs(exact), np.finfo(dtype).tiny if text.startswith("prod") else 1)
        assert (
            abs(result - exact) <= (2e-6 if dtype is np.complex64 else 1e-13) * scale
        ), text


@on_every_device
def test_a_late_phase_is_as_accurate_as_in_f64(device):
    f, n = np.array([440.3, -9000.7], np.float32), np.arange(0, 10**7, 9973)
    exact = np.exp(2j * np.pi * f[:, None].astype(float) * n / 48000)
    spellings = [
        "exp(2 * pi * 1j * f[k] * n / 48000)",
        "exp(1i * (2 * pi * f[k] * n / 48000))",
        "conj(exp(-2 * pi * f[k] * n / 48000 * 1j))",
        "exp(complex(0 * f[k], 2 * pi * f[k] * n / 48000))",
        "exp((0 * f[k] + 2 * pi * 1j * f[k]) * n / 48000)",
    ]
    texts = [f"@[k, n in 0..<1e7 by 9973] = {text}" for text in spellings]
    for text, result in zip(texts, outputs(texts, device, f=f), strict=True):
        assert result.dtype == np.complex64
        assert np.abs(result - exact).max() < 2e-5, text


class Drawn(NamedTuple):
    """An expression of i and j, its true values, and a bound on their error in units of the type's epsilon."""

    text: str
    value: np.ndarray
    error: np.ndarray | float = 0.0

    def then(self, text, value, slope):
        return Drawn(
            text.replace("@", self.text),
            value,
            np.abs(slope) * self.error + PROMISED_ULP * np.abs(value),
        )

    def off_the_cut(self, eps):
        """Unbounded where rounding may choose the side of the negative axis."""
        is_near = (self.value.real <= 2 * eps * self.error) & (
            np.abs(self.value.imag) <= 2 * eps * self.error
        )
        return self._replace(error=np.where(is_near, np.inf, self.error))


def expression(choices, leaves, depth, eps):
    if depth == 0:
        return choices.choice(leaves)
    a, b = (
        expression(choices, leaves, below, eps)
        for below in (depth - 1, choices.randrange(depth))
    )
    a, b = choices.sample([a, b], 2)
    x, y, n = a.value, b.value, choices.choice([2, 3, -1, -2, 5])
    # A real has no complex root or logarithm.
    cut = Drawn(
        f"({a.text} + z[i, j])",
        x + leaves[0].value,
        a.error + np.abs(x + leaves[0].value),
    ).off_the_cut(eps)
    c = cut.value

    def pair(operator, value, slope, other_slope):
        first = a.then(f"(@ {operator} {b.text})", value, slope)
        return first._replace(error=first.error + np.abs(other_slope) * b.error)

    def logarithm():
        return Drawn(
            f"log({cut.text})",
            np.log(c),
            cut.error / np.abs(c) + PROMISED_ULP * (1 + np.abs(np.log(c))),
        )

    def power():
        log = logarithm()
        error = log.error * np.abs(y) + np.abs(log.value) * (
            b.error + PROMISED_ULP * np.abs(y)
        )
        return Drawn(cut.text, c, error).then(f"(@^{b.text})", c**y, c**y)

    return choices.choice(
        [
            lambda: pair("+", x + y, 1, 1),
            lambda: pair("-", x - y, 1, 1),
            lambda: pair("*", x * y, y, x),
            lambda: pair("*", x * y, y, x),
            lambda: pair("/", x / y, 1 / y, x / y**2),
            lambda: a.then("(-@)", -x, 1),
            lambda: a.then("conj(@)", x.conj(), 1),
            lambda: a.then("(1j * imag(@))", 1j * x.imag, 1),
            lambda: a.then(
                "complex(abs(@), real(z[i, j]))",
                np.abs(x) + 1j * leaves[0].value.real,
                1,
            ),
            lambda: a.then("exp(@)", np.exp(x), np.exp(x)),
            lambda: a.then("sin(@)", np.sin(x), np.cos(x)),
            lambda: a.then("cos(@)", np.cos(x), np.sin(x)),
            lambda: a.then(f"(@^{n}.0)", x**n, n * x ** (n - 1)),
            lambda: cut.then("sqrt(@)", np.sqrt(c), 0.5 / np.sqrt(c)),
            lambda: cut.then("angle(@)", np.angle(c) + 0j, 1 / c),
            logarithm,
            power,
            lambda: Drawn(
                f"where(x[j] > 0, {a.text}, {b.text})",
                np.where(leaves[1].value.real > 0, x, y),
                np.where(leaves[1].value.real > 0, a.error, b.error),
            ),
        ]
    )()


def windows(values):
    return np.lib.stride_tricks.sliding_window_view(values, 20, 1).sum(2)


# Each form is linear, so it takes the errors as it takes the values.
FORMS = {
    "@[i, j] = E": lambda e: e,
    "@[i] = sum(j: E)": lambda e: e.sum(1),
    "@[j] = mean(i: E)": lambda e: e.mean(0),
    "@[i, t in 0..<41] = sum(j in 0..t: E)": lambda e: e.cumsum(1),
    "@[i, t in 0..<22] = sum(j in t..<t + 20: E)": windows,
    "@[b in 0..2] = sum(i, j if j % 3 == b: E)": lambda e: np.array(
        [e[:, b::3].sum() for b in range(3)]
    ),
    "@[i, j] = (@[i, j - 1] ?? 0) + E": lambda e: e.cumsum(1),
}


@without_opencl
@in_both_types
def test_random_formulas_agree(device, dtype):
    rng, eps = np.random.default_rng(3), np.finfo(dtype).eps
    z, u, x = (
        noise(rng, dtype, 7, 41),
        noise(rng, dtype, 14)[::-2],
        noise(rng, dtype, 41).real,
    )
    weak = {"1j": 1j, "(0.5 - 1i)": 0.5 - 1j, "1.5": 1.5, "s": 0.25 + 2j}
    read = {
        "z[i, j]": z,
        "x[j]": x,
        "u[i]": u[:, None],
        "(u[i - 1] ?? 1j)": np.append(1j, u[:-1])[:, None],
    }
    leaves = [
        Drawn(text, np.broadcast_to(np.asarray(value, np.clongdouble), z.shape))
        for text, value in (read | weak).items()
    ]
    judged = []
    for seed in range(10):
        choices = random.Random(f"{seed} {device} {dtype}")
        drawn = [expression(choices, leaves, choices.randint(1, 3), eps) for _ in FORMS]
        texts = [
            form.replace("E", f"z[i, j] * {e.text}")
            for form, e in zip(FORMS, drawn, strict=True)
        ]
        results = outputs(texts, device, z=z, u=u, x=x, s=weak["s"])
        for text, form, e, result in zip(
            texts, FORMS.values(), drawn, results, strict=True
        ):
            exact = form(z * e.value)
            bound = (
                eps * form(np.abs(z) * (2 * e.error + 50 * np.abs(e.value)))
                + np.finfo(dtype).tiny
            )
            # The bound is of the first order, so it holds only where it is small.
            holds = (
                form(
                    ~(e.error * eps <= 0.01 * np.abs(e.value))
                    | (np.abs(e.value) > 1e15)
                )
                == 0
            )
            assert (np.abs(result - exact) <= bound)[holds].all(), text
            judged.append(holds.mean())
    assert np.mean(judged) > 0.8


@pytest.mark.parametrize(
    "body",
    [
        *(
            f"{reducer}(i: z[i])"
            for reducer in (
                "min",
                "max",
                "argmin",
                "argmax",
                "logsumexp",
                "count",
                "any",
                "all",
            )
        ),
        *(
            f"{function}(z[0])"
            for function in (
                "f32",
                "f64",
                "int",
                "floor",
                "sign",
                "tan",
                "erf",
                "isprime",
            )
        ),
        *(f"z[0] {operator} 1" for operator in ("<", ">=", "%", "//", "and")),
        *(
            "max(z[0], 1)",
            "rand(1, z[0])",
            "not z[0]",
            "z[z[0]]",
            "where(z[0], 1, 2)",
            "complex(z[0], 1)",
        ),
        *(
            "sum(i if z[i]: 1)",
            "sum(i in 0..z[0]: i)",
            "mean(i: 1, z[i])",
            "find(i: z[i])",
        ),
    ],
)
def test_what_needs_a_real_says_so(body):
    with pytest.raises(tailfold.InputError, match="complex"):
        tailfold.run(f"r = {body}", {"z": np.array([1j, 2])}, device="reference")
