"""Which changes to the dependencies a comparison cannot see, because both sides use one installation."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from gate.trees.job import Job

_PYTHON_FILES = (
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "*requirements*.txt",
    "requirements/*.txt",
    "constraints*.txt",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "pylock*.toml",
    "environment.y*ml",
)
_NODE_FILES = ("package.json", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock*")
# These keep an environment for each project folder, and bring it up to date when they run.
_PYTHON_MANAGERS = re.compile(r"\b(?:(?:uv|hatch|pixi) run|tox|nox|asv)\b")
_NO_SYNC = re.compile(r"--no-sync\b|\bUV_NO_SYNC=|--python[= ]same\b|(?:-E ?|--environment[= ])existing\b")
_PYTHON_INSTALL = re.compile(
    r"\b(?:pip[\d.]*|uv|poetry|pdm|pipenv)\b.*\s(?:install|sync)\b(?!.*--(?:no-deps|user|system))"
)
_NODE_INSTALL = re.compile(r"\b(?:npm|pnpm|bun)\b.*\b(?:ci|i|install)\b|\byarn\b")
_REQUIREMENTS = re.compile(r"(?:install_requires|extras_require)\s*=\s*(?:\[[^\]]*\]|.*(?:\n[ \t]+.*)*)")
_SECTIONS = re.compile(r"depend|overrides|resolutions", re.IGNORECASE)


def differing(job: Job, head: Path, base: Path, folder: Path, *, python: bool) -> tuple[str, ...]:
    """The files, in `folder` or above it, that ask for other packages in the two roots, and that nothing installs."""
    command = job.command if isinstance(job.command, str) else " ".join(job.command)
    commands = f"{job.setup or ''}\n{command}"
    folders = [folder, *folder.parents]
    patterns: list[str] = []
    env = os.environ if job.env is None else job.env
    is_managed = _PYTHON_MANAGERS.search(commands) and not (_NO_SYNC.search(commands) or env.get("UV_NO_SYNC"))
    if python and not is_managed and not _PYTHON_INSTALL.search(commands):
        patterns += _PYTHON_FILES
    if any(_is_borrowed(head / up / "node_modules", base / up / "node_modules") for up in folders):
        patterns += () if _NODE_INSTALL.search(commands) else _NODE_FILES
    names = {
        path.relative_to(root)
        for root in (head, base)
        for up in folders
        for pattern in patterns
        for path in (root / up).glob(pattern)
    }
    return tuple(sorted(name.as_posix() for name in names if _asked(head / name) != _asked(base / name)))


def _is_borrowed(head: Path, base: Path) -> bool:
    """Whether the base's packages are still those that were copied from the checkout."""
    manifests = [path.relative_to(head) for path in head.glob("[!.]*/package.json") if not path.parent.is_symlink()]
    stamps = [{_modified(root / name) for name in manifests} for root in (head, base)]
    return head.is_dir() and base.is_dir() and stamps[0] == stamps[1]


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _asked(file: Path) -> object:
    """What a file says about dependencies. A new version number or a linter's setting is no change to them."""
    text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    try:
        if file.name == "pyproject.toml":
            return dict(_sections(tomllib.loads(text)))
        if file.name == "package.json":
            return dict(_sections(json.loads(text or "{}")))
    except (ValueError, RecursionError):
        return text
    if file.name in ("setup.py", "setup.cfg"):
        return _REQUIREMENTS.findall(text)
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


def _sections(table: object, path: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if _SECTIONS.search(key):
            if value:
                yield f"{path}.{key}", value
        else:
            yield from _sections(value, f"{path}.{key}")
