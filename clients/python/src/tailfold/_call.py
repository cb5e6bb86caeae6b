"""The arguments of one call, packed for Java."""

import ctypes
import struct
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import _java
from ._arrays import NUMPY, ON_ANY_STREAM, ON_DEFAULT_STREAM, ON_HOST, NumPy, PyTorch, library_of, pointer_in
from ._errors import InputError

_BOOL, _INTEGER, _UNSIGNED, _REAL, _NUMPY, _DLPACK, _DLPACK_TO_WAIT_FOR, _COMPLEX = range(8)
_OUTPUT = 8

_with_word = struct.Struct("qQ").pack
_with_real = struct.Struct("qd").pack


class Output(NamedTuple):
    name: str
    element: str
    shape: tuple[int, ...]
    axes: list[tuple[str, int, int]]
    """The name, start and step of each."""


class Call:
    """It keeps its arrays alive. ``like`` is the input whose kind and device the results take, from ``library``."""

    __slots__ = ("_capsules", "_items", "_names", "_out", "_place", "_results", "arrays", "library", "like")

    def __init__(self, inputs: Mapping[str, Any], out: dict[str, Any]) -> None:
        self._names = [*inputs, *out]
        self._items: list[bytes] = []
        self._capsules: list[object] = []
        self._out = self.arrays = out
        self.library: NumPy = NUMPY
        self.like: Any = None
        self._place = ON_HOST
        items = self._items
        for name, value in inputs.items():
            kind = type(value)
            if kind is float:
                items.append(_with_real(_REAL, value))
            elif kind is int:
                if not -(1 << 63) <= value < 1 << 64:
                    raise InputError(f"{name} does not fit in 64 bits")
                items.append(_with_word(_UNSIGNED if value >> 63 > 0 else _INTEGER, value % (1 << 64)))
            elif kind is bool:
                items.append(_with_word(_BOOL, value))
            elif kind is complex:
                parts = (ctypes.c_double * 2)(value.real, value.imag)
                self._capsules.append(parts)
                items.append(_with_word(_COMPLEX, ctypes.addressof(parts)))
            else:
                self._add(name, value, 0)
        for name, array in out.items():
            self._add(name, array, _OUTPUT)

    def _add(self, name: str, array: Any, role: int) -> None:
        library = library_of(type(array))
        capsule = library.lend(name, array)
        self._capsules.append(capsule)
        kind = _NUMPY
        if library is not NUMPY:
            place = library.place(array)
            kind = _DLPACK_TO_WAIT_FOR if place == ON_ANY_STREAM else _DLPACK
            if (self.like is None or self._place == ON_HOST != place) and not role:
                self.library, self.like, self._place = library, array, place
        self._items.append(_with_word(role + kind, pointer_in(capsule, library.capsule_name)))

    def is_queued_by_pytorch(self) -> bool:
        return self._place == ON_DEFAULT_STREAM and type(self.library) is PyTorch

    def send(self, operation: int, formula: int, number: int, outputs: Iterable[Output] = ()) -> bytes | None:
        """With new ``arrays`` for those of these outputs that the caller gave none for. Earlier work must be over."""
        names, items, library = self._names.copy(), self._items.copy(), self.library
        kind = _OUTPUT + (_NUMPY if library is NUMPY else _DLPACK)
        capsules: list[object] = []
        self._results = capsules
        arrays = self.arrays = self._out.copy()
        for name, element, shape, _ in outputs:
            if name not in arrays:
                arrays[name], capsule = library.empty(self.like, shape, element, formula)
                capsules.append(capsule)
                items.append(_with_word(kind, pointer_in(capsule, library.capsule_name)))
                names.append(name)
        return _java.send(operation, formula, number, names, items)
