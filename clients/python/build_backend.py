"""Builds the wheel for pip (PEP 517): the package, the archive's jars, a linked Java runtime and a start-up cache."""

import base64
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CLIENT = Path(__file__).resolve().parent
# A checkout, or the unpacked archive.
ROOT = CLIENT.parent.parent
PROJECT = tomllib.loads((CLIENT / "pyproject.toml").read_text("utf-8"))["project"]
ON_WINDOWS = sys.platform == "win32"

MODULES = [
    "jdk.incubator.vector",
    "jdk.management",  # the size of memory
    "jdk.unsupported",  # jHDF's filters and Parquet's codecs
    "java.se",  # plots need java.desktop and java.sql, and Spark's driver most of the rest
    "jdk.net",  # Spark
    "jdk.security.auth",  # Spark
]
# Options of the user's that would end up in the cache, and make Java refuse it elsewhere.
JAVA_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "TAILFOLD_JAVA_OPTS")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    if not (ROOT / "scripts/launch.sh").is_file():
        sys.exit("tailfold: the package is built in place, in a checkout or the unpacked archive, by pip 21.3 or later")
    jdk = find_jdk()
    with tempfile.TemporaryDirectory(prefix="tailfold-") as temporary:
        archive = build_archive(jdk, Path(temporary, "archive")) if (ROOT / "pom.xml").is_file() else ROOT
        contents = Path(temporary, "wheel")
        shutil.copytree(CLIENT / "src", contents, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
        home = contents / "tailfold/home"
        for folder in ("lib", "licenses", "scripts"):
            shutil.copytree(archive / folder, home / folder)
        shutil.copy(archive / "THIRD-PARTY.md", home)
        link_runtime(jdk, home / "runtime")
        if not ON_WINDOWS:
            record_startup(home)
        return pack(contents, Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    sys.exit("tailfold: there is no source distribution; build the wheel, as `pip wheel --no-deps .` does")


def find_jdk() -> Path:
    if ON_WINDOWS:
        jdk = Path(os.environ.get("JAVA_HOME", ""))
        jlink = jdk / "bin/jlink.exe"
        if not jlink.is_file() or int(subprocess.check_output([jlink, "--version"]).split(b".")[0]) < 25:
            sys.exit("tailfold needs JDK 25 or later: set JAVA_HOME to its folder")
        return jdk
    script = 'source "$0"; find_java jlink; printf %s "$JAVA_HOME"'
    found = subprocess.run(["bash", "-c", script, ROOT / "scripts/find-java.sh"], stdout=subprocess.PIPE)
    if found.returncode != 0:
        sys.exit(found.returncode)
    return Path(os.fsdecode(found.stdout))


def build_archive(jdk: Path, folder: Path) -> Path:
    """Gives the unpacked archive."""
    maven = ROOT / ("mvnw.cmd" if ON_WINDOWS else "mvnw")
    options = ["--batch-mode", "--quiet", "-Dquick", "-Prelease", "-Dmaven.javadoc.skip", "-Dmaven.source.skip"]
    if subprocess.run([maven, *options, "package"], cwd=ROOT, env=environment(jdk)).returncode != 0:
        sys.exit("tailfold: Maven could not build the jars")
    version = PROJECT["version"].replace(".dev0", "-SNAPSHOT")
    shutil.unpack_archive(ROOT / f"archive/target/tailfold-{version}.zip", folder)
    return folder / f"tailfold-{version}"


def link_runtime(jdk: Path, runtime: Path) -> None:
    options = [
        f"--add-modules={','.join(MODULES)}",
        "--strip-java-debug-attributes",
        "--no-header-files",
        "--no-man-pages",
        # Java would choose by the machine's memory, and refuses a cache that was recorded with the other choice.
        "--add-options=-XX:-UseCompressedOops",
    ]
    if subprocess.run([jdk / "bin/jlink", *options, f"--output={runtime}"]).returncode != 0:
        # Such as conda's, which has no jmods.
        print(f"tailfold: jlink cannot link {jdk}, so the wheel takes all its modules", flush=True)
        shutil.rmtree(runtime, ignore_errors=True)
        unused = shutil.ignore_patterns("include", "jmods", "man", "src.zip", "ct.sym", "*.jsa")
        shutil.copytree(jdk, runtime, ignore=unused, ignore_dangling_symlinks=True)


def record_startup(home: Path) -> None:
    """Leaves the cache beside the jars, with the time that they must have again when Java reads it."""
    lib, now = home / "lib", int(time.time())
    for jar in lib.glob("*.jar"):
        os.utime(jar, (now, now))
    script = 'root=$0; source "$root/scripts/launch.sh"; record_startup "$root/lib" "$root/lib/startup.aot"'
    subprocess.run(["bash", "-c", script, home], env=environment(home / "runtime"))
    log = lib / "startup.aot.log"
    if not (lib / "startup.aot").is_file():
        sys.exit(f"{log.read_text('utf-8', 'replace')}\ntailfold: the linked runtime failed its trial run")
    log.unlink()
    (lib / "startup.time").write_text(str(now))


def environment(java_home: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in JAVA_VARIABLES}
    return kept | {"JAVA_HOME": str(java_home)}


def platform_tag() -> str:
    # A Python for macOS may be universal, and a JDK is not.
    name = f"macosx-11.0-{platform.machine()}" if sys.platform == "darwin" else sysconfig.get_platform()
    return name.replace("-", "_").replace(".", "_")


def metadata(tag: str) -> dict[str, list[str]]:
    """The lines of each file of .dist-info but RECORD."""
    core = [
        "Metadata-Version: 2.1",
        f"Name: {PROJECT['name']}",
        f"Version: {PROJECT['version']}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Requires-Dist: {need}" for need in PROJECT["dependencies"]),
    ]
    for extra, needs in PROJECT["optional-dependencies"].items():
        core += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {need}; extra == "{extra}"' for need in needs)]
    return {
        "METADATA": core,
        "WHEEL": ["Wheel-Version: 1.0", "Generator: tailfold", "Root-Is-Purelib: false", f"Tag: {tag}"],
        "entry_points.txt": ["[console_scripts]", *(f"{name} = {call}" for name, call in PROJECT["scripts"].items())],
    }


def pack(contents: Path, folder: Path) -> str:
    """Gives the wheel's name. A symbolic link goes in as its file."""
    release, tag = f"{PROJECT['name']}-{PROJECT['version']}", f"py3-none-{platform_tag()}"
    info = f"{release}.dist-info"
    record = []
    with zipfile.ZipFile(folder / f"{release}-{tag}.whl", "w") as wheel:

        def add(name: str, data: bytes, executable: bool = False) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if executable else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record.append(f"{name},sha256={digest},{len(data)}")

        for file in sorted(filter(Path.is_file, contents.rglob("*"))):
            add(file.relative_to(contents).as_posix(), file.read_bytes(), bool(file.stat().st_mode & 0o100))
        for name, lines in metadata(tag).items():
            add(f"{info}/{name}", "\n".join([*lines, ""]).encode())
        add(f"{info}/RECORD", "\n".join([*record, f"{info}/RECORD,,", ""]).encode())
    return f"{release}-{tag}.whl"
