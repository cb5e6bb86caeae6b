"""Fits three parameters of a sweep to noisy data. One call gives SciPy the misfit and its gradient."""

import numpy as np
from scipy.optimize import minimize

import tailfold

MODEL = """
    let amplitude = p[0]
    let damping = p[1]
    let stretch = p[2]
    let model[s] = amplitude * sum(i: B[i] * exp(-damping * C[i] * t[s]) * sin(stretch * D[i] * t[s]))
"""
sweep = tailfold.compile(MODEL + "y[s] = model[s]")
misfit = tailfold.compile(MODEL + "error = mean(s: (model[s] - y[s])^2); slope[k] = grad(error, p[k])")

if __name__ == "__main__":
    random = np.random.default_rng(0)
    B, C, D = random.random((3, 1000))
    known = {"B": B / B.sum(), "C": C, "D": 1 + D, "t": np.linspace(0, 10, 500)}
    y = sweep(known, p=[2, 0.3, 1.05]) + 0.002 * random.standard_normal(500)
    amplitude, damping, stretch = minimize(lambda p: misfit(known, p=p, y=y), [1, 0.1, 1], jac=True).x
    print(f"The amplitude is {amplitude:.2f}, the damping {damping:.2f} and the stretch {stretch:.2f}.")
