"""Requests to Java, in the form that org.tailfold.cli.python.Request reads, and their replies."""

import ctypes
import itertools
import json
import struct
import sys
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from . import _jvm
from ._errors import InputError, TailfoldError

COMPILE, RUN_IF_QUICK, REPEAT, DESCRIBE, EXPLAIN, RUN, AWAIT, DELIVER, ALLOCATE, CLOSE = range(10)
OUTLINE, PULL_BACK, FORESEE = range(10, 13)

Reply = dict[str, Any]
_Result = TypeVar("_Result")

_header = struct.Struct("5q").pack
new_number = itertools.count(1).__next__
"""For a formula, a job or a tensor."""


def send(
    operation: int, formula: int, number: int, texts: Sequence[str] = (), items: Sequence[bytes] = ()
) -> bytes | None:
    text = "\0".join(texts).encode("utf-8", "replace")
    return _jvm.call(b"".join((_header(operation, formula, number, len(items), len(text)), *items, text)))


def packed(operation: int, formula: int, number: int) -> bytes:
    """A request with no texts or arguments."""
    return _header(operation, formula, number, 0, 0)


def read(text: bytes | None) -> Reply:
    reply: Reply = json.loads(text or b"{}")
    if "error" in reply:
        raise (InputError if reply["is_input"] else TailfoldError)(reply["error"])
    return reply


def close(number: int) -> None:
    """For a finalizer too, which may run in a fork."""
    if not _jvm.is_forked:
        send(CLOSE, 0, number)


def close_with(owner: object, number: int) -> None:
    """Not at exit, when other handlers may still use it."""
    weakref.finalize(owner, close, number).atexit = False  # type: ignore[misc]


def with_job(held: object, work: Callable[[int], _Result]) -> _Result:
    """Gives the work a number for a job, and stops that job at the end. After a second Ctrl-C its arrays may stay."""
    number = new_number()
    stop = _jvm.prepared(_header(CLOSE, 0, number, 0, 0))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(held))
    try:
        return work(number)
    finally:
        if not _jvm.is_forked:
            stop()
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(held))


def wait(number: int, first: bytes | None) -> Reply:
    """The last reply of a job. Meanwhile its progress shows in a terminal or a notebook."""
    reply, shown = read(first), ""
    try:
        while "progress" in reply:
            if reply["progress"] != shown.rstrip() and _is_watched():
                shown = reply["progress"].ljust(len(shown))
                print("\r" + shown, end="", file=sys.stderr, flush=True)
            reply = read(send(AWAIT, 0, number))
    finally:
        if shown:
            print("\r" + " " * len(shown) + "\r", end="", file=sys.stderr, flush=True)
    return reply


def _is_watched() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
