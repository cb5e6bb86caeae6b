import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pytest

import tailfold

ROOT = Path(__file__).resolve().parent.parent
VERSION = ElementTree.parse(ROOT / "pom.xml").findtext("{*}version")
JAVA = Path(os.environ["JAVA_HOME"], "bin")
ODD_NAME = """-a b'c"d$(echo e)`echo f`;%s\\ {name}[0]:*größe"""
ENDLESS = "x[i in 0..9] = sum(k in 0..1e14: sin(i * k))"


def built(module, ending, artifact="tailfold") -> Path:
    return ROOT / module / "target" / f"{artifact}-{VERSION}{ending}"


def call(*command, cwd, quiet=True, **options) -> str:
    """What a command prints. It must succeed, and if it is quiet, with nothing on stderr."""
    done = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=600, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert not (quiet and done.stderr), done.stderr
    return done.stdout


def compiled(text, device):
    """Skips the test if the device is missing."""
    try:
        return tailfold.compile(text, device=device)
    except tailfold.InputError as missing:
        if device != "cuda" and os.environ.get("CI"):
            raise
        pytest.skip(str(missing))


class Sweep:
    """Inputs of examples/sweep.fold, saved in a folder, and NumPy's answer."""

    def __init__(self, folder, B, C, D):
        self.inputs = {"B": B, "C": C, "D": D}
        self.folder = folder
        self.bindings = [f"{name}={name}.npy" for name in self.inputs]
        for name, values in self.inputs.items():
            np.save(folder / f"{name}.npy", values)

    def check(self, results):
        B, C, D = self.inputs.values()
        t = np.arange(10001)[:, None] * 0.001
        expected = {"A1": B * C * D * t, "A2": B * C * np.sin(D * t), "A3": B * np.log(1 + C * D * t)}
        for name, terms in expected.items():
            np.testing.assert_allclose(np.ravel(results[name]), terms.sum(axis=1), rtol=1e-12, atol=1e-12)

    def check_command(self, launcher, examples):
        call(launcher, "run", examples / "sweep.fold", *self.bindings, "--out", "sums.npz", cwd=self.folder)
        self.check(np.load(self.folder / "sums.npz"))


class Block(NamedTuple):
    """A page's fenced block, and the text block right after it, which shows what it prints."""

    place: str
    language: str
    text: str
    printed: str | None


def blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(f"{page.name}:{len(text[: found.start()].splitlines()) + 1}", *found.groups())
        for found in re.finditer(r"^```(\w*)\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", text, re.MULTILINE | re.DOTALL)
    ]


def octave(script) -> list[str]:
    if shutil.which("octave-cli") is None:
        pytest.skip("octave-cli is not on the PATH")
    return ["octave-cli", "--norc", "--no-history", "--quiet", "--eval", script]


def interrupt(command, temporary_folder: Path) -> None:
    """Starts a client on an endless job and interrupts the client alone. It must take the command with it."""
    launcher = temporary_folder.parent / "recording-launcher"
    pid_file = temporary_folder.parent / "pid"
    launcher.write_text('#!/bin/sh\necho $$ >"$PID_FILE"\nexec tailfold "$@"\n')
    launcher.chmod(0o755)
    with subprocess.Popen(
        command,
        env=os.environ | {"TAILFOLD": str(launcher), "PID_FILE": str(pid_file)},
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        # What a shell starts in the background ignores SIGINT, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as client:
        try:
            while not any(".tailfold-" in "".join(files) for _, _, files in os.walk(temporary_folder)):
                assert client.poll() is None
                time.sleep(0.02)
            client.send_signal(signal.SIGINT)
            client.wait(60)
            with pytest.raises(ProcessLookupError):
                os.kill(int(pid_file.read_text()), 0)
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(client.pid, signal.SIGKILL)
            raise
