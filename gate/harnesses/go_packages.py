"""A `go test` command taken apart, and what Go says about its packages."""

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from gate.harnesses import shell
from gate.harnesses.command_line import program
from gate.model import GateError
from gate.process import Command, Program, ProgramError, output_of

# For each flag that leaves the choice of packages free: whether it takes a value. Any other flag is not understood.
_BUILD_FLAGS = dict.fromkeys(("tags", "mod", "gcflags", "asmflags", "ldflags", "p"), True) | dict.fromkeys(
    ("race", "trimpath", "buildvcs"), False
)
_TEST_FLAGS = dict.fromkeys(
    ("bench", "benchtime", "count", "cpu", "parallel", "run", "shuffle", "skip", "timeout", "vet"), True
) | dict.fromkeys(("benchmem", "failfast", "fullpath", "json", "short", "v"), False)
_ONLY_SAVES_OUTPUT = re.compile(r"(?:\s*(?:2>&1|[12]?>>?\s*[^\s|]+|\|\s*tee(?:\s+[^\s|]+)+))*")
_SOURCES, _TEST_SOURCES = ("GoFiles", "CgoFiles"), ("TestGoFiles", "XTestGoFiles")
_EMBEDDED = ("EmbedFiles", "TestEmbedFiles", "XTestEmbedFiles")
_FIELDS = ("ImportPath", "Dir", "Standard", "Match", "ForTest", "Deps", "SFiles", *_SOURCES, *_TEST_SOURCES, *_EMBEDDED)
_BENCHMARK = re.compile(r"^func\s+(Benchmark(?![a-z])\w*)\s*\(", re.MULTILINE)


class Package(NamedTuple):
    """One package that the command tests, with all that its test program is built from, except Go's own library."""

    path: str
    folder: Path
    benchmarks: Sequence[str]
    """The functions that `-bench` chooses."""
    sources: Sequence[Path]
    embedded: frozenset[Path]
    has_assembly: bool

    def is_built_from(self, file: Path) -> bool:
        """Whether a file goes into its test program, or did so before it was deleted."""
        if file in self.embedded or (self.has_assembly and file.suffix in (".h", ".s")):
            return True
        folders = {source.parent for source in self.sources}
        if file.name.endswith("_test.go"):
            return file.parent == self.folder
        if file.suffix in (".go", ".s", ".syso") and file.parent in folders:
            return True
        return bool(self.embedded) and not file.exists() and not folders.isdisjoint(file.parents)


class GoTest(NamedTuple):
    """A plain `go test -bench`, whose list of packages can be replaced."""

    go: str
    build_flags: Sequence[str]
    test_flags: Sequence[str]
    patterns: Sequence[str]
    redirection: str

    @classmethod
    def of(cls, command: Command) -> Self | None:
        """None for any other command."""
        simple = shell.simple(command)
        if not simple or [program(simple.words[0]), *simple.words[1:2]] != ["go", "test"]:
            return None
        build_flags: list[str] = []
        test_flags: list[str] = []
        patterns, words = [], iter(simple.words[2:])
        for word in words:
            name, equals, value = word.lstrip("-").removeprefix("test.").partition("=")
            if not word.startswith("-"):
                patterns.append(word)
            elif name in _BUILD_FLAGS | _TEST_FLAGS:
                if (_BUILD_FLAGS | _TEST_FLAGS)[name] and not equals:
                    equals, value = "=", next(words, "")
                (build_flags if name in _BUILD_FLAGS else test_flags).append(f"-{name}{equals}{value}")
            else:
                return None
        if not _ONLY_SAVES_OUTPUT.fullmatch(simple.redirection) or any(each.endswith(".go") for each in patterns):
            return None
        return cls(simple.words[0], build_flags, test_flags, patterns or ["."], simple.redirection)

    def words(self, packages: Sequence[str]) -> list[str]:
        """The same command for these packages, without its redirection."""
        return [self.go, "test", *self.build_flags, *self.test_flags, *packages]

    def command(self, packages: Sequence[str]) -> Command:
        """The same command for these packages."""
        return shell.Simple(self.words(packages), self.redirection).command()

    def packages(self, start: Program, seconds: float) -> list[Package]:
        """Those that `start`, a `listing` in some tree, finds. Raises GateError if Go cannot load them all."""
        printed = output_of(start, seconds)
        listed = {each["ImportPath"]: each for each in json.loads("[" + re.sub(r"(?m)^\}\s*\{", "},{", printed) + "]")}
        tested = [each for each in listed.values() if each.get("Match") and not each.get("ForTest")]
        if any(each["ImportPath"].startswith("_/") for each in tested):
            raise GateError("the packages are in no module")
        return [self._package(each, listed) for each in tested]

    def listing(self) -> list[str]:
        """The command that lists the packages and all that their tests import. It compiles nothing."""
        return [self.go, "list", "-deps", "-test", f"-json={','.join(_FIELDS)}", *self.build_flags, *self.patterns]

    def digest(
        self, start: Program, package: Package, seconds: float, replaced: Mapping[Path, Path | None]
    ) -> bytes | None:
        """Of a package's test program, built as if the `replaced` files held other files' text, or were absent."""
        with tempfile.TemporaryDirectory(prefix="speed-gate-") as folder, suppress(ProgramError, OSError):
            overlay, built = Path(folder, "overlay.json"), Path(folder, "program")
            overlay.write_text(json.dumps({"Replace": {str(k): str(v or "") for k, v in replaced.items()}}), "utf-8")
            # The build id is a hash of the sources, comments included.
            flags = [*self.build_flags, "-ldflags=-w -buildid=", "-vet=off", f"-overlay={overlay}", f"-o={built}"]
            output_of(start.with_command(self.go, "test", "-c", *flags, package.path), seconds)
            return hashlib.sha256(built.read_bytes()).digest()
        return None

    def _package(self, own: Mapping[str, Any], listed: Mapping[str, Any]) -> Package:
        imported = (listed[path] for path in listed.get(own["ImportPath"] + ".test", {}).get("Deps", ()))
        parts = [own, *(each for each in imported if not each.get("Standard"))]
        tests = _files([own], _TEST_SOURCES)
        names = (name for file in tests for name in _BENCHMARK.findall(file.read_text("utf-8", errors="replace")))
        return Package(
            own["ImportPath"],
            Path(own["Dir"]).resolve(),
            list(filter(self._chooses, names)),
            list(dict.fromkeys([*_files(parts, _SOURCES), *tests])),
            frozenset(_files(parts, _EMBEDDED)),
            any(each.get("SFiles") for each in parts),
        )

    def _chooses(self, function: str) -> bool:
        """Each alternative of `-bench` has a regex for each level of a name. In doubt, the answer is yes."""
        patterns = [flag.removeprefix("-bench=") for flag in self.test_flags if flag.startswith("-bench=")]
        if not patterns or re.search(r"\[[:\[]|\\[A-Za-z]", patterns[-1]):
            return True
        try:
            return bool(re.search(re.sub(r"/[^|]*", "", patterns[-1]), function))
        except re.error:
            return True


def _files(packages: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> list[Path]:
    return [Path(each["Dir"]).resolve() / name for each in packages for key in keys for name in each.get(key, ())]
