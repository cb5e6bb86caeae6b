"""The package's functions."""

import importlib
import json
import os
import sys
from collections import namedtuple
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _java, _jvm
from ._arrays import NUMPY, DLPack, Traced, library_of, plain
from ._call import Call, Output
from ._errors import InputError
from ._evaluator import Evaluator, Options

Math = Literal["accurate", "fast", "exact"]
PathLike = str | os.PathLike[str]


class Formula:
    """A formula as a function, from `compile`. Threads may share it, and it can be pickled.

    ``inputs`` names its inputs and params, and ``outputs`` its outputs.
    """

    __module__ = "tailfold"

    def __init__(self, text: str, source: str, options: Options, spark: str | None, command: PathLike | None) -> None:
        self._recipe = text, source, options, spark, command
        self._needs_command = spark is not None or command is not None
        # What a traced graph knows it by, in any process.
        self._key = json.dumps([text, source, options], default=str)
        self.text = text
        self.inputs: tuple[str, ...] = self._evaluator.inputs
        self.outputs: tuple[str, ...] = self._evaluator.outputs
        self._results = _tuple_type(self.outputs)

    def __call__(self, inputs: Mapping[str, Any] | None = None, /, **named: Any) -> Any:
        """Computes the outputs. One is returned itself, and several as a named tuple.

        Inputs are passed by name, or in a mapping. Results are of the inputs' kind, and on their device.
        ``out=`` takes arrays to write into: one for a single output, a tuple for all, or a mapping for some.
        """
        out = self._by_name(named.pop("out")) if "out" in named and "out" not in self.inputs else {}
        inputs = named if inputs is None else _joined(inputs, named)
        values: Sequence[Any]
        if self._needs_command:
            results = _copied(_by_command(self.text, inputs, *self._recipe[2:]), out)
            values = [results[name] for name in self.outputs]
        elif "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_compiling():
            from . import _torch

            values = _torch.in_graph(self, inputs, out)
        else:
            values = self._evaluate(inputs, out)
        return values[0] if len(values) == 1 else self._results(*values)

    def explain(self, inputs: Mapping[str, Any] | None = None, /, **named: Any) -> str:
        """How a call with these inputs would be computed, and why."""
        inputs = named if inputs is None else _joined(inputs, named)
        values = {name: value.detach() if hasattr(value, "detach") else value for name, value in inputs.items()}
        return self._evaluator.explain(Call(values, {}))

    def __repr__(self) -> str:
        return f"tailfold.compile({self.text!r})"

    def __getstate__(self) -> dict[str, Any]:
        """Unpickling must not fail in a fork: a pool would lose its task, and wait for ever."""
        return {
            name: value for name, value in vars(self).items() if name not in ("_evaluator", "_results", "_pullbacks")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _results=_tuple_type(state["outputs"]))

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(*self._recipe[:3])

    @cached_property
    def _pullbacks(self) -> dict[tuple[tuple[str, ...], tuple[str, ...]], tuple["Formula", list[str]]]:
        return {}

    def _pullback(self, outputs: tuple[str, ...], inputs: tuple[str, ...]) -> tuple["Formula", list[str]]:
        """The formula of the gradients by these inputs, and its names for the cotangents of these outputs."""
        known = self._pullbacks.get((outputs, inputs))
        if known is None:
            text, source, cotangents = self._evaluator.pullback(outputs, inputs)
            # A checkpoint serves one formula.
            options = self._recipe[2]._replace(checkpoint=None)
            known = self._pullbacks[outputs, inputs] = Formula(text, source, options, None, None), cotangents
        return known

    def _evaluate(self, inputs: Mapping[str, Any], out: dict[str, Any]) -> Sequence[Any]:
        """The outputs, in order."""
        if (repeats := self._evaluator.repeats).known and not out and (again := repeats.run(inputs)):
            return again
        try:
            results = self._compute(inputs, out)
            return [results[name] for name in self.outputs]
        except Traced as traced:
            if out:
                raise InputError(*traced.args) from None
            library = traced.library
        values: Sequence[Any] = _module_for(library).traced(self, inputs)
        return values

    def _by_name(self, out: Any) -> dict[str, Any]:
        if isinstance(out, Mapping):
            given = dict(out)
        else:
            arrays = out if isinstance(out, tuple) else (out,)
            if out is not None and len(arrays) != len(self.outputs):
                raise InputError(f"out needs a tuple with an array or None for each of {', '.join(self.outputs)}")
            given = dict(zip(self.outputs, arrays, strict=False))
        if unknown := [name for name in given if name not in self.outputs]:
            raise InputError(f"out names {unknown.pop()}, but the outputs are {', '.join(self.outputs)}")
        return {name: array for name, array in given.items() if array is not None}

    def _compute(self, inputs: Mapping[str, Any], out: dict[str, Any]) -> dict[str, Any]:
        if out and not all([library_of(type(array)).is_writable_in_place(name, array) for name, array in out.items()]):
            return _copied(self._compute(inputs, {}), out)
        call = Call(inputs, out)
        number = _java.new_number() if call.library is not NUMPY and not out and call.is_queued_by_pytorch() else 0
        outputs = self._evaluator.run(call, number)
        if outputs is None:
            return _copied(self._compute(inputs, {}), out)
        arrays = call.arrays
        if number:
            self._evaluator.repeats.remember(number, inputs, [arrays[name] for name in self.outputs])
        for name, element, _, _ in outputs:
            if name not in out:
                ours = arrays[name]
                arrays[name] = call.library.result(call.like, ours)
                if element == "I64" and type(call.library) is DLPack:
                    _require_same_integers(name, ours, arrays[name])
        return arrays


