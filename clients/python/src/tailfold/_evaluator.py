"""Takes a call through Java: at once if it is known to be quick, and otherwise as a job that Ctrl-C can stop."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from . import _java
from ._call import Call, Output
from ._errors import InputError
from ._repeats import Repeats

# Elements. Larger outputs are not allocated on the guess that a call has the last one's shapes.
_MOST_GUESSED = 1 << 17


class Options(NamedTuple):
    """Those of an engine and a run, as the command takes them."""

    device: str | None
    math: str | None
    threads: int | None
    memory: str | int | None
    checkpoint: str | None


class Outline(NamedTuple):
    """As org.tailfold.Outline."""

    read: frozenset[str]
    deciding: frozenset[str]
    axes: dict[str, list[tuple[str, int, int]]]


def _outputs_in(reply: _java.Reply) -> list[Output]:
    return [Output(name, element, tuple(shape), axes) for name, element, shape, axes in reply.get("outputs", ())]


class Evaluator:
    """Runs a formula in this process."""

    def __init__(self, text: str, source: str, options: Options) -> None:
        *words, checkpoint = options
        texts = ["" if word is None else str(word) for word in words]
        texts += ["" if checkpoint is None else Path(str(checkpoint)).as_uri(), source]
        if any("\0" in word for word in texts):
            raise InputError("an option holds a zero byte")
        self._number = _java.new_number()
        names = _java.read(_java.send(_java.COMPILE, 0, self._number, [*texts, text]))
        _java.close_with(self, self._number)
        self.inputs = tuple(names["inputs"])
        self.outputs = tuple(names["outputs"])
        self.repeats = Repeats(self._number)
        self._guess: list[Output] = []
        self._last: tuple[bytes, list[Output]] = b"", []

    def run(self, call: Call, number: int = 0) -> list[Output] | None:
        """Leaves the outputs' arrays with the call. None if one of the caller's may share memory with an input.

        The outputs' axes may be those of an earlier call with the same shapes. A number asks Java to keep the run,
        if it has prepared it.
        """
        outputs = self._guess
        for _ in range(2):
            reply = call.send(_java.RUN_IF_QUICK, self._number, number, outputs)
            if reply is None:
                return outputs
            last = self._last
            if reply != last[0]:
                answer = _java.read(reply)
                if "overlap" in answer:
                    return None
                if "outputs" not in answer:
                    break
                last = self._last = reply, _outputs_in(answer)
            outputs = last[1]
            self._guess = outputs if sum(math.prod(output.shape) for output in outputs) <= _MOST_GUESSED else []
        return self.run_as_job(call, self.describe(call))

    def run_as_job(self, call: Call, described: list[Output]) -> list[Output]:
        def work(job: int) -> list[Output]:
            outputs = _outputs_in(_java.wait(job, call.send(_java.RUN, self._number, job, described)))
            if not described:
                _java.read(call.send(_java.DELIVER, self._number, job, outputs))
            return outputs

        return _java.with_job(call, work)

    def describe(self, call: Call) -> list[Output]:
        """Empty if only a run can tell."""
        return _outputs_in(self._ask(_java.DESCRIBE, call))

    def foresee(self, call: Call) -> list[Output]:
        """For inputs that only stand in for others. Empty if an output is a find."""
        return _outputs_in(self._ask(_java.FORESEE, call))

    @cached_property
    def outline(self) -> Outline:
        reply = _java.read(_java.send(_java.OUTLINE, self._number, 0))
        return Outline(frozenset(reply["read"]), frozenset(reply["deciding"]), dict(reply["axes"]))

    def pullback(self, outputs: Sequence[str], inputs: Sequence[str]) -> tuple[str, str, list[str]]:
        """Its text, what messages call it, and the names of the outputs' cotangents."""
        reply = _java.read(_java.send(_java.PULL_BACK, self._number, len(outputs), [*outputs, *inputs]))
        return reply["text"], reply["source"], reply["cotangents"]

    def explain(self, call: Call) -> str:
        return str(self._ask(_java.EXPLAIN, call)["text"])

    def _ask(self, operation: int, call: Call) -> _java.Reply:
        return _java.with_job(call, lambda job: _java.wait(job, call.send(operation, self._number, job)))
