"""Runs a formula through the tailfold command, as Spark needs, with the arrays in a temporary folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _runtime
from ._arrays import plain
from ._errors import InputError, TailfoldError

_STATUS_OF_A_FAULT = 2
_SECONDS_TO_STOP = 15


def run(
    text: str, inputs: Mapping[str, Any], options: Mapping[str, object], command: str | os.PathLike[str] | None
) -> dict[str, NDArray[Any]]:
    command = command or os.environ.get("TAILFOLD")
    arguments = [*([_find(command)] if command else _runtime.command()), "run", "--out=results.npz"]
    arguments += [f"--{name}={value}" for name, value in options.items() if value is not None]
    # The command runs in this folder, so that no part of its path is read as a slice or a {name}.
    with tempfile.TemporaryDirectory(prefix="tailfold-") as temporary:
        folder = Path(temporary)
        (folder / "formula").write_bytes(text.encode(errors="replace"))
        arguments += ["--", "formula"]
        for number, (name, value) in enumerate(inputs.items()):
            arguments.append(f"{name}={_bind(name, value, folder / f'input{number}.npy')}")
        _call(arguments, folder)
        with np.load(folder / "results.npz") as results:
            return dict(results)


def _find(command: str | os.PathLike[str]) -> str:
    found = shutil.which(command)
    if found is None:
        raise TailfoldError(f"cannot find the command {os.fspath(command)!r}")
    return os.path.abspath(found)


def _bind(name: str, value: Any, file: Path) -> str:
    """The value as the command takes it."""
    if type(value) in (int, float):
        return repr(value)
    if type(value) is complex:
        return f"{value.real!r}{value.imag:+}j"
    if type(value) is bool:
        # A raw dump, since a scalar in an .npy file is not weak.
        raw = file.with_suffix(".bin")
        raw.write_bytes(bytes([value]))
        return f"{raw.name}:bool(1)"
    np.save(file, plain(name, value))
    return file.name


def _call(arguments: list[str], folder: Path) -> None:
    with subprocess.Popen(
        _for_cmd(arguments) if arguments[0].lower().endswith(".cmd") else arguments,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        try:
            messages = child.communicate()[0]
        except BaseException:
            _stop(child)
            raise
    if child.returncode != 0:
        error = InputError if child.returncode == _STATUS_OF_A_FAULT else TailfoldError
        raise error(messages.removeprefix("tailfold: ").rstrip() or f"tailfold ended with status {child.returncode}")
    print(messages, end="", file=sys.stderr)


def _for_cmd(arguments: list[str]) -> str:
    """Windows runs a .cmd file through its shell, whose quotes do not protect every character."""
    for argument in arguments:
        if any(character in argument for character in '"%\r\n'):
            raise InputError(f'cannot pass {argument!r} to the Windows launcher: it holds ", % or a line break')
    return " ".join(f'"{argument}"' for argument in arguments)


def _stop(child: subprocess.Popen[str]) -> None:
    if sys.platform == "win32":
        # Java is a child of the launcher's shell.
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(child.pid)], capture_output=True)
    try:
        child.terminate()
        child.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