def compile(
    formula: PathLike,
    *,
    device: str | None = None,
    math: Math | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
    checkpoint: PathLike | None = None,
    spark: str | None = None,
    command: PathLike | None = None,
) -> Formula:
    """Makes a function of a formula, given as text or as the Path of a file. It runs in this process.

    >>> total = tailfold.compile("total = sum(i: x[i] * w)")
    >>> float(total(x=np.arange(4.0), w=0.5))
    3.0

    The options are those of `run`.
    """
    return Formula(*_read(formula), _options(device, math, threads, memory, checkpoint), spark, command)


def run(
    formula: PathLike,
    inputs: Mapping[str, Any] | None = None,
    *,
    device: str | None = None,
    math: Math | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
    checkpoint: PathLike | None = None,
    spark: str | None = None,
    command: PathLike | None = None,
) -> dict[str, NDArray[Any]]:
    """Computes a formula, given as text or as the Path of a file, into NumPy arrays.

    The result holds each output, and each axis's index values: ``c[lag, t]`` gives ``c``, ``c_lag`` and ``c_t``.
    The options are those of ``tailfold run``. With ``spark``, or the path of a launcher in ``command``, the formula runs
    in a process of its own.
    """
    text, source = _read(formula)
    options = _options(device, math, threads, memory, checkpoint)
    if spark is not None or command is not None or _jvm.is_forked:
        return _by_command(text, inputs or {}, options, spark, command)
    evaluator = _recent(text, source, options)
    call = Call({name: _on_host(name, value) for name, value in (inputs or {}).items()}, {})
    described = evaluator.describe(call)
    # A clash of names is refused before the work is done.
    _axes(described)
    outputs = evaluator.run_as_job(call, described)
    values = {
        name: start + step * np.arange(length, dtype=np.int64) for name, (start, step, length) in _axes(outputs).items()
    }
    return {output.name: call.arrays[output.name] for output in outputs} | values


_recent = lru_cache(maxsize=64)(Evaluator)


@cache
def _module_for(library: str) -> Any:
    """It imports its library."""
    return importlib.import_module(f"._{library}", __package__)


def _read(formula: PathLike) -> tuple[str, str]:
    """The text, and what messages call it."""
    if isinstance(formula, str):
        return formula, "formula"
    try:
        return Path(formula).read_bytes().decode(), os.fspath(formula)
    except UnicodeDecodeError:
        raise InputError(f"cannot read the formula in {os.fspath(formula)}: it is not UTF-8 text") from None


def _options(
    device: str | None, math: str | None, threads: int | None, memory: str | int | None, checkpoint: PathLike | None
) -> Options:
    return Options(device, math, threads, memory, None if checkpoint is None else os.path.abspath(checkpoint))


def _joined(inputs: Mapping[str, Any], named: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(inputs, Mapping):
        raise TypeError(f"inputs are passed by name, or in a mapping, not as a {type(inputs).__name__}")
    return {**inputs, **named}


def _on_host(name: str, value: Any) -> Any:
    return value if library_of(type(value)) is NUMPY else plain(name, value)


def _axes(outputs: list[Output]) -> dict[str, tuple[int, int, int]]:
    """The start, step and length of each, by its name among the results."""
    axes = {}
    for output in outputs:
        for (axis, start, step), length in zip(output.axes, output.shape, strict=False):
            name = f"{output.name}_{axis}"
            if name in axes or any(name == other.name for other in outputs):
                raise InputError(
                    f"the values of {output.name}'s axis {axis} are given as {name}, but that name is taken;"
                    " rename the output or the index"
                )
            axes[name] = start, step, length
    return axes


def _by_command(
    text: str, inputs: Mapping[str, Any], options: Options, spark: str | None, command: PathLike | None
) -> dict[str, NDArray[Any]]:
    # Its modules would slow every import.
    from . import _command

    return _command.run(text, inputs, options._asdict() | {"spark": spark}, command)


def _copied(results: dict[str, Any], out: dict[str, Any]) -> dict[str, Any]:
    """For outputs that cannot be written as they are computed, such as one that is also an input."""
    for name, array in out.items():
        result = results[name]
        if tuple(array.shape) != tuple(result.shape) or _type_name(array) != _type_name(result):
            raise InputError(
                f"the output {name} is {_type_name(result)}{list(result.shape)},"
                f" but its array is {_type_name(array)}{list(array.shape)}"
            )
    for name, array in out.items():
        library_of(type(array)).assign(array, results[name])
    return results | out


def _type_name(array: Any) -> str:
    return str(getattr(array.dtype, "name", array.dtype)).removeprefix("torch.")


def _require_same_integers(name: str, ours: Any, theirs: Any) -> None:
    """By default JAX takes 64-bit integers as 32-bit ones, and wraps those that do not fit."""
    if theirs.dtype.itemsize < np.int64().itemsize:
        at = ", ".join(f"i{axis}" for axis in range(theirs.ndim))
        differs = _comparison(f"differs = any({at}: a[{at}] != b[{at}])" if at else "differs = a != b")
        if differs(b=theirs, a=ours):
            raise InputError(f"{name} has integers past 32 bits, which JAX holds only with jax_enable_x64")


_comparison = cache(compile)


def _named_tuple(names: tuple[str, ...], *values: Any) -> Any:
    return _tuple_type(names)(*values)


@lru_cache(maxsize=256)
def _tuple_type(names: tuple[str, ...]) -> type:
    """Its instances can be pickled, though no module holds it."""
    base = namedtuple("Results", names, rename=True)  # type: ignore[misc]
    return type("Results", (base,), {"__slots__": (), "__reduce__": lambda self: (_named_tuple, (names, *self))})
