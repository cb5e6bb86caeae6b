"""What PyTorch and JAX both need: a formula's gradients, and its outputs' shapes before its inputs have values."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._call import Call, Output
from ._formula import Formula


def pull_back(
    formula: Formula, inputs: Mapping[str, Any], cotangents: Sequence[Any], wanted: Iterable[str]
) -> tuple[Formula, dict[str, Any], tuple[str, ...]] | None:
    """The formula of the gradients, its inputs, and the input that each of its outputs is the gradient by.

    The cotangent of an unused output is None. The result is None if all gradients are 0.
    """
    used = {name: value for name, value in zip(formula.outputs, cotangents, strict=True) if value is not None}
    read = formula._evaluator.outline.read
    varied = tuple(name for name in wanted if name in read)
    if not used or not varied:
        return None
    pullback, names = formula._pullback(tuple(used), varied)
    return pullback, {**inputs, **dict(zip(names, used.values(), strict=True))}, varied


def foresee(
    formula: Formula,
    known: Mapping[str, Any],
    traced: Mapping[str, tuple[Sequence[int], Any]],
    weak: Container[str] = (),
) -> list[Output]:
    """The outputs, given just the shape and NumPy's type of each traced input. Empty if that is not enough."""
    if not formula._evaluator.outline.deciding.isdisjoint(traced):
        return []
    # A one is a sound step, divisor and length.
    stand_ins = {name: np.broadcast_to(np.ones((), dtype), shape) for name, (shape, dtype) in traced.items()}
    numbers = {name: array.item() for name, array in stand_ins.items() if name in weak}
    return formula._evaluator.foresee(Call({**known, **stand_ins, **numbers}, {}))
