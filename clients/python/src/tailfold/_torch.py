"""Formulas in PyTorch's autograd. The backward of a formula is another formula, so it can be differentiated in turn.

An eager call is a Function, which starts sooner than an operator and serves torch.func. In a graph it is the operator
``tailfold::call``.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ._arrays import DTYPES, NUMPY, library_of, plain
from ._errors import InputError
from ._evaluator import Options
from ._formula import Formula, _type_name
from ._tracing import foresee, pull_back

_NUMBERS = (bool, int, float, complex, torch.SymBool, torch.SymInt, torch.SymFloat)

# The formula, its tensors' names, and its other inputs.
_Call = tuple[Formula, Sequence[str], dict[str, Any]]
_Evaluate = Callable[[Formula, Mapping[str, Any]], Sequence[Any]]


def traced(formula: Formula, inputs: Mapping[str, Any]) -> Sequence[Any]:
    """For an eager call that autograd or torch.func has to know of."""
    numbers = {name: value for name, value in inputs.items() if type(value) in _NUMBERS}
    tensors = {name: _as_tensor(name, value) for name, value in inputs.items() if name not in numbers}
    function = _Transformed if torch._C._are_functorch_transforms_active() else _Recorded
    results: Sequence[Any] = function.apply((formula, tuple(tensors), numbers), *tensors.values())
    return results


def in_graph(formula: Formula, inputs: Mapping[str, Any], out: dict[str, Any]) -> Sequence[Any]:
    """Dynamo traces this. What the operator cannot do breaks the graph."""
    results: Sequence[Any]
    has_tensor = any(isinstance(value, torch.Tensor) for value in inputs.values())
    if (
        out
        or not has_tensor
        or not all(map(_is_operand, inputs.values()))
        or torch._C._are_functorch_transforms_active()
    ):
        results = torch.compiler.disable(formula._evaluate)(inputs, out)
    else:
        results = _operate(formula, inputs)
    return results


def _is_operand(value: Any) -> bool:
    """A subclass of NumPy's arrays is not, since it may have a mask."""
    return type(value) in (*_NUMBERS, np.ndarray) or isinstance(value, (torch.Tensor, np.generic))


def _as_tensor(name: str, value: Any) -> Any:
    """Any other array is copied, since autograd would not notice a change to it before the backward pass."""
    if isinstance(value, torch.Tensor):
        return value
    if library_of(type(value)) is NUMPY:
        return torch.from_numpy(np.array(plain(name, value)))
    return torch.from_dlpack(value.copy())


def _evaluate(formula: Formula, inputs: Mapping[str, Any]) -> Sequence[Any]:
    return formula._evaluate(inputs, {})


def _remember(ctx: Any, call: _Call, tensors: Sequence[Any]) -> None:
    ctx.call = call
    ctx.save_for_backward(*tensors)
    # An unused output must add nothing, not even a NaN.
    ctx.set_materialize_grads(False)


def _gradients(ctx: Any, cotangents: Sequence[Any], needed: Sequence[bool], evaluate: _Evaluate) -> list[Any]:
    formula, names, numbers = ctx.call
    tensors = dict(zip(names, ctx.saved_tensors, strict=True))
    dense = [each.to_dense() if each is not None and each.is_sparse else each for each in cotangents]
    wanted = [name for name, is_needed in zip(names, needed, strict=True) if is_needed]
    gradients = {}
    if backward := pull_back(formula, numbers | tensors, dense, wanted):
        pullback, inputs, varied = backward
        gradients = dict(zip(varied, evaluate(pullback, inputs), strict=True))
    return [_like(tensor, gradients[name]) if name in gradients else None for name, tensor in tensors.items()]


def _like(tensor: Any, gradient: Any) -> Any:
    """An input may be a MATLAB vector or scalar, of half precision, or on the host beside others on a card."""
    if gradient.dim() != tensor.dim():
        gradient = gradient.reshape(tensor.shape)
    return gradient.to(tensor)


class _Recorded(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: _Call, *tensors: Any) -> tuple[Any, ...]:
        _remember(ctx, call, tensors)
        return _Transformed.forward(call, *tensors)

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> tuple[Any, ...]:
        return None, *_gradients(ctx, cotangents, ctx.needs_input_grad[1:], _evaluate)

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> None:
        raise InputError("a formula has no forward mode in PyTorch; use backward, or torch.func's grad, vjp or jacrev")


