#!/usr/bin/env python3
"""Fits the polynomials of the elementary functions, and writes Coefficients.java.

Run `./mvnw spotless:apply` afterwards, and repeat the check in docs/accuracy.md.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, getcontext
from pathlib import Path

import mpmath
import numpy as np
from numpy.typing import NDArray

getcontext().prec = 60
mpmath.mp.dps = 40

Vector = NDArray[np.float64]
PACKAGE = "org.tailfold.compiler.polynomial"
SOURCES = Path(__file__).resolve().parent.parent / "compiler/src/main/java"
F32, F64 = 24, 53
POINTS = 1200
ONE = Decimal(1)
LN2 = Decimal(2).ln()
ROOT2 = math.sqrt(2)
# Near (π/2)², and such that both types hold the sine's constant term almost exactly.
CREST = 2.453125
# The square of the argument from which a Bessel function is taken as a wave.
WAVE = 64


@dataclass(frozen=True)
class Fit:
    """A polynomial near `target`. An error of `tolerance` counts the same everywhere."""

    terms: int
    low: float
    high: float
    target: Callable[[Decimal], Decimal]
    tolerance: Callable[[float], float]
    constant_term: float | None = None


def series(ratio: Callable[[int], Decimal]) -> Decimal:
    """1 + ratio(1) + ratio(1) ratio(2) + ..."""
    total, term, n = ONE, ONE, 0
    while abs(term) > Decimal("1e-45"):
        n += 1
        term *= ratio(n)
        total += term
    return total


def sin_over_root(u: Decimal) -> Decimal:
    return series(lambda n: -u / (2 * n * (2 * n + 1)))


def cos_of_root(u: Decimal) -> Decimal:
    return series(lambda n: -u / (2 * n * (2 * n - 1)))


def atan_over_root(u: Decimal) -> Decimal:
    return series(lambda n: 2 * n * u / ((2 * n + 1) * (1 + u))) / (1 + u)


def erf_over_root(u: Decimal) -> Decimal:
    root_pi = (4 * atan_over_root(ONE)).sqrt()
    return 2 / root_pi * series(lambda n: -u * (2 * n - 1) / (n * (2 * n + 1)))


def ulp(value: float, bits: int) -> float:
    return math.ldexp(1, math.frexp(value)[1] - bits)


def odd(
    terms: int, reach: float, bits: int, over_root: Callable[[Decimal], Decimal]
) -> Fit:
    """Q in f(r) = r + r u Q(u), where u = r²."""
    return Fit(
        terms,
        0,
        reach**2,
        lambda u: (over_root(u) - 1) / u,
        lambda u: float(over_root(Decimal(u))) / u / 2**bits,
    )


def sine(bits: int) -> Fit:
    """P in sin(r) = r P(r² - CREST)."""
    terms, overshoot = (5, 0.1) if bits == F32 else (9, 0.001)
    return Fit(
        terms,
        -CREST,
        (math.pi / 2 + overshoot) ** 2 - CREST,
        lambda v: sin_over_root(v + Decimal(CREST)),
        lambda v: float(sin_over_root(Decimal(v + CREST))) / 2**bits,
    )


def tangent(bits: int) -> Fit:
    terms, overshoot = (7, 0.045) if bits == F32 else (14, 0.001)
    return odd(
        terms,
        math.pi / 4 + overshoot,
        bits,
        lambda u: sin_over_root(u) / cos_of_root(u),
    )


def arctangent(bits: int) -> Fit:
    """In powers of u - 1/2: those of u are too nearly dependent to solve for."""
    fit = odd(8 if bits == F32 else 19, 1, bits, atan_over_root)
    return Fit(
        fit.terms,
        -0.5,
        0.5,
        lambda v: fit.target(v + ONE / 2),
        lambda v: fit.tolerance(v + 0.5),
    )


def logarithm(bits: int, log_of_base: Decimal) -> Fit:
    """P in log(1 + m / 2) = m P(m)."""
    slope = 1 / (2 * log_of_base)
    return Fit(
        10 if bits == F32 else 21,
        ROOT2 - 2,
        2 * ROOT2 - 2,
        lambda m: (1 + m / 2).ln() / m / log_of_base,
        lambda _: float(slope) / 2**bits,
        rounded(slope, bits),
    )


def short_logarithm(bits: int) -> Fit:
    """Spends the error budget: at each point, the fit may use what rounding leaves."""
    budget = 3.5

    def tolerance(m: float) -> float:
        value = math.log1p(m / 2)
        last_two_steps = ulp(value / m, bits) + abs(m) * ulp(0.125, bits)
        return (budget - 0.5) * ulp(value, bits) / abs(m) - last_two_steps / 2

    full = logarithm(bits, ONE)
    return Fit(8 if bits == F32 else 20, full.low, full.high, full.target, tolerance)


def exponential(bits: int) -> Fit:
    return Fit(
        8 if bits == F32 else 14,
        -0.6932,
        0.6932,
        Decimal.exp,
        lambda r: math.exp(r) / 2**bits,
        1.0,
    )


def exponential_less_one(bits: int) -> Fit:
    """Q in expm1(r) = r + r² Q(r)."""
    return Fit(
        5 if bits == F32 else 10,
        -0.3467,
        0.3467,
        lambda r: (r.exp() - 1 - r) / r**2,
        lambda r: math.expm1(r) / r**2 / 2**bits,
    )


def erf_near_zero() -> Fit:
    """P in erf(x) = x + x P(x²)."""
    return Fit(7, 0, 1, lambda u: erf_over_root(u) - 1, lambda _: 1 / 2**F32)


def erf_tail() -> Fit:
    """P in erf(1 + t) = 1 - exp(P(t))."""
    return Fit(
        7,
        0,
        3,
        lambda t: (1 - (1 + t) * erf_over_root((1 + t) ** 2)).ln(),
        lambda t: min(1 / 2**F32 / math.erfc(1 + t), 0.05),
    )


def special(
    terms: int,
    low: float,
    high: float,
    bits: int,
    target: Callable[[mpmath.mpf], mpmath.mpf],
) -> Fit:
    """For a target that mpmath gives, and an absolute error."""
    return Fit(
        terms,
        low,
        high,
        lambda v: Decimal(str(target(mpmath.mpf(str(v))))),
        lambda _: 1 / 2**bits,
    )


def erf_complement(bits: int) -> Fit:
    """P in (1 + 2 x) exp(x²) erfc(x) = 1 + u P(u - 1/2), where u = x / (x + 4)."""

    def target(v: mpmath.mpf) -> mpmath.mpf:
        u = v + 0.5
        x = 4 * u / (1 - u)
        return ((1 + 2 * x) * mpmath.exp(x * x) * mpmath.erfc(x) - 1) / u

    terms, high = (11, 11 / 15) if bits == F32 else (22, 28 / 32)
    return special(terms, -0.5, high - 0.5, bits, target)


def lgamma_near_two() -> Fit:
    """P in lgamma(2 + t) = t P(t)."""
    return special(18, -0.5, 0.5, F64, lambda t: mpmath.loggamma(2 + t) / t)


def stirling() -> Fit:
    """P in lgamma(x) = (x - 1/2) log(x) - x + log(2 π) / 2 + P(1 / x²) / x."""

    def target(w: mpmath.mpf) -> mpmath.mpf:
        x = 1 / mpmath.sqrt(w)
        main = (x - 0.5) * mpmath.log(x) - x + mpmath.log(2 * mpmath.pi) / 2
        return (mpmath.loggamma(x) - main) * x

    return special(6, 0, 1 / 8**2, F64, target)


def hyperbolic_arctangent() -> Fit:
    return odd(8, 0.1716, F64 + 7, lambda u: atan_over_root(-u))


def bessel(order: int) -> dict[str, tuple[Fit | None, Fit]]:
    """P in J(x) = (x / 2)^order (1 + x² P(x² - WAVE / 2)), and M and Q in

    J(x) = M(v) / √x sin(x + (1/4 - order / 2) π + Q(v) / x), where v = 1 / x² - 1 / (2 WAVE).
    """
    middle = 1 / (2 * WAVE)

    def near_zero(v: mpmath.mpf) -> mpmath.mpf:
        square = v + WAVE / 2
        return (mpmath.hyp0f1(order + 1, -square / 4) - 1) / square

    def envelope(v: mpmath.mpf) -> mpmath.mpc:
        x = 1 / mpmath.sqrt(v + middle)
        turn = mpmath.expj(mpmath.pi * (order / 2 + 0.25) - x)
        return mpmath.hankel1(order, x) * mpmath.sqrt(x) * turn

    def phase(v: mpmath.mpf) -> mpmath.mpf:
        return mpmath.arg(envelope(v)) / mpmath.sqrt(v + middle)

    return {
        f"J{order}": (None, special(15, -WAVE / 2, WAVE / 2, F64, near_zero)),
        f"J{order}_MODULUS": (
            None,
            special(12, -middle, middle, F64, lambda v: abs(envelope(v))),
        ),
        f"J{order}_PHASE": (None, special(12, -middle, middle, F64, phase)),
    }


def rounded(value: Decimal, bits: int) -> float:
    return float(np.float32(float(value))) if bits == F32 else float(value)


def minimax(basis: Vector, wanted: Vector) -> Vector:
    """Lawson's method: least squares, with ever more weight where the error is large."""
    orthogonal, triangle = np.linalg.qr(basis)
    weights = np.ones(len(wanted))
    for _ in range(150):
        weighted = orthogonal.T * weights
        solution = np.linalg.solve(weighted @ orthogonal, weighted @ wanted)
        weights *= np.abs(orthogonal @ solution - wanted)
        weights = weights / weights.max() + 1e-9
    return np.asarray(np.linalg.solve(triangle, solution), dtype=np.float64)


