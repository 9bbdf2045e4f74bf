"""Builds the action's environment. setup.sh runs this file with the runner's Python, so it needs no other package.

pip only downloads, which keeps its hash checks and the runner's mirror, proxy and certificate settings. The wheels
are unpacked here: most of the time of `pip install` goes into compiling thousands of modules that we never import.
"""

import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The versions for which requirements.txt has wheels.
OLDEST, NEWEST = (3, 11), (3, 14)


def pip() -> list[str] | None:
    """The arguments that start pip. An environment made by uv has none, but its Python bundles one."""
    if find_spec("pip"):
        return ["-m", "pip"]
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl")
    return next(([str(wheel / "pip")] for wheel in bundled), None)


def suitable() -> bool:
    """Whether this Python can run the action."""
    usual = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    return usual and OLDEST <= sys.version_info[:2] <= NEWEST and pip() is not None


def install(pins: list[str], site: Path) -> None:
    """Download the wheels of `pins` and unpack them into `site`, without their test suites."""
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "pins.txt")
        listing.write_text("\n".join(pins), encoding="utf-8")
        options = ["--quiet", "--no-deps", "--require-hashes", "--only-binary=:all:", "--disable-pip-version-check"]
        subprocess.run(
            [sys.executable, "-I", *(pip() or ()), "download", *options, "-r", str(listing), "-d", scratch],
            # The project's constraints are about its own packages, and would only clash with our pins.
            env={**os.environ, "PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_VIRTUALENV": "0"},
            stdout=sys.stderr,
            check=True,
        )
        for wheel in Path(scratch).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                wanted = [name for name in archive.namelist() if "/tests/" not in name]
                # Made first, since zipfile fails when another thread makes the same folder at the same time.
                for folder in {(site / name).parent for name in wanted}:
                    folder.mkdir(parents=True, exist_ok=True)
                archive.extractall(site, wanted)


def build(parent: Path) -> Path:
    """The Python of a finished environment under `parent`. A later step of the same job finds it ready."""
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    home = parent.resolve() / f"speed-gate-{hashlib.sha256(f'{ROOT}{requirements}'.encode()).hexdigest()[:12]}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if (home / "ready").exists():
        return python
    venv.create(home, clear=True, symlinks=os.name != "nt")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    pins = re.findall(r"^\w.*", requirements.replace("\\\n", ""), re.MULTILINE)
    jobs = min(os.cpu_count() or 1, 4)
    with ThreadPoolExecutor(jobs) as pool:
        for job in [pool.submit(install, pins[start::jobs], site) for start in range(jobs)]:
            job.result()
    # As code and in ASCII, because Python versions disagree on the encoding of a .pth file.
    (site / "speed-gate.pth").write_text(f"import sys; sys.path.append({str(ROOT)!a})\n", encoding="ascii")
    (home / "ready").touch()
    return python


def main(argument: str) -> int:
    """`--probe` asks whether this Python will do; anything else is the folder to build under."""
    if argument == "--probe":
        return 0 if suitable() else 1
    try:
        sys.stdout.write(build(Path(argument)).as_posix())
    except (subprocess.CalledProcessError, OSError) as error:
        cause = error if isinstance(error, OSError) else "pip's message is above. The runner must reach a package index"
        print(f"::error title=speed-gate::The action's packages could not be installed: {cause}.", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