class _Transformed(_Recorded):
    """The form that torch.func needs. PyTorch inspects its signature at each call."""

    @staticmethod
    def forward(call: _Call, *tensors: Any) -> tuple[Any, ...]:  # type: ignore[override]
        formula, names, numbers = call
        return tuple(_evaluate(formula, numbers | dict(zip(names, tensors, strict=True))))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _remember(ctx, inputs[0], inputs[1:])

    @staticmethod
    def vmap(info: Any, axes: tuple[Any, ...], call: _Call, *tensors: Any) -> tuple[tuple[Any, ...], int]:
        if not info.batch_size:
            raise InputError("vmap cannot take a formula over an empty batch")
        mapped = list(zip(tensors, axes[1:], strict=True))
        each = [
            _Transformed.apply(call, *(tensor if axis is None else tensor.select(axis, at) for tensor, axis in mapped))
            for at in range(info.batch_size)
        ]
        return tuple(map(torch.stack, zip(*each, strict=True))), 0


def _operate(formula: Formula, inputs: Mapping[str, Any]) -> Sequence[Any]:
    numbers = {name: value for name, value in inputs.items() if type(value) in _NUMBERS}
    tensors = {
        name: value if isinstance(value, torch.Tensor) else torch.as_tensor(np.array(value))
        for name, value in inputs.items()
        if name not in numbers
    }
    names = " ".join([*tensors, *numbers])
    results: Sequence[Any] = torch.ops.tailfold.call(formula._key, names, [*tensors.values()], [*numbers.values()])
    return results


@lru_cache(maxsize=1024)
def _formula_for(key: str) -> Formula:
    text, source, options = json.loads(key)
    return Formula(text, source, Options(*options), None, None)


@torch.library.custom_op(
    "tailfold::call",
    mutates_args=(),
    schema="(str formula, str names, Tensor[] tensors, Scalar[] numbers) -> Tensor[]",
    **({"tags": [torch.Tag.cudagraph_unsafe]} if hasattr(torch.Tag, "cudagraph_unsafe") else {}),
)
def _operator(formula: str, names: str, tensors: list[Any], numbers: list[Any]) -> list[Any]:
    with torch.no_grad():
        return list(_evaluate(_formula_for(formula), dict(zip(names.split(), [*tensors, *numbers], strict=True))))


@_operator.register_fake
def _foresee(key: str, names: str, tensors: list[Any], numbers: list[Any]) -> list[Any]:
    """Lengths stay symbolic where outputs take their ranges from inputs. Otherwise the graph is tied to them."""
    formula = _formula_for(key)
    outline = formula._evaluator.outline
    value_of = _example if len(outline.axes) == len(formula.outputs) else _fixed
    words = names.split()
    given = dict(zip(words, tensors, strict=False))
    outputs = foresee(
        formula,
        {name: value_of(number) for name, number in zip(words[len(given) :], numbers, strict=True)},
        {name: ([*map(value_of, tensor.shape)], _numpy_type(name, tensor)) for name, tensor in given.items()},
    )
    if not outputs:
        # This breaks the graph, and the call runs by itself.
        raise torch._subclasses.fake_tensor.DynamicOutputShapeException(torch.ops.tailfold.call.default)
    like = next((tensor for tensor in tensors if tensor.is_cuda), tensors[0])
    results = []
    for name, element, shape, _ in outputs:
        if value_of is _example:
            shape = tuple(
                given[source].shape[axis] if given[source].dim() == subscripts else given[source].numel()
                for source, axis, subscripts in outline.axes[name]
            )
        results.append(like.new_empty(shape, dtype=getattr(torch, DTYPES[element])))
    return results


def _numpy_type(name: str, tensor: Any) -> Any:
    try:
        return np.dtype(_type_name(tensor))
    except TypeError:
        raise InputError(f"{name} has the type {tensor.dtype}, which is not read") from None


def _fixed(number: Any) -> Any:
    """The value of a symbol, for which alone the graph then holds."""
    return torch.fx.experimental.symbolic_shapes.guard_scalar(number) if hasattr(number, "node") else number


def _example(number: Any) -> Any:
    """The value that a symbol has in this call, with no guard."""
    hint = number.node.hint if hasattr(number, "node") else None
    return _fixed(number) if hint is None else hint


# After a break in the graph, Dynamo would try to trace these two.
@torch._disable_dynamo
def _remember_call(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    key, names, tensors, numbers = inputs
    words = names.split()
    named_numbers = dict(zip(words[len(tensors) :], numbers, strict=True))
    _remember(ctx, (_formula_for(key), words[: len(tensors)], named_numbers), tensors)


@torch._disable_dynamo
def _backward_of_call(ctx: Any, cotangents: list[Any]) -> tuple[Any, ...]:
    gradients = _gradients(ctx, cotangents, ctx.needs_input_grad[2], _operate)
    # PyTorch takes an empty list for one of tensors.
    return None, None, gradients, None if ctx.call[2] else []


_operator.register_autograd(_backward_of_call, setup_context=_remember_call)
