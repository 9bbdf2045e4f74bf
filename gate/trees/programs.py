"""The files that a command names, directly or in its scripts."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import Template

from gate.process import Command
from gate.trees.errors import WrongCodeError
from gate.trees.paths import PathMap

_SEPARATORS = re.compile(r"""[\s;&|()<>='"`]+""")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".mk")
_LARGEST_SCRIPT = 2**20
_MOST_SCRIPTS = 50
_COMMENT = re.compile(r"^\s*#(?!!).*", re.MULTILINE)
# What a tool reads without being told to.
_IMPLIED = {
    "make": "Makefile",
    "just": "justfile",
    "npm": "package.json",
    "pnpm": "package.json",
    "yarn": "package.json",
}


def named_paths(commands: Iterable[Command | None], folder: Path, env: Mapping[str, str]) -> list[Path]:
    """The files and folders that the commands' words stand for, from `folder` or on the PATH."""
    variables = {**env, "PWD": str(folder)}
    words: list[str] = []
    for command in filter(None, commands):
        for part in [command] if isinstance(command, str) else command:
            words += [part, *_SEPARATORS.split(Template(part).safe_substitute(variables))]
    words += [_IMPLIED[word] for word in words if word in _IMPLIED]
    found = []
    for word in dict.fromkeys(word for word in words if word and "\0" not in word):
        found.append(os.path.join(folder, os.path.expanduser(word)))  # noqa: PTH111, PTH118  (pathlib raises on odd words)
        if not os.path.dirname(word) and (program := shutil.which(word, path=env.get("PATH"))):  # noqa: PTH120
            found.append(program)
    return [Path(path) for path in dict.fromkeys(found) if os.path.exists(path)]  # noqa: PTH110


def named_files(commands: Iterable[Command | None], folder: Path, env: Mapping[str, str]) -> list[Path]:
    """The same without the folders."""
    return [path for path in named_paths(commands, folder, env) if path.is_file()]


def text_of(commands: Iterable[Command | None], folder: Path, env: Mapping[str, str]) -> str:
    """The commands, with the project's shell scripts and makefiles that they run, directly or through another."""
    texts = [each if isinstance(each, str) else shlex.join(each) for each in commands if each]
    top = next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)
    seen: set[Path] = set()
    for text in texts:  # The list grows as scripts are found.
        for file in map(Path.resolve, named_files([text], folder, env)):
            if file not in seen and file.is_relative_to(top) and len(seen) < _MOST_SCRIPTS and _holds_commands(file):
                seen.add(file)
                texts.append(_COMMENT.sub("", file.read_text("utf-8", errors="replace")))
    return "\n".join(texts)


def with_scripts(commands: Sequence[Command | None], folder: Path, env: Mapping[str, str]) -> list[Path]:
    """The files that the commands name, and those that their scripts name."""
    return named_files([*commands, text_of(commands, folder, env)], folder, env)


def keep_to_tree(files: Iterable[Path], root: Path, checkout: Path, paths: PathMap) -> None:
    """Make the tree's own scripts use its paths, and refuse any other file that leads into the checkout."""
    for file in files:
        real = file.resolve()
        if real.is_relative_to(root):
            if _is_script(real) or real.name in _IMPLIED.values():
                paths.rewrite(real)
        elif real.is_relative_to(checkout) and paths.text(str(real)) != str(real):
            raise WrongCodeError(
                f"{file} is the checkout's {real.relative_to(checkout)}, so the base would run the head's code; "
                "name it by a relative path"
            )
        elif _is_script(real) and _runs_checkout(real, root, checkout):
            raise WrongCodeError(
                f"{file} holds the path {checkout}, so the base would run the head's code; "
                "use a relative path or $PWD there"
            )


def _holds_commands(file: Path) -> bool:
    if file.name in ("Makefile", "justfile"):
        return True
    if not _is_script(file):
        return False
    return file.suffix in (".sh", ".bash", ".mk") or bool(re.match(rb"#!.*sh\b", file.read_bytes()))


def _is_script(file: Path) -> bool:
    if not os.access(file, os.R_OK) or file.stat().st_size > _LARGEST_SCRIPT:
        return False
    return file.suffix in _SCRIPT_SUFFIXES or file.read_bytes().startswith(b"#!")


def _runs_checkout(script: Path, root: Path, checkout: Path) -> bool:
    """Whether it names the checkout itself, a committed file or a program in it; a log file there does no harm."""
    marked = PathMap({str(checkout): "\0"}).text(script.read_text("utf-8", errors="replace"))
    names = re.findall(r"\0/?([\w./-]*)", marked)
    return any((root / name).exists() or os.access(checkout / name, os.X_OK) for name in names)
