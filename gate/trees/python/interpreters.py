"""The Python environments that a command may use."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gate.model import GateError
from gate.process import Program, output_of

_PROBE = """
import json, os, site, sys, sysconfig
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
    "executable": sys.executable,
    "base_executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "prefix": sys.prefix,
    "is_venv": sys.prefix != sys.base_prefix,
    "version": "%d.%d.%d" % sys.version_info[:3],
    "library": os.path.basename(os.path.dirname(os.__file__)),
    "sites": [path for path in user + site.getsitepackages() if os.path.isdir(path)],
    "path": [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)],
    "all_paths": [path for path in sys.path if path],
    "scripts": [sysconfig.get_path("scripts")] + [os.path.join(site.getuserbase(), "bin") for _ in user],
}))
"""
_TIMEOUT_SECONDS = 60
# These tools name an environment after the project's path, so in another tree they would make a new, empty one.
_ENVIRONMENT_QUERIES = {"poetry": ("env", "info", "--path"), "pipenv": ("--venv",)}


@dataclass(frozen=True)
class Interpreter:
    """What a Python says about itself."""

    found_as: Path
    executable: str
    base_executable: str
    prefix: str
    is_venv: bool
    version: str
    library: str
    """The name of the folder in lib/, such as python3.13."""
    sites: list[str]
    """The folders whose .pth files it reads."""
    path: list[str]
    """The folders of installed packages that it searches, those of a chained environment too."""
    all_paths: list[str]
    scripts: list[str]


def interpreters(named: Iterable[Path], venvs: Iterable[Path], env: Mapping[str, str]) -> list[Interpreter]:
    """The Pythons on the PATH, in the virtualenvs, and behind the files that a command names."""
    on_path = [shutil.which(name, path=env.get("PATH")) for name in ("python", "python3")]
    active = [Path(env[name]) for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT") if name in env]
    candidates = [
        *(Path(path) for path in on_path if path),
        *(venv / "bin/python" for venv in (*active, *venvs)),
        *filter(None, map(_python_behind, named)),
    ]
    distinct = {(path.parent.resolve(), path.resolve()): path for path in candidates if path.is_file()}
    probed = filter(None, (_probe(path, env) for path in distinct.values()))
    return list({(Path(each.prefix).resolve(), each.library): each for each in probed}.values())


def environment_manager(commands: str) -> str | None:
    """Poetry or Pipenv as the commands write it, if they use one."""
    found = re.search(rf"""([^\s;&|('"]*\b(?:{"|".join(_ENVIRONMENT_QUERIES)})) (?:run|install|sync)\b""", commands)
    return found[1] if found else None


def managed_environment(manager: str, folder: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variable that makes that tool use the checkout's environment in every tree, if it has made one."""
    query = next(words for tool, words in _ENVIRONMENT_QUERIES.items() if manager.endswith(tool))
    with suppress(GateError):
        prefix = output_of(Program([manager, *query], folder, env), _TIMEOUT_SECONDS).strip()
        if Path(prefix, "pyvenv.cfg").exists():
            return {"VIRTUAL_ENV": prefix}
    return {}


def shebang(file: Path) -> Path | None:
    """The program that a script's first line names."""
    try:
        with file.open("rb") as opened:
            line = opened.readline(1000).decode(errors="replace")
    except OSError:
        return None
    words = line[2:].split()
    return Path(words[0]) if line.startswith("#!") and words else None


def is_python(file: Path) -> bool:
    """Whether it has the name of an interpreter."""
    return file.name.removesuffix(".exe").rstrip("0123456789.t") in ("python", "pypy")


def _python_behind(file: Path) -> Path | None:
    if is_python(file):
        return file
    if (file.parent.parent / "pyvenv.cfg").exists():
        return Path(os.path.normpath(file.with_name("python")))
    program = shebang(file)
    return program if program and is_python(program) else None


def _probe(python: Path, env: Mapping[str, str]) -> Interpreter | None:
    plain = {name: value for name, value in env.items() if name != "PYTHONPATH"}
    # Its first entry is the current folder, whose files could stand in for the probe's imports.
    program = f"import sys\nif not sys.path[0]: del sys.path[0]{_PROBE}"
    try:
        printed = output_of(Program([str(python), "-c", program], Path.cwd(), plain), _TIMEOUT_SECONDS)
        return Interpreter(python, **json.loads(printed.splitlines()[-1]))
    except (GateError, OSError, ValueError, IndexError, TypeError):
        return None
