"""The jars, in a new Maven project."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import JAVA, ROOT, VERSION, blocks, built, call

PAGE = ROOT / "docs/installing.md"
PATH_OPTIONS = dict(re.findall(r"^\| The (class|module) path \| `(.*)` \|$", PAGE.read_text(), re.MULTILINE))


@pytest.fixture(scope="module")
def project(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("maven") / "consumer"
    shutil.copytree(ROOT / "tests/consumer", folder)
    [dependency] = [block.text for block in blocks(PAGE) if block.language == "xml"]
    pom = folder / "pom.xml"
    pom.write_text(pom.read_text().replace("</dependencies>", dependency + "</dependencies>"))
    # The user's own repository is only read, for Maven's plugins.
    maven = [ROOT / "mvnw", "--batch-mode", "--quiet", f"-Dmaven.repo.local={folder.parent / 'repository'}"]
    maven.append(f"-Dmaven.repo.local.tail={Path.home() / '.m2/repository'}")
    call(*maven, "-Dquick", "install", "--projects=api", "--also-make", cwd=ROOT, quiet=False)
    call(*maven, "compile", "dependency:copy-dependencies", cwd=folder, quiet=False)
    return folder


def run_sweep(project, sweep, kind, options) -> str:
    """Gives what Java says on stderr."""
    path = os.pathsep.join(map(str, [project / "target/classes", *project.glob("target/dependency/*.jar")]))
    main = ["-cp", path, "consumer.Sweep"] if kind == "class" else ["-p", path, "-m", "consumer/consumer.Sweep"]
    vectors = [",".join(map(str, values)) for values in sweep.inputs.values()]
    done = subprocess.run(
        [JAVA / "java", "-Dtailfold.cpu.vectorize=always", *options, *main, ROOT / "examples/sweep.fold", *vectors],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    sweep.check(dict(zip(["A1", "A2", "A3"], map(json.loads, done.stdout.splitlines()), strict=True)))
    return done.stderr


def test_the_library_brings_in_nothing_but_annotations(project):
    names = {re.sub(r"-\d.*", "", jar.name) for jar in project.glob("target/dependency/*")}
    assert names == {"tailfold", "tailfold-compiler", "tailfold-cpu", "tailfold-gpu", "jspecify"}


@pytest.mark.parametrize("kind", ["class", "module"])
def test_a_new_project_runs_the_sweep_as_vector_code(project, sweep, kind):
    messages = run_sweep(project, sweep, kind, PATH_OPTIONS[kind].split())
    assert messages == "WARNING: Using incubator modules: jdk.incubator.vector\n"


def test_a_module_runs_scalar_code_without_the_vector_api(project, sweep):
    assert run_sweep(project, sweep, "module", []).count("runs scalar code") == 1


def test_the_files_module_reads_hdf5_on_the_module_path(archive, tmp_path):
    call(archive / "bin/tailfold", "run", "-e", "x[i in 1..3] = i^2", "--out", "x.h5", cwd=tmp_path)
    (tmp_path / "Read.java").write_text(
        'void main() { IO.println(Arrays.toString(new org.tailfold.files.Sources().array("x.h5:x").toDoubleArray())); }'
    )
    modules = ["-p", archive / "lib", "--add-modules=org.tailfold.files"]
    assert call(JAVA / "java", *modules, "Read.java", cwd=tmp_path, quiet=False) == "[1.0, 4.0, 9.0]\n"


@pytest.mark.parametrize(
    "module, exports",
    [("api", ["org.tailfold"]), ("files", ["org.tailfold.files"]), ("compiler", []), ("cpu", []), ("gpu", [])],
)
def test_a_jar_has_a_descriptor_sources_and_javadoc(module, exports):
    artifact = "tailfold" if module == "api" else f"tailfold-{module}"
    descriptor = call(JAVA / "jar", "--describe-module", "--file", built(module, ".jar", artifact), cwd=ROOT)
    assert descriptor.startswith(f"org.{artifact.replace('-', '.')}@{VERSION} ")
    assert re.findall(r"^exports (.*)", descriptor, re.MULTILINE) == exports
    assert "module-info.java" in zipfile.ZipFile(built(module, "-sources.jar", artifact)).namelist()
    assert "index.html" in zipfile.ZipFile(built(module, "-javadoc.jar", artifact)).namelist()


def test_the_spark_jar_has_a_module_name_sources_and_javadoc():
    def jar(ending):
        return zipfile.ZipFile(ROOT / f"spark/target/tailfold-spark{ending}.jar")

    assert b"Automatic-Module-Name: org.tailfold.spark" in jar("").read("META-INF/MANIFEST.MF")
    assert "org/tailfold/spark/SparkEngine.java" in jar("-sources").namelist()
    assert "org/tailfold/spark/SparkEngine.html" in jar("-javadoc").namelist()
