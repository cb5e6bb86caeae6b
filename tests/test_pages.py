"""Runs the blocks of README.md and docs/, and the examples of --help. ApiPageTest runs those of docs/api.md."""

import json
import re
import sys

import numpy as np
import pytest
import scipy.io
from support import JAVA, ROOT, blocks, call, octave

import tailfold

pytestmark = pytest.mark.usefixtures("on_path")
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/api.md", TUTORIAL})]

# A block with no language is a formula, unless it starts as one of these. Label any other `text`.
COMMANDS = re.compile(r"(\./)?tailfold |python3 |classes=")
NO_EXAMPLE = re.compile(r"text → |VERSION FILE |lag,c\[|.*\[(OPTION|JOB)\.\.\.]")

# Lines of commands that are left out.
NOT_RUN = re.compile(
    r"""\./check|\./mvnw|examples/run-sweep|pip\          # the checks themselves, and what the other tests run
    |classes=|java\ |python3\ bench/|.*tailfold\ bench    # measurements, which are long
    |.*octave_calls                                       # test_octave.py runs it shrunk
    |.*--device\ (cuda|opencl)|.*--spark                  # need a card or a cluster
    """,
    re.VERBOSE,
)
SMALLER = {"1..3000 --exponents 3..1000": "1..300 --exponents 3..10", "1000..10000": "1000..1500", "160_000": "160"}

SIGNAL = np.random.default_rng(1).random(3000)
FORMULA_INPUTS = {name: SIGNAL[:50] for name in ("x", "y", "w", "B", "C", "D", "grid")}
FORMULA_INPUTS |= {name: SIGNAL[:150].reshape(50, 3) for name in ("X", "Y")}
FORMULA_INPUTS |= {"off": [0, 20, 50], "L": 3, "W": 8, "H": 2, "lo": 2, "hi": 20, "p": 3, "q": 5}
JAVA_AROUND = """import org.tailfold.*;
import org.tailfold.files.*;
float[] floats = new float[5000 * 160];
Program program = Program.compile("colSum[j] = sum(i: M[i, j])");
Engine engine = Engine.open(Device.auto());
void main() {
%s
engine.close();
}"""


def language_of(block):
    if block.language == "java" and "SparkEngine" in block.text:
        return "spark"
    if block.language:
        return block.language
    if NO_EXAMPLE.match(block.text):
        return "text"
    return "session" if block.text.startswith("$ ") else "sh" if COMMANDS.match(block.text) else "fold"


BLOCKS = [block for page in PAGES for block in blocks(page)]


def each(language):
    chosen = [block for block in BLOCKS if language_of(block) == language]
    if language == "sh":
        chosen = [block for block in chosen if runnable(block.text)]
    assert chosen
    return pytest.mark.parametrize("block", chosen, ids=lambda block: block.place)


def smaller(text):
    for large, small in SMALLER.items():
        text = text.replace(large, small)
    return text


def runnable(text):
    lines = text.replace("\\\n", " ").splitlines()
    return "\n".join(smaller(line) for line in lines if not NOT_RUN.match(line.strip()))


@pytest.fixture
def folder(archive, tmp_path):
    """Holds the files that the examples name."""
    (tmp_path / "tailfold").symlink_to(archive / "bin/tailfold")
    (tmp_path / "examples").symlink_to(archive / "examples")
    for name in ("x", "y", "b", "c", "d"):
        np.save(tmp_path / f"{name}.npy", SIGNAL)
    for name in ("data", "runs/a"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("data.mat", "data/a.mat"):
        scipy.io.savemat(tmp_path / name, {"x": SIGNAL, "y": SIGNAL, "M": SIGNAL.reshape(30, 100)})
    scipy.io.savemat(tmp_path / "run.mat", {"val": np.zeros((12, 5000)), "notes": "text"})
    for name in ("runs/a/left.wav", "runs/a/right.wav"):
        scipy.io.wavfile.write(tmp_path / name, 8000, SIGNAL)
    scipy.io.wavfile.write(tmp_path / "stereo.wav", 8000, SIGNAL.reshape(-1, 2))
    return tmp_path


def shell(text, folder):
    return call("bash", "-euc", text, cwd=folder, quiet=False)


def test_every_block_is_of_a_known_language():
    # test_library.py uses the XML, and SparkEngineTest the Java for Spark.
    known = {"sh", "session", "fold", "java", "spark", "python", "matlab", "json", "xml", "text"}
    assert [block.place for block in BLOCKS if language_of(block) not in known] == []


@each("sh")
def test_commands_run(block, folder):
    shell(runnable(block.text), folder)


@each("session")
def test_a_command_prints_what_the_page_shows(block, folder):
    command, printed = block.text.removeprefix("$ ").split("\n", 1)
    assert shell(command, folder) == printed


@each("json")
def test_the_command_before_prints_this_json(block, folder):
    command = BLOCKS[BLOCKS.index(block) - 1].text.removeprefix("$ ").splitlines()[0]
    assert json.loads(shell(command + " --json", folder)) == json.loads(block.text)


@each("fold")
def test_a_formula_runs(block):
    read = set(re.findall(r"\w+", block.text)) - set(re.findall(r"(\w+)(?= in |(?:\[[^]]*])? = )", block.text))
    assert tailfold.run(block.text, {name: value for name, value in FORMULA_INPUTS.items() if name in read})


@each("java")
def test_java_runs(block, archive, folder):
    (folder / "Example.java").write_text(JAVA_AROUND % smaller(block.text))
    call(JAVA / "java", "-cp", archive / "lib/*", "Example.java", cwd=folder, quiet=False)


@each("python")
def test_python_prints_what_the_page_shows(block, archive, folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(archive / "clients/python/src"))
    assert call(sys.executable, "-c", block.text, cwd=folder) == (block.printed or "")


@each("matlab")
def test_octave_prints_what_the_page_shows(block, archive, folder, monkeypatch):
    monkeypatch.setenv("OCTAVE_PATH", str(archive / "clients/matlab"))
    assert call(*octave(block.text), cwd=folder) == (block.printed or "")


def test_the_tutorial_runs_in_order_from_an_empty_folder(tmp_path):
    for block in blocks(TUTORIAL):
        if block.language == "fold":
            (tmp_path / re.match(r"# (\S+):", block.text)[1]).write_text(block.text)
            continue
        before, *steps = re.split(r"^\$ ", block.text.replace("\\\n", " "), flags=re.MULTILINE)
        assert (block.language, before) == ("console", ""), block.place
        for step in steps:
            command, shown = step.split("\n", 1)
            printed = shell(command + " 2>&1", tmp_path)
            # A slow batch also shows its progress.
            assert re.sub(r"(?m)^\[[# ]+].*\n", "", printed) == shown, command
    for made, shown in {"spectrum.png": "spectrum", "delay.png": "delay", "out/day1.png": "pairs"}.items():
        # The header holds the size. The pixels depend on the fonts.
        image = ROOT / f"docs/images/tutorial-{shown}.png"
        assert (tmp_path / made).read_bytes()[:24] == image.read_bytes()[:24]


def test_each_commands_help_has_an_example_that_runs(folder):
    commands = re.findall(
        r"^  (\w+) ", shell("tailfold --help", folder).split("Commands:")[1].split("Example:")[0], re.M
    )
    assert "run" in commands
    for command in commands:
        examples = shell(f"tailfold {command} --help", folder).split("Example:\n")[1]
        assert examples.startswith(f"  tailfold {command}")
        shell(runnable(examples), folder)
