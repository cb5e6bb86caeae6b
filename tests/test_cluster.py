"""The command with --spark, on a real cluster whose workers may die."""

import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np
import pytest
from cluster import Cluster, until
from support import ROOT, call

LAUNCHER = ROOT / "tailfold"
SWEEP = ["run", ROOT / "examples/sweep.fold"]
# Starting Spark takes most of these tests' time, and much of that is the optimising compiler's.
QUICK_START = "-XX:TieredStopAtLevel=1"
QUICK_EXECUTORS = f"spark.executor.extraJavaOptions={QUICK_START}"
# No task starts until both executors are there.
BOTH_WORKERS = [
    "spark.cores.max=2",
    "spark.scheduler.minRegisteredResourcesRatio=1",
    "spark.scheduler.maxRegisteredResourcesWaitingTime=300s",
]
SMALL_TILES = "tailfold.tile.operations=50000000"


@pytest.fixture(scope="module")
def daemons(spark_home, tmp_path_factory):
    with closing(Cluster(spark_home, tmp_path_factory.mktemp)) as cluster:
        yield cluster


@pytest.fixture
def cluster(daemons) -> Cluster:
    daemons.prepare()
    return daemons


@contextmanager
def started(command, folder, properties=()):
    """Its messages go to a file, since nothing reads them while it runs."""
    options = {"TAILFOLD_JAVA_OPTS": " ".join([QUICK_START, *(f"-D{setting}" for setting in properties)])}
    with (
        open(folder / "messages", "w") as messages,
        subprocess.Popen(command, cwd=folder, env=os.environ | options, stderr=messages) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def messages_of(process, folder, status) -> str:
    process.wait(300)
    messages = (folder / "messages").read_text()
    assert process.returncode == status, messages
    assert not re.search(r"^\s+at |Exception|WARN", messages, re.MULTILINE), messages
    return messages


@pytest.fixture(params=["whole", "worker killed"])
def on_cluster(request, cluster, tmp_path):
    """Runs a command there, checks that both workers took part, and gives its messages."""

    def run(*arguments, status=0):
        command = [LAUNCHER, *arguments, "--spark", cluster.url]
        # Vector code needs the optimising compiler, so the whole cluster's executors keep it.
        executors = [] if request.param == "whole" else [QUICK_EXECUTORS]
        with started(command, tmp_path, [*BOTH_WORKERS, SMALL_TILES, *executors]) as driver:
            if request.param == "worker killed":
                killed = until(lambda: next((w for w in cluster.workers if w.kill_if_in_mid_run()), None), driver)
            messages = messages_of(driver, tmp_path, status)
        assert all(worker.tasks("Finished") for worker in cluster.workers)
        if request.param == "worker killed":
            [survivor] = set(cluster.workers) - {killed}
            lost = killed.tasks("Running") - killed.tasks("Finished")
            assert {(task, "1", stage) for task, _, stage in lost} <= survivor.tasks("Finished")
        return messages

    return run


def bits(file) -> dict:
    with np.load(file) as arrays:
        return {name: (array.dtype, array.shape, array.tobytes()) for name, array in arrays.items()}


def test_a_search_gives_the_same_rows(on_cluster, tmp_path):
    search = ["beal", "--bases", "2..1500", "--exponents", "3..9", "--all"]
    call(LAUNCHER, *search, "--out", "here.npz", cwd=tmp_path)
    on_cluster(*search, "--out", "there.npz")
    assert [3, 3, 6, 3, 3, 5] in np.load(tmp_path / "there.npz")["hits"].tolist()
    assert bits(tmp_path / "there.npz") == bits(tmp_path / "here.npz")


def test_an_exact_sweep_gives_the_same_bits(on_cluster, tmp_path):
    # Executors read B, which is over 16 MiB, from its file. C and D are broadcast.
    random = np.random.default_rng(1)
    size = 2_200_000
    np.save(tmp_path / "größe B.npy", random.standard_normal(size) * 10.0 ** random.integers(-6, 6, size))
    np.savez(tmp_path / "small.npz", C=random.random(size, np.float32), D=random.random(size, np.float32))
    formula = "A[s in 0..40] = sum(i: B[i] * C[i] / (1 + D[i] * s))"
    sweep = ["run", "-e", formula, "B=größe B.npy", "C=small.npz:C", "D=small.npz:D", "--math", "exact"]
    call(LAUNCHER, *sweep, "--out", "here.npz", cwd=tmp_path)
    on_cluster(*sweep, "--out", "there.npz")
    assert bits(tmp_path / "there.npz") == bits(tmp_path / "here.npz")


def test_a_batch_gives_the_same_bits_and_goes_past_a_corrupt_dataset(on_cluster, tmp_path):
    names = [f"größe {number}" for number in range(12)]
    (tmp_path / "data").mkdir()
    for number, name in enumerate(names):
        np.save(tmp_path / f"data/{name}.npy", np.random.default_rng(number).standard_normal(10_000))
    os.truncate(tmp_path / f"data/{names.pop(5)}.npy", 1000)
    formula = "y[s in 1..2000] = sum(i: x[i] / (s + x[i]^2))"
    batch = ["run", "-e", formula, "x=data/{name}.npy", "--math", "exact"]
    with started([LAUNCHER, *batch, "--out", "here/{name}.npz"], tmp_path) as alone:
        failure = messages_of(alone, tmp_path, 2).splitlines()[-1]
    assert "größe 5" in failure
    messages = on_cluster(*batch, "--out", "there/{name}.npz", status=2)
    # Executors get absolute paths.
    assert messages.splitlines()[-1] == failure.replace("data/", f"{tmp_path}/data/")
    assert {file.stem: bits(file) for file in tmp_path.glob("there/*.npz")} == {
        name: bits(tmp_path / f"here/{name}.npz") for name in names
    }


def test_each_task_runs_on_the_gpu_that_spark_gives_it(cluster, sweep, tmp_path):
    if not re.search(r"^opencl:0 .*(pthread|cpu)", call(LAUNCHER, "devices", cwd=tmp_path), re.MULTILINE):
        pytest.skip("the first OpenCL device is not PoCL")
    gpus = ["spark.executor.resource.gpu.amount=1", "spark.task.resource.gpu.amount=1"]
    command = [LAUNCHER, *SWEEP, *sweep.bindings, "--device", "opencl", "--spark", cluster.url, "--out", "sums.npz"]
    with started(command, tmp_path, [*BOTH_WORKERS, *gpus, SMALL_TILES, QUICK_EXECUTORS]) as driver:
        messages_of(driver, tmp_path, 0)
    sweep.check(np.load(tmp_path / "sums.npz"))
    for worker in cluster.workers:
        assert worker.tasks("Finished") and list(worker.folder.glob("pocl/**/*.so"))


@pytest.mark.usefixtures("spark_home")
def test_a_master_that_is_absent_or_silent_is_a_clear_error(tmp_path_factory):
    def check(server, folder):
        master = f"spark://127.0.0.1:{server.getsockname()[1]}"
        with started([LAUNCHER, "beal", "--bases=2..9", "--exponents=3..4", f"--spark={master}"], folder) as driver:
            driver.wait(60)
            [message] = messages_of(driver, folder, 2).splitlines()
        assert master in message

    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor(2) as pool:
        closed.bind(("127.0.0.1", 0))
        list(pool.map(check, [closed, silent], map(tmp_path_factory.mktemp, ["closed", "silent"])))


def test_the_archive_says_how_to_get_spark(archive, tmp_path):
    with started([archive / "bin/tailfold", "run", "-e", "y = 1", "--spark", "local"], tmp_path) as driver:
        message = messages_of(driver, tmp_path, 2)
    assert "SPARK_HOME" in message and "spark.apache.org" in message


def test_a_spark_home_with_no_spark_is_an_error_only_with_the_option(archive, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    for launcher in (LAUNCHER, archive / "bin/tailfold"):
        assert call(launcher, "run", "-e", "y = 1", cwd=tmp_path) == "y = 1\n"
        with started([launcher, "run", "-e", "y = 1", "--spark=local"], tmp_path) as driver:
            assert f"SPARK_HOME is {tmp_path}, which has no" in messages_of(driver, tmp_path, 2)


def test_the_archive_runs_the_sweep_on_the_spark_in_spark_home(archive, spark_home, sweep, tmp_path, monkeypatch):
    home = tmp_path / "my spark"
    home.mkdir()
    (home / "jars").symlink_to(spark_home / "jars")
    monkeypatch.setenv("SPARK_HOME", str(home))
    command = [archive / "bin/tailfold", *SWEEP, *sweep.bindings, "--spark", "local[2]", "--out", "sums.npz"]
    # Kryo is what needs most of scripts/spark.options.
    with started(command, tmp_path, [SMALL_TILES, "spark.serializer=org.apache.spark.serializer.KryoSerializer"]) as driver:
        assert messages_of(driver, tmp_path, 0) == ""
    sweep.check(np.load(tmp_path / "sums.npz"))
