"""`go test -bench` takes turns by starting the test binary that it built for one benchmark at a time."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from gate.harnesses.command_line import literal, program
from gate.harnesses.protocol import Addition
from gate.model import Case
from gate.profile.profilers.protocol import Launch, Launcher, NoTurnsError, Program, Site, Turn


def _is_go_test(words: Sequence[str]) -> bool:
    return [program(words[0]), *words[1:2]] == ["go", "test"]


def _pattern(case: Case) -> str:
    """Go matches each level of a name with an unanchored regex of its own."""
    levels = (case.handle or case.name).rpartition(" ")[2].split("/")
    pattern = "/".join(f"^{literal(level)}$" for level in levels)
    # With `-cpu 1,2`, a number at the end of a sub-benchmark's name may be its own or the CPUs'.
    return re.sub(r"(-\d+)\$$", r"(\1)?$", pattern)


def prepare(site: Site) -> Launcher:
    """What starts one case of this side."""
    intercept = Addition("GOFLAGS", f"-exec={site.stand_in('go-exec')}", " ")
    # Where a function lies in memory is worth a few percent. Drawn anew for each round, that is noise and no bias.
    shuffle = Addition("GOFLAGS", f"-ldflags=-randlayout={random.randrange(1, 2**31)}", " ")
    saved = _saved_flags(site.command)
    # Linkers before Go 1.23 refuse the flag.
    binaries = site.capture([*saved, intercept, shuffle], keep_executable=True)
    binaries = binaries or site.capture([*saved, intercept], keep_executable=True)
    by_package = {_import_path(binary.folder): binary for binary in binaries}

    def launch(case: Case, turn: Turn) -> Launch:
        package = (case.handle or "").rpartition(" ")[0]
        binary = binaries[0] if len(binaries) == 1 else by_package.get(package)
        if binary is None:
            raise NoTurnsError("go test built no binary for it")
        narrowed = _narrowed(binary, case, turn.calls)
        if any(word.startswith("-test.cpu=") for word in binary.words):
            return Launch(narrowed)
        return Launch(narrowed, on_one_core=narrowed._replace(environment={**binary.environment, "GOMAXPROCS": "1"}))

    return launch


def _saved_flags(command: Program) -> list[Addition]:
    """What `go env -w GOFLAGS=...` has saved, which Go ignores once the variable is set."""
    if command.environment.get("GOFLAGS") or any(word.startswith("GOFLAGS=") for word in command.words):
        return []
    flags = (command._replace(words=["go", "env", "GOFLAGS"]).answer() or "").strip()
    return [Addition("GOFLAGS", flags, " ")] if flags else []


def _narrowed(binary: Program, case: Case, calls: int) -> Program:
    ours = ["-test.run=^$", f"-test.bench={_pattern(case)}", f"-test.benchtime={calls}x", "-test.count=1"]
    theirs = [
        word for word in binary.words[1:] if not re.match(r"-test\.(run|bench|benchtime|count|v|\w*profile)=", word)
    ]
    return binary.given(*ours, *theirs)


def module_of(folder: Path) -> tuple[str, Path]:
    """The path and the root of the module that a folder is in; no path outside a module."""
    for root in (folder, *folder.parents):
        if (root / "go.mod").is_file():
            module = re.search(r'^module\s+"?([^\s"]+)', (root / "go.mod").read_text(errors="replace"), re.MULTILINE)
            return module[1] if module else "", root
    return "", folder


def _import_path(folder: Path) -> str:
    module, root = module_of(folder)
    return "/".join([module, *folder.relative_to(root).parts])


def _only_builds(site: Site) -> bool:
    """The user's own `-exec` would outweigh the stand-in, and run the tests."""
    words = site.command.words
    return site.is_simple and _is_go_test(words) and not any(re.match("--?exec", word) for word in words)