def solve(name: str, fit: Fit, bits: int) -> list[float]:
    """Rounds one coefficient at a time, and lets the later ones make up for it."""
    angles = (np.arange(POINTS) + 0.5) * math.pi / POINTS
    points = fit.low + (fit.high - fit.low) * (1 - np.cos(angles)) / 2
    exact_points = [Decimal(x) for x in points]
    targets = [fit.target(x) for x in exact_points]
    tolerances = np.array([fit.tolerance(x) for x in points])
    basis = np.vander(points, fit.terms, increasing=True) / tolerances[:, None]
    coefficients = [Decimal(0)] * fit.terms

    def residual() -> Vector:
        errors = []
        for x, target in zip(exact_points, targets, strict=True):
            value = Decimal(0)
            for coefficient in reversed(coefficients):
                value = value * x + coefficient
            errors.append(float(target - value))
        return np.asarray(np.array(errors) / tolerances, dtype=np.float64)

    def refine(first: int) -> None:
        for at, step in enumerate(minimax(basis[:, first:], residual()), first):
            coefficients[at] += Decimal(step)

    fixed = 0
    if fit.constant_term is not None:
        coefficients[0], fixed = Decimal(fit.constant_term), 1
    # Doubles solve for corrections only, so a first pass takes out all but the last digits.
    refine(fixed)
    for at in range(fixed, fit.terms):
        refine(at)
        coefficients[at] = Decimal(rounded(coefficients[at], bits))
    worst = np.abs(residual()).max()
    print(f"{name:14} {bits} bits {fit.terms:3} terms {worst:6.3f} of the tolerance")
    return [float(coefficient) for coefficient in coefficients]


