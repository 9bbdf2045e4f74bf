"""Which of a change's files are the harness's own, and not the code that it times. Names and text give a guess."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from gate.affected.change import Change, is_compiled, is_document
from gate.harnesses import known, shell, timer
from gate.harnesses.command_line import program
from gate.judge.edits import edited_benchmarks
from gate.model import Run
from gate.process import Command
from gate.trees import Job, programs
from gate.trees.ignored import is_code

_BENCHMARK_FOLDER = re.compile(r"(?:^|/)_*bench(?:es|marks?)?_*/")
_DOCUMENTATION = re.compile(r"^docs?/|\.(?:png|svg|html)$")
# These say how the code is built, so each side keeps its own.
_BUILD_FILE = re.compile(
    r"requirements.*|.*[.-]lock(?:\.\w+)?|.*\.toml|go\.(?:mod|sum)|package\.json|thresholds\.ya?ml"
)
_SETTINGS = re.compile(r"conftest\.py|pytest\.ini|asv\.conf\.jsonc?|vitest\.(?:config|workspace)\.\w+|\.gitmodules")
_CI_FILE = re.compile(r"\.ya?ml$|Jenkinsfile")
_STARTS_THE_GATE = re.compile(r"speed-gate|-m gate\b")
_DEFINES_A_BENCHMARK = re.compile(
    r"^func Benchmark|def test\w*\([^)]*\bbenchmark\b|mark\.benchmark\b|\bpyperf\.Runner\b|\bBENCHMARK\w*\("
    r"|@Benchmark\b|\[Benchmark\b|#\[(?:divan::)?bench\b|\bcriterion_group!|^\s*(?:Deno\.)?bench\(",
    re.MULTILINE,
)
_INTERPRETED = re.compile(r"(?:python[\d.]*|PYTHON[)}]?|node|tsx|ruby)(?: +-(?!m )\S+)* +(-m +)?([\w./-]+)")
_WORD = re.compile(r"[\w.+@-]+")


def always_counted(change: Change, job: Job) -> list[str]:
    """The files that can affect every case, whatever `paths` says."""
    commands = [job.setup, None if times_commands(job.command) else job.command]
    named = _named(change, commands, job)
    own = {name for name in named if not is_compiled(name)}
    here = {path: name for path, name in change.in_project().items() if not _DOCUMENTATION.search(path)}
    own.update(here[path] for path in edited_benchmarks(list(here), (), None, str))
    for path, name in here.items():
        if _is_benchmark_data(path) or (is_code(name) and _DEFINES_A_BENCHMARK.search(change.text(name))):
            own.add(name)
    for name in change.files:
        # A workflow holds the command, `setup` and the toolchain.
        is_workflow = _CI_FILE.search(name) and name.startswith((".", "Jenkinsfile"))
        if _SETTINGS.fullmatch(PurePosixPath(name).name) or (
            is_workflow and _STARTS_THE_GATE.search(change.text(name))
        ):
            own.add(name)
    return sorted(own)


def named_by_commands(change: Change, job: Job) -> list[str]:
    """The files that the commands name, or that lie in a folder which the harness is given."""
    words = (word for word in shell.words_of(job.command) if word.strip("./") and not word.startswith("-"))
    folders = tuple(f"{os.path.normpath(change.folder / word)}/" for word in words)
    inside = (name for name in change.files if name.startswith(folders) and not is_document(name))
    return sorted({*_named(change, [job.command, job.setup], job), *inside})


def benchmarks(change: Change, job: Job, runs: Sequence[Run]) -> list[str]:
    """The files that say what work the cases of these runs do."""
    here = {path: name for path, name in change.in_project().items() if not change.is_folder(name)}
    # A command that compiles, or that times other commands, also names the code under test.
    words = [] if times_commands(job.command) else shell.words_of(job.command)
    scripts = " ".join(os.path.relpath(word) if Path(word).is_absolute() else word for word in words)
    scripts = " ".join(word for word in scripts.split() if not is_compiled(word))
    found = set(edited_benchmarks(list(here), runs, scripts, lambda path: change.text(here[path])))
    is_pytest = any((run.harness or "").startswith("pytest") for run in runs)
    found.update(path for path in here if _is_benchmark_data(path) or (is_pytest and Path(path).name == "conftest.py"))
    # pytest names a file from its own root, which may lie above the current folder.
    endings = [f"/{case.name.partition('::')[0]}" for run in runs for case in run.cases if "::" in case.name]
    found.update(path for path, name in here.items() if f"/{name}".endswith((*endings, *_started_scripts(words, runs))))
    if times_commands(job.command):
        found -= {word.removeprefix("./") for run in runs for case in run.cases for word in case.name.split()}
    kept = (path for path in found if not _BUILD_FILE.fullmatch(Path(path).name) and not _DOCUMENTATION.search(path))
    return sorted(here[path] for path in kept)


def _started_scripts(words: Sequence[str], runs: Sequence[Run]) -> Iterator[str]:
    """The endings of the files that the command, its Makefile or its shell script gives to an interpreter."""
    wrappers = known.scripts([word for word in words if not word.endswith((".py", "js", ".ts"))], Path.cwd())
    timed = {word for run in runs for case in run.cases for word in case.name.split()}
    for is_module, name in _INTERPRETED.findall(f"{' '.join(words)}\n{wrappers}"):
        if name not in timed:
            module = name.replace(".", "/")
            yield from (f"/{module}.py", f"/{module}/__main__.py") if is_module else [f"/{name.removeprefix('./')}"]


def times_commands(command: Command) -> bool:
    """Whether each case is a command line of the user's."""
    return "hyperfine" in map(program, shell.words_of(command)) or known.guess(command, Path.cwd()) is timer.HARNESS


def _is_benchmark_data(path: str) -> bool:
    return bool(_BENCHMARK_FOLDER.search(path)) and not is_document(path)


def _named(change: Change, commands: Sequence[Command | None], job: Job) -> list[str]:
    """By the last part of each path, which also finds a deleted file, a module, and a script behind a `cd`."""
    env = os.environ if job.env is None else job.env
    lines = " ".join(each if isinstance(each, str) else shlex.join(each) for each in commands if each)
    words = {*_WORD.findall(lines), *(file.resolve().name for file in programs.named_files(commands, Path.cwd(), env))}
    in_scripts = set(_WORD.findall(programs.text_of(commands, Path.cwd(), env)))
    modules = re.findall(r"(?<!\S)-m +([\w.]+)", lines)
    endings = tuple(f"/{name.replace('.', '/')}{end}" for name in modules for end in (".py", "/__main__.py"))
    return [
        name
        for name in change.files
        if (last := PurePosixPath(name).name) in words
        or (last in in_scripts and not is_document(name))
        or f"/{name}".endswith(endings)
    ]
