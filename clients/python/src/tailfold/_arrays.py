"""The libraries whose arrays are read in place: how each lends an array, and makes one for a result."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _java
from ._errors import InputError

# Where an array lies. On a card, its library works on the default stream, or may work on another.
ON_HOST, ON_DEFAULT_STREAM, ON_ANY_STREAM = range(3)

DTYPES = {"BOOL": "bool", "I64": "int64", "F32": "float32", "F64": "float64", "C64": "complex64", "C128": "complex128"}

_READ_IN_PLACE = frozenset(map(np.dtype, "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()))
_DLPACK_CUDA = 2
_DLPACK_CUDA_MANAGED = 13
_DLPACK_DEVICE_OFFSET = 8
# Tailfold's kernels wait for this stream.
_LEGACY_STREAM = 1

pointer_in: Callable[[object, bytes | None], int] = ctypes.PYFUNCTYPE(
    ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p
)(("PyCapsule_GetPointer", ctypes.pythonapi))


class Traced(InputError):
    """An array's library has to know of the call, as for a gradient. Raising this costs other calls nothing."""

    def __init__(self, name: str, library: str) -> None:
        super().__init__(f"{name} requires a gradient or is traced, which needs tailfold.compile and no out")
        self.library = library


def plain(name: str, value: Any) -> NDArray[Any]:
    """A NumPy array that Java can read, with no copy if the value's own memory serves."""
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.ma.is_masked(value):
        raise InputError(f"{name} has masked values; choose what stands for them, as in {name}.filled(np.nan)")
    if hasattr(value, "resolve_conj"):
        value = _resolved(value)
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is no array of numbers: {error}") from error
    if array.dtype == object and hasattr(value, "toarray"):
        raise InputError(f"{name} is sparse; pass {name}.toarray(), or the data, indices and indptr of {name}.tocsr()")
    dtype = array.dtype.newbyteorder("=") if array.dtype.kind in "biufc" else None
    if dtype not in _READ_IN_PLACE:
        raise InputError(f"{name} holds {array.dtype.name} data; only bools, and numbers of up to double precision, are read")
    return np.require(array, dtype, ["ALIGNED"])


class NumPy:
    """Also the base of the others."""

    capsule_name: bytes | None = None

    def lend(self, name: str, array: Any) -> object:
        """A capsule that describes the array, and keeps it alive."""
        is_plain = type(array) is np.ndarray and array.dtype in _READ_IN_PLACE and array.flags.aligned
        return (array if is_plain else plain(name, array)).__array_struct__

    def is_writable_in_place(self, name: str, array: Any) -> bool:
        """Refuses an array that cannot be written at all."""
        if not isinstance(array, np.ndarray) or not array.flags.writeable:
            raise InputError(f"out's {name} must be a writable array of NumPy, PyTorch or CuPy")
        return type(array) in (np.ndarray, np.memmap) and array.dtype.isnative and array.flags.aligned

    def assign(self, array: Any, values: Any) -> None:
        """The values may be another library's."""
        array[...] = values

    def place(self, array: Any) -> int:
        """Asked of each input that has been lent."""
        return ON_HOST

    def empty(self, like: Any, shape: tuple[int, ...], element: str, formula: int) -> tuple[Any, object]:
        """An array for a result, and its capsule."""
        array = np.empty(shape, DTYPES[element])
        return array, array.__array_struct__

    def result(self, like: Any, array: Any) -> Any:
        """What the caller gets for an array from `empty`."""
        return array if array.ndim else array[()]


class DLPack(NumPy):
    """Any library of the array API, such as JAX. Its arrays are never written, so a result is first one of ours."""

    capsule_name = b"dltensor"

    def lend(self, name: str, array: Any) -> object:
        try:
            return array.__dlpack__(stream=_LEGACY_STREAM) if _card_of(array) is not None else array.__dlpack__()
        except Exception as error:
            raise InputError(f"{name} cannot be read through DLPack: {error}") from error

    def place(self, array: Any) -> int:
        return ON_HOST if _card_of(array) is None else ON_ANY_STREAM

    def empty(self, like: Any, shape: tuple[int, ...], element: str, formula: int) -> tuple[Any, object]:
        card = _card_of(like)
        array = np.empty(shape, DTYPES[element]) if card is None else OnCard(formula, card, shape, element)
        return array, array.__dlpack__()

    def result(self, like: Any, array: Any) -> Any:
        return like.__array_namespace__().from_dlpack(array)


class JaxTracer(NumPy):
    def lend(self, name: str, array: Any) -> object:
        raise Traced(name, "jax")


