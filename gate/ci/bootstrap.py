"""Builds the action's environment. setup.sh runs this file with the runner's Python, so it needs no other package."""

import hashlib
import os
import subprocess
import sys
import sysconfig
import venv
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


def install(requirements: Path, site: Path) -> None:
    """Install the pinned wheels. Compiling their thousands of modules would take longer than all the rest."""
    pinned = ["--no-deps", "--require-hashes", "--only-binary=:all:", "--requirement", str(requirements)]
    quiet = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore"]
    subprocess.run(
        [sys.executable, "-I", *(pip() or ()), "install", "--no-compile", "--target", str(site), *pinned, *quiet],
        # The job's settings for pip's index apply, but not those about the project's own packages.
        env={**os.environ, "PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"},
        stdout=sys.stderr,
        check=True,
    )


def build(parent: Path) -> Path:
    """The Python of a finished environment under `parent`. A later step of the same job finds it ready."""
    requirements = ROOT / "requirements.txt"
    version = hashlib.sha256(os.fsencode(ROOT) + requirements.read_bytes()).hexdigest()[:12]
    home = parent.resolve() / f"speed-gate-{version}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if (home / "ready").exists():
        return python
    venv.create(home, clear=True, symlinks=os.name != "nt")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    install(requirements, site)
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
