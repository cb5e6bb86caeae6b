"""Calls on the very tensors of an earlier call, on a card. DLPack alone would take half as long as PyTorch's own sum."""

import sys
from collections.abc import Hashable, Mapping
from typing import Any

from . import _java, _jvm
from ._arrays import PyTorch, is_lazy

_MOST_REMEMBERED = 256


class Repeats:
    """Java has prepared a run for each, which a number names. PyTorch hands out the same few addresses again and again."""

    def __init__(self, formula: int) -> None:
        self._formula = formula
        # By the inputs: the first tensor's name, each result's shape and other type, and a request for their addresses.
        self.known: dict[Hashable, tuple[str, list[tuple[Any, Any]], dict[Hashable, bytes]]] = {}

    def run(self, inputs: Mapping[str, Any]) -> list[Any] | None:
        """The results in order, or None if the call has to go the usual way."""
        known = self.known.get(self._identity(inputs))
        if known is None:
            return None
        name, outputs, requests = known
        like = inputs[name]
        results, addresses = [], []
        for shape, dtype in outputs:
            result = like.new_empty(shape) if dtype is None else like.new_empty(shape, dtype=dtype)
            results.append(result)
            addresses.append(result.data_ptr())
        request = requests.get(tuple(addresses))
        if request is None:
            return None
        reply = _jvm.call(request)
        if reply is None:
            return results
        # It may hold an error.
        _java.read(reply)
        return None

    def remember(self, number: int, inputs: Mapping[str, Any], results: list[Any]) -> None:
        """For a call that Java has run under that number."""
        torch = sys.modules["torch"]
        self._tensor, self._current_stream = torch.Tensor, torch._C._cuda_getCurrentRawStream
        self._is_grad_enabled, self._is_transforming = torch.is_grad_enabled, PyTorch(torch).is_transforming
        identity = self._identity(inputs)
        if identity is None:
            return
        if len(self.known) >= _MOST_REMEMBERED:
            self.known.clear()
        name, like = next((name, value) for name, value in inputs.items() if hasattr(value, "new_empty"))
        outputs = [(tuple(result.shape), None if result.dtype is like.dtype else result.dtype) for result in results]
        requests = self.known.setdefault(identity, (name, outputs, {}))[2]
        if len(requests) >= _MOST_REMEMBERED:
            requests.clear()
        requests[tuple(result.data_ptr() for result in results)] = _java.packed(_java.REPEAT, self._formula, number)

    def _identity(self, inputs: Mapping[str, Any]) -> Hashable:
        """None unless all are numbers, or plain tensors on a card whose current stream is the default one."""
        parts: list[Hashable] = [*inputs]
        try:
            for value in inputs.values():
                kind = type(value)
                if kind is self._tensor:
                    card = value.get_device()
                    if card < 0 or is_lazy(value) or self._current_stream(card):
                        return None
                    if value.requires_grad and self._is_grad_enabled():
                        return None
                    parts += value.data_ptr(), value.shape, value.stride(), value.dtype
                elif kind is float or kind is int or kind is bool or kind is complex:
                    # 1, 1.0 and True are equal, and so are the two zeros.
                    parts.append(repr(value))
                else:
                    return None
        except (RuntimeError, ValueError):
            # A sparse tensor has no address.
            return None
        return None if self._is_transforming() else tuple(parts)