def java_list(name: str, fit: Fit | None, bits: int) -> str:
    values = solve(name, fit, bits) if fit else []
    texts = [str(np.float32(v)) if bits == F32 else repr(v) for v in values]
    return f"List.of({', '.join(texts)})"


def both(make: Callable[[int], Fit]) -> tuple[Fit, Fit | None]:
    return make(F32), make(F64)


def main() -> None:
    fits: dict[str, tuple[Fit | None, Fit | None]] = {
        "SIN": both(sine),
        "TAN": both(tangent),
        "ATAN": both(arctangent),
        "LOG": both(short_logarithm),
        "LOG1P": both(lambda bits: logarithm(bits, ONE)),
        "LOG2": both(lambda bits: logarithm(bits, LN2)),
        "LOG10": both(lambda bits: logarithm(bits, Decimal(10).ln())),
        "EXP": both(exponential),
        "EXPM1": both(exponential_less_one),
        "ERF_NEAR_ZERO": (erf_near_zero(), None),
        "ERF_TAIL": (erf_tail(), None),
        "ERFC": both(erf_complement),
        "LGAMMA_NEAR_TWO": (None, lgamma_near_two()),
        "STIRLING": (None, stirling()),
        "ATANH": (None, hyperbolic_arctangent()),
        **bessel(0),
        **bessel(1),
    }
    fields = "".join(
        f"    static final Polynomial {name} = new Polynomial("
        f"{java_list(name, single, F32)}, {java_list(name, double, F64)});\n\n"
        for name, (single, double) in fits.items()
    )
    (SOURCES / PACKAGE.replace(".", "/") / "Coefficients.java").write_text(
        f"package {PACKAGE};\n\nimport java.util.List;\n\n"
        "/** Written by scripts/fit_polynomials.py, which says what each one approximates. */\n"
        "final class Coefficients {\n"
        f"    static final double SIN_CREST = {CREST};\n\n"
        f"{fields}    private Coefficients() {{}}\n}}\n"
    )


if __name__ == "__main__":
    main()
