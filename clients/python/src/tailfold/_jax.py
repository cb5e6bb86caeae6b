"""Formulas under JAX's transformations. The backward of a formula is another formula, so it can be differentiated in turn."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ._arrays import DTYPES
from ._errors import InputError
from ._formula import Formula, _require_same_integers
from ._tracing import foresee, pull_back


def traced(formula: Formula, inputs: Mapping[str, Any]) -> Sequence[Any]:
    """For a call that some tracer enters."""
    tracers = {name: value for name, value in inputs.items() if _is_traced(value)}
    # NumPy's arrays may change before a backward pass or a callback reads them.
    known = {
        name: value if isinstance(value, jax.Array) else copy.deepcopy(value)
        for name, value in inputs.items()
        if name not in tracers
    }
    weak = {name for name, tracer in tracers.items() if tracer.weak_type and not tracer.ndim}

    @jax.custom_vjp
    def function(arrays: dict[str, Any]) -> Sequence[Any]:
        return _evaluate(formula, known, arrays, weak)

    def forward(primals: dict[str, Any]) -> tuple[Sequence[Any], Any]:
        arrays = {name: jnp.asarray(primal.value) for name, primal in primals.items()}
        # JAX keeps only arrays for the backward pass, so these names are a tree's keys.
        wanted = {name: None for name, primal in primals.items() if primal.perturbed}
        evaluate = function if any(map(_is_traced, arrays.values())) else function.fun
        return evaluate(arrays), (arrays, wanted)

    def backward(saved: Any, cotangents: Sequence[Any]) -> tuple[dict[str, Any]]:
        arrays, wanted = saved
        # JAX's cotangents are the conjugates of grad's.
        given = [None if _is_zero(each) else jnp.conj(each) for each in cotangents]
        gradients: dict[str, Any] = dict.fromkeys(arrays)
        if derived := pull_back(formula, known | _with_numbers(arrays, weak), given, wanted):
            pullback, its_inputs, varied = derived
            for name, gradient in zip(varied, pullback._evaluate(its_inputs, {}), strict=True):
                gradients[name] = jnp.conj(gradient).reshape(arrays[name].shape).astype(arrays[name].dtype)
        return (gradients,)

    function.defvjp(forward, backward, symbolic_zeros=True)
    results: Sequence[Any] = function(tracers)
    return results


def _is_traced(value: Any) -> bool:
    return isinstance(value, jax.core.Tracer)


def _is_zero(cotangent: Any) -> bool:
    return isinstance(cotangent, jax.custom_derivatives.SymbolicZero) or cotangent.dtype == jax.dtypes.float0


def _with_numbers(arrays: Mapping[str, Any], weak: set[str]) -> dict[str, Any]:
    """What was a Python number before JAX traced it stays weak."""
    return {name: array.item() if name in weak and not _is_traced(array) else array for name, array in arrays.items()}


def _evaluate(formula: Formula, known: dict[str, Any], arrays: dict[str, Any], weak: set[str]) -> list[Any]:
    """Under grad alone the arrays have values, and are read in place. Under jit or vmap a callback gets them on the host."""
    arrays = {name: jnp.asarray(array) for name, array in arrays.items()}
    if not any(map(_is_traced, arrays.values())):
        results = formula._evaluate(known | _with_numbers(arrays, weak), {})
        return [
            result
            if isinstance(result, jax.Array)
            else jnp.asarray(_narrowed(name, result, jnp.result_type(result.dtype)))
            for name, result in zip(formula.outputs, results, strict=True)
        ]
    # A callback that used JAX could wait for itself.
    on_host = {name: np.asarray(value) if isinstance(value, jax.Array) else value for name, value in known.items()}
    outputs = foresee(formula, on_host, {name: (array.shape, array.dtype) for name, array in arrays.items()}, weak)
    if not outputs:
        deciding = ", ".join(sorted(formula._evaluator.outline.deciding & arrays.keys()))
        raise InputError(
            f"under jit or vmap a shape cannot depend on traced values, and a range or a find reads {deciding}"
            if deciding
            else "under jit or vmap a find cannot be an output, since only a run tells its length"
        )
    dtypes = [jax.dtypes.canonicalize_dtype(DTYPES[output.element]) for output in outputs]
    shapes = [jax.ShapeDtypeStruct(output.shape, dtype) for output, dtype in zip(outputs, dtypes, strict=True)]

    def callback(values: dict[str, Any]) -> list[Any]:
        values = _with_numbers({name: np.asarray(value) for name, value in values.items()}, weak)
        results = formula._evaluate(on_host | values, {})
        return [_narrowed(*each) for each in zip(formula.outputs, results, dtypes, strict=True)]

    return list(jax.pure_callback(callback, shapes, arrays, vmap_method="sequential"))


def _narrowed(name: str, result: Any, dtype: Any) -> Any:
    """A NumPy result, in the type that JAX gives it."""
    narrow = np.asarray(result).astype(dtype, copy=False)
    if narrow.dtype.kind == "i":
        _require_same_integers(name, result, narrow)
    return narrow