class CuPy(DLPack):
    def place(self, array: Any) -> int:
        stream = sys.modules["cupy"].cuda.get_current_stream(array.device.id)
        return ON_DEFAULT_STREAM if stream.ptr == 0 else ON_ANY_STREAM

    def is_writable_in_place(self, name: str, array: Any) -> bool:
        return True

    def empty(self, like: Any, shape: tuple[int, ...], element: str, formula: int) -> tuple[Any, object]:
        with like.device:
            array = sys.modules["cupy"].empty(shape, DTYPES[element])
        return array, self.lend("a result", array)

    def result(self, like: Any, array: Any) -> Any:
        return array


class PyTorch(CuPy):
    """Its __dlpack__ and current_stream each take longer than a small run."""

    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._to_dlpack = torch.utils.dlpack.to_dlpack
        self._dtypes = {element: getattr(torch, dtype) for element, dtype in DTYPES.items()}
        self._forward_ad = torch.autograd.forward_ad
        self._is_in_transform = torch._C._are_functorch_transforms_active

    def is_transforming(self) -> bool:
        """Whether tensors may carry more than their values, under torch.func or forward-mode differentiation."""
        return bool(
            self._is_in_transform() or (self._forward_ad._current_level >= 0 and self._torch._C._is_fwd_grad_enabled())
        )

    def lend(self, name: str, array: Any) -> object:
        if (array.requires_grad and self._torch.is_grad_enabled()) or self.is_transforming():
            raise Traced(name, "torch")
        try:
            capsule = self._to_dlpack(_resolved(array) if is_lazy(array) else array)
        except Exception as error:
            raise InputError(f"{name} cannot be read through DLPack: {error}") from error
        # Sharded training frees a tensor's storage and keeps its shape.
        if not array.untyped_storage().nbytes() and array.numel():
            raise InputError(f"{name} has no elements in memory: its storage has been freed")
        return capsule

    def is_writable_in_place(self, name: str, array: Any) -> bool:
        # Autograd must learn that a tensor which it has saved is changed.
        self._torch.autograd.graph.increment_version(array)
        return not is_lazy(array)

    def assign(self, array: Any, values: Any) -> None:
        array.copy_(self._torch.as_tensor(values))

    def place(self, array: Any) -> int:
        torch, card = self._torch, array.get_device()
        if card < 0 or not array.is_cuda:
            return ON_HOST
        if not torch._C._cuda_getCurrentRawStream(card):
            return ON_DEFAULT_STREAM
        torch.cuda.default_stream(card).wait_stream(torch.cuda.current_stream(card))
        return ON_ANY_STREAM

    def empty(self, like: Any, shape: tuple[int, ...], element: str, formula: int) -> tuple[Any, object]:
        dtype = self._dtypes[element]
        # Parsing a keyword takes a microsecond.
        array = like.new_empty(shape) if like.dtype is dtype else like.new_empty(shape, dtype=dtype)
        return array, self._to_dlpack(array)


class OnCard:
    """Memory of Tailfold's on a card, which is freed with the last array that took it."""

    def __init__(self, formula: int, card: int, shape: tuple[int, ...], element: str) -> None:
        number = _java.new_number()
        _java.close_with(self, number)
        texts = str(card), element, " ".join(map(str, shape))
        pointer = _java.read(_java.send(_java.ALLOCATE, formula, number, texts))["pointer"]
        self._card = card
        self.__array_interface__ = {"shape": shape, "typestr": np.dtype(DTYPES[element]).str, "data": (pointer, False)}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._card

    def __dlpack__(self, **wishes: object) -> object:
        """NumPy's capsule has a deleter that is safe on any thread, and at exit. NumPy never reads the memory."""
        capsule = np.asarray(self).__dlpack__()
        device = (ctypes.c_int32 * 2).from_address(pointer_in(capsule, DLPack.capsule_name) + _DLPACK_DEVICE_OFFSET)
        device[:] = list(self.__dlpack_device__())
        return capsule


def is_lazy(tensor: Any) -> bool:
    """Whether PyTorch has yet to negate or conjugate what lies in the tensor's memory."""
    return bool(tensor.is_neg() or tensor.is_conj())


def _resolved(tensor: Any) -> Any:
    return tensor.resolve_conj().resolve_neg()


def _card_of(array: Any) -> int | None:
    kind, number = array.__dlpack_device__()
    return int(number) if kind in (_DLPACK_CUDA, _DLPACK_CUDA_MANAGED) else None


NUMPY = NumPy()


def _library_of(kind: type) -> NumPy:
    if issubclass(kind, np.ndarray | np.generic):
        return NUMPY
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        return PyTorch(torch)
    if (jax := sys.modules.get("jax")) and issubclass(kind, jax.core.Tracer):
        return JaxTracer()
    if (cupy := sys.modules.get("cupy")) and issubclass(kind, cupy.ndarray):
        return CuPy()
    return (
        DLPack() if kind is OnCard or (hasattr(kind, "__dlpack__") and hasattr(kind, "__array_namespace__")) else NUMPY
    )


library_of: Callable[[type], NumPy] = cache(_library_of)
