"""The command outside the checkout: from the archive, and from a clone."""

import os
import re
import subprocess
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT, VERSION, built, call


def test_the_archive_runs_the_sweep_through_a_link(archive, sweep, tmp_path):
    link = tmp_path / "tailfold"
    link.symlink_to(archive / "bin/tailfold")
    sweep.check_command(link, archive / "examples")
    assert call(link, "--version", cwd=tmp_path) == f"tailfold {VERSION}\n"


def test_a_clone_runs_the_sweep_and_gets_spark_on_first_use(sweep, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    call("git", "clone", "--quiet", ROOT.as_uri(), "clone", cwd=tmp_path, quiet=False)
    clone = tmp_path / "clone"
    assert "A3" in call("examples/run-sweep", cwd=clone)
    sweep.check_command(clone / "tailfold", clone / "examples")
    assert not (clone / "spark/target").exists()

    def first_use(_):
        command = [clone / "tailfold", "run", "-e", "y = 1 + 2", "--spark", "local"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(first_use, range(2)))
    assert [(run.returncode, run.stdout) for run in runs] == [(0, "y = 3\n")] * 2
    [note] = "".join(run.stderr for run in runs).splitlines()
    assert "Maven fetches Spark" in note


def test_the_start_up_cache_is_used_until_a_jar_changes(archive, tmp_path):
    def loads_from_cache():
        logging = {"TAILFOLD_JAVA_OPTS": "-Xlog:class+load:stdout"}
        log = call(archive / "bin/tailfold", "--version", cwd=tmp_path, env=os.environ | logging)
        return "org.tailfold.cli.Main source: shared objects file" in log

    assert loads_from_cache()
    [cache] = Path(os.environ["XDG_CACHE_HOME"]).glob("tailfold/startup/*.aot")
    first = cache.stat().st_mtime_ns
    assert loads_from_cache()
    assert cache.stat().st_mtime_ns == first

    # As unpacking another release does: the same name and time, but a later change of status.
    jar = archive / f"lib/tailfold-{VERSION}.jar"
    os.utime(jar, ns=(jar.stat().st_atime_ns, jar.stat().st_mtime_ns))
    assert loads_from_cache()
    assert cache.stat().st_mtime_ns > first


def test_the_archive_runs_where_no_cache_can_be_written(archive, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert call(archive / "bin/tailfold", "run", "-e", "y = 1 + 2", cwd=tmp_path) == "y = 3\n"


def test_the_zip_holds_what_the_tar_does():
    with tarfile.open(built("archive", ".tar.gz")) as tar, zipfile.ZipFile(built("archive", ".zip")) as zipped:
        assert {file.name: tar.extractfile(file).read() for file in tar if file.isfile()} == {
            file.filename: zipped.read(file) for file in zipped.infolist() if not file.is_dir()
        }
        assert zipped.getinfo(f"tailfold-{VERSION}/bin/tailfold").external_attr >> 16 & 0o111 == 0o111
        assert zipped.read(f"tailfold-{VERSION}/bin/tailfold.cmd").startswith(b"@echo off\r\n")


def test_the_notices_name_every_library(archive):
    notices = (archive / "THIRD-PARTY.md").read_text()
    jars = {re.sub(r"-\d.*", "", jar.name) for jar in archive.glob("lib/**/*.jar")}
    assert set(re.findall(r"^\| `(.*?)`", notices, re.MULTILINE)) == {jar for jar in jars if "tailfold" not in jar}
    assert list(archive.glob("licenses/jfreechart-*-sources.jar"))


@pytest.mark.skipif(not Path("/usr/share/common-licenses").exists(), reason="this system has no licences' texts")
def test_the_archive_has_the_licences_that_the_notices_name(archive):
    names = set(re.findall(r"`(licenses/.*?)`", (archive / "THIRD-PARTY.md").read_text()))
    assert len(names) == 2 and all((archive / name).is_file() for name in names)


@pytest.mark.parametrize(
    "line, offered",
    [("tailfold xc", "xcov"), ("tailfold beal --ex", "--exponents"), ("tailfold run --math ex", "exact")],
)
def test_bash_completes(archive, tmp_path, line, offered):
    script = """source "$0"
        compopt() { :; }  # It works only at a prompt.
        COMP_LINE=$1; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_tailfold; echo ${COMPREPLY[*]}"""
    assert call("bash", "-c", script, archive / "completion/tailfold.bash", line, cwd=tmp_path) == offered + "\n"
