"""A standalone Spark cluster on loopback: a master, and two workers of one core."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from support import JAVA

ON_LOOPBACK = ["--host", "127.0.0.1", "--port", "0", "--webui-port", "0"]
GPU = {"id": {"componentName": "spark.worker", "resourceName": "gpu"}, "addresses": ["0"]}


def until(condition, process):
    """The first true value of the condition, which must come while the process lives."""
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return value


class Daemon:
    """It has a process group of its own, which a worker's executors share."""

    def __init__(self, spark_home: Path, folder: Path, *arguments):
        self.folder = folder
        environment = os.environ | {
            "SPARK_HOME": str(spark_home),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "JAVA_TOOL_OPTIONS": f"-Djava.io.tmpdir={folder}",
            "POCL_CACHE_DIR": str(folder / "pocl"),
            # As for a service that the system starts.
            "LC_ALL": "C",
        }
        java = [JAVA / "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", spark_home / "jars/*"]
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [*java, *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def await_line(self, pattern) -> re.Match:
        return until(lambda: re.search(pattern, (self.folder / "log").read_text()), self.process)

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()


class Worker(Daemon):
    def __init__(self, spark_home: Path, folder: Path, master: str):
        (folder / "resources.json").write_text(json.dumps([GPU]))
        resources = ["-Dspark.worker.resource.gpu.amount=1", f"-Dspark.worker.resourcesFile={folder}/resources.json"]
        main = ["org.apache.spark.deploy.worker.Worker", *ON_LOOPBACK, "-c", "1", "-m", "2g", "-d", folder / "work"]
        super().__init__(spark_home, folder, *resources, *main, master)
        self.earlier_logs = set()

    def logs(self) -> set[Path]:
        return set(self.folder.glob("work/app-*/*/stderr"))

    def forget_tasks(self):
        self.earlier_logs = self.logs()

    def tasks(self, event) -> set[tuple[str, str, str]]:
        """The number, attempt and stage of each task that an executor logged as Running or Finished."""
        text = "".join(log.read_text(errors="replace") for log in self.logs() - self.earlier_logs)
        return set(re.findall(rf"{event} task (\d+)\.(\d+) in stage (\d+)", text))

    def is_in_mid_run(self) -> bool:
        finished = self.tasks("Finished")
        return bool(finished and self.tasks("Running") - finished)

    def kill_if_in_mid_run(self) -> bool:
        if not self.is_in_mid_run():
            return False
        # Stopped first, so that the task cannot finish between the look at the log and the kill.
        self.signal(signal.SIGSTOP)
        if self.is_in_mid_run():
            self.kill()
            return True
        self.signal(signal.SIGCONT)
        return False


class Cluster:
    def __init__(self, spark_home: Path, new_folder):
        self.spark_home = spark_home
        self.new_folder = new_folder
        self.workers = []
        main = ["-Dspark.master.rest.enabled=false", "org.apache.spark.deploy.master.Master", *ON_LOOPBACK]
        self.master = Daemon(spark_home, new_folder("master"), *main)

    @property
    def url(self) -> str:
        return self.master.await_line(r"Starting Spark master at (\S+)\n")[1]

    def prepare(self):
        """Replaces the workers that were killed."""
        self.workers = [worker for worker in self.workers if worker.process.poll() is None]
        while len(self.workers) < 2:
            self.workers.append(Worker(self.spark_home, self.new_folder("worker"), self.url))
        for worker in self.workers:
            worker.await_line("Successfully registered")
            worker.forget_tasks()

    def close(self):
        for daemon in [*self.workers, self.master]:
            if daemon.process.poll() is None:
                daemon.kill()
