"""Forces from a pair energy, here Lennard-Jones's. Thirteen atoms follow them into an icosahedron."""

from typing import Any

import numpy as np

import tailfold

field = tailfold.compile("""
    let pair(r2) = 4 * (r2^-6 - r2^-3)
    energy = sum(i, j in 0..<i: pair(sum(d: (x[i, d] - x[j, d])^2)))
    force[i, d] = -grad(energy, x[i, d])
""")


def relax(x: Any, dt: float, steps: int) -> Any:
    """Motion with friction."""
    v = 0 * x
    for _ in range(steps):
        v = 0.98 * v + dt * field(x=x).force
        x = x + dt * v
    return x


if __name__ == "__main__":
    # An atom and its twelve neighbours in a cubic crystal, shaken a little.
    grid = np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T
    atoms = 0.8 * grid[np.abs(grid).sum(1) % 2 == 0] + 0.03 * np.random.default_rng(0).standard_normal((13, 3))
    print(f"Thirteen atoms settle at the energy {field(x=relax(atoms, dt=0.01, steps=3000)).energy:.4f}.")
