"""Gives each tree its own build folders for cargo. In a shared one, the second side would run the first's binary."""

import json
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from gate.model import GateError
from gate.process import Program, output_of

_METADATA = ("cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
_METADATA_SECONDS = 120
# These variables win over every configuration file.
_VARIABLES = {"target_directory": "CARGO_TARGET_DIR", "build_directory": "CARGO_BUILD_BUILD_DIR"}
_FOLDER_IN_COMMAND = re.compile(
    r"""(?:--target-dir[= ]+|\bCARGO_(?:TARGET|BUILD_TARGET|BUILD_BUILD)_DIR *[:?]?= *|\.(?:target|build)-dir *= *)"""
    r"""["'\\]*([/~$][^\s"'\\;&|]+)"""
)


def build_folders(workspace: Path, env: Mapping[str, str]) -> dict[str, Path]:
    """Where cargo itself says that it builds, by the variable that sets each folder. Empty if it does not answer."""
    try:
        said = json.loads(output_of(Program(_METADATA, workspace, env), _METADATA_SECONDS))
    except (GateError, ValueError):
        return {}
    return {variable: Path(said[key]) for key, variable in _VARIABLES.items() if key in said}


def folders_named(text: str, env: Mapping[str, str]) -> list[str]:
    """The absolute build folders that a command, a script or a variable sets, as they are written."""
    settings = (f"{name}={value}" for name, value in env.items() if name.startswith("CARGO_"))
    found = _FOLDER_IN_COMMAND.findall("\n".join([text, *settings]))
    return [folder for folder in found if not folder.startswith(("$PWD", "${PWD", "$(", "$CARGO_", "${CARGO_"))]


def copy_dependencies(built: Path, target: Path, locks: Sequence[Path]) -> None:
    """Copy the compiled dependencies from one build folder into a new one.

    The project's own crates are left out: cargo judges them by the age of their files, and would take them as fresh.
    """
    if target.exists() or not built.is_dir():
        return
    try:
        texts = [lock.read_text("utf-8") for lock in locks if lock.exists()]
        packages = [package for text in texts for package in tomllib.loads(text)["package"]]
    except (OSError, ValueError, KeyError):
        return
    own = {package["name"] for package in packages if "source" not in package}
    fetched = {package["name"] for package in packages} - own
    for profile in {path.parent for pattern in ("*/build", "*/*/build") for path in built.glob(pattern)}:
        for path in _files_of(fetched, profile):
            copy = target / path.relative_to(built)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(path, copy, symlinks=True)
            else:
                shutil.copy2(path, copy)


def _files_of(packages: set[str], profile: Path) -> list[Path]:
    if not (profile / ".fingerprint").is_dir():
        # From cargo 1.100, everything of a package lies in one folder.
        return [path for path in profile.glob("build/*") if path.name in packages]
    # Before that, each file of a build unit carries the hash that ends the name of the unit's fingerprint.
    units = [path.name.rpartition("-") for path in (profile / ".fingerprint").iterdir()]
    hashes = {unit for package, _, unit in units if package in packages}
    paths = (path for part in (".fingerprint", "build", "deps") for path in profile.glob(f"{part}/*"))
    return [path for path in paths if path.name.rpartition("-")[2].partition(".")[0] in hashes]
