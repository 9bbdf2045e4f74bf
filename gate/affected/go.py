"""The packages of a `go test` whose benchmarks are the same on both sides. It is decided before any of them runs.

Go's builds are reproducible, so the same source files give the same program. What a program reads cannot be watched
without running it, so that is judged from the project's source code, and any sign of reading a changed file counts.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path, PurePosixPath

from gate.affected.builds import Builds, Differences
from gate.affected.change import is_compiled, is_document, source_text
from gate.harnesses.go_packages import GoTest, Package
from gate.model import Run
from gate.process import Command, output_of
from gate.thresholds import Thresholds
from gate.trees import Tree

_AFFECTS_ALL = re.compile(r"(?:^|/)(?:go\.(?:mod|sum|work(?:\.sum)?)|modules\.txt)$|\.(?:pgo|so(?:\.\d+)*|dylib|dll)$")
_RUNS_OTHER_CODE = re.compile(
    r'"(?:os/exec|plugin|C)"|(?:syscall|unix)\.\w*Exec\(|\.StartProcess\(|/(?:go/packages|testscript|purego)"'
)
# A test starts in its package's folder, and needs one of these to find a file elsewhere.
_CLIMBS = re.compile(r'(?<!\.)\.\.[/\\"`]|\.(?:Getwd|Chdir|Caller)\(|filepath\.Abs\(')
_IS_TOLD_A_PATH = re.compile(r"\.(?:Getenv|LookupEnv|ExpandEnv|Environ)\(|\bflag\.(?:String|Arg)|\bos\.Args\b")
_LISTS_FOLDERS = re.compile(
    r'\.(?:ReadDir|Readdir\w*|WalkDir|Glob|Parse(?:Dir|Glob))\(|filepath\.Walk\(|"go/(?:build|importer)"'
)
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
# The linker keeps these even if nothing uses them.
_ALWAYS_LINKED = re.compile(r"^(?:var\b|func (?:init\(|Test|Benchmark|Fuzz|Example))", re.MULTILINE)
_MOST_LINKS_IN_VAIN = 2
"""Comparing programs takes two links each. It ends once this many more have differed than were the same."""


class GoBuilds(Builds):
    """The head's first run has the changed packages and those with limits or, with `whole`, all of them."""

    def __init__(
        self, test: GoTest, differences: Differences, thresholds: Thresholds, seconds: float, *, whole: bool
    ) -> None:
        head, base = differences.head, differences.base
        self._test, self._seconds = test, seconds
        self._known: dict[Path, list[Package]] = {}
        same = list(_Comparison(test, differences, seconds).same(self._packages_of(head)))
        self._same = {package.path for package in same}
        if not same:
            return
        self.compared_command = partial(self._command_without, self._same)
        self.base_has_no_other_cases = not self._has_benchmarks(base, self._same)
        left_out = [] if whole else [package for package in same if not _has_limits(package, thresholds)]
        paths = {package.path for package in left_out}
        self.not_run = [f"{package.path}.{name}" for package in left_out for name in package.benchmarks]
        if self._has_benchmarks(head, paths):
            self.first_command = partial(self._command_without, paths) if paths else None
        elif self.base_has_no_other_cases and self.not_run:
            self.leaves_nothing_to_run = True
            if any(package.path not in paths for package in self._packages_of(head)):
                # These have no benchmarks, but the user's command fails if they do not build.
                output_of(head.program(test.words(self._paths(paths, head))), seconds)

    def identical(self, runs: Sequence[Run]) -> list[tuple[Run, str]]:
        """A case's handle begins with its package."""
        cases = ((run, case) for run in runs for case in run.cases)
        return [(run, case.name) for run, case in cases if (case.handle or "").partition(" ")[0] in self._same]

    def _packages_of(self, tree: Tree) -> list[Package]:
        if tree.root not in self._known:
            self._known[tree.root] = self._test.packages(tree.program(self._test.listing()), self._seconds)
        return self._known[tree.root]

    def _has_benchmarks(self, tree: Tree, left_out: set[str]) -> bool:
        return any(package.benchmarks for package in self._packages_of(tree) if package.path not in left_out)

    def _paths(self, left_out: set[str], tree: Tree) -> list[str]:
        """Each tree runs its own packages, so one that the change has removed is still noticed."""
        return [package.path for package in self._packages_of(tree) if package.path not in left_out]

    def _command_without(self, left_out: set[str], tree: Tree) -> Command:
        return self._test.command(self._paths(left_out, tree) or self._test.patterns)


def _has_limits(package: Package, thresholds: Thresholds) -> bool:
    """An entry may name a case with or without its package."""
    names = [name for bare in package.benchmarks for name in (bare, f"{package.path}.{bare}")]
    starts = (entry.name.partition("*")[0] for entry in thresholds.entries if entry.has_limit)
    return any(name.startswith(start) or start.startswith(name) for start in starts for name in names)


class _Comparison:
    def __init__(self, test: GoTest, differences: Differences, seconds: float) -> None:
        self._test, self._differences, self._seconds = test, differences, seconds
        self._root = differences.head.root
        self._changed = [self._root / name for name in differences.candidates if differences.differs(name)]
        self._text: Callable[[Path], str] = cache(source_text)

    def same(self, packages: Sequence[Package]) -> Iterator[Package]:
        """Those whose test program is the same on both sides, and reads nothing that has changed."""
        if any(_AFFECTS_ALL.search(file.as_posix()) or file.is_dir() for file in self._changed):
            return
        in_vain = 0
        for package in packages:
            if not package.benchmarks or self._may_read_a_change(package):
                continue
            inputs = [file for file in self._changed if package.is_built_from(file)]
            if not inputs:
                yield package
            elif in_vain <= _MOST_LINKS_IN_VAIN and all(self._may_leave_no_trace(each, package) for each in inputs):
                if self._links_alike(package):
                    in_vain -= 1
                    yield package
                else:
                    in_vain += 1

    def _may_read_a_change(self, package: Package) -> bool:
        own = [file for file in package.sources if file.is_relative_to(self._root) and "vendor" not in file.parts]
        code = "\n".join(map(self._text, own))
        runs_other_code, lists_folders = _RUNS_OTHER_CODE.search(code), bool(_LISTS_FOLDERS.search(code))
        climbs = _CLIMBS.search(code) or str(self._root) in code or self._has_links(package.folder)
        is_told_a_path = bool(_IS_TOLD_A_PATH.search(code))
        for file in self._changed:
            name = file.relative_to(self._root).as_posix()
            is_in_reach = bool(climbs) or file.is_relative_to(package.folder)
            is_named = f'{file.suffix or file.name}"' in code or f"{file.suffix or file.name}`" in code
            if "testdata" in PurePosixPath(name).parts or not (file.suffix == ".go" or is_document(name)):
                is_read = is_in_reach or is_told_a_path
            else:
                is_read = (is_in_reach and (is_named or lists_folders)) or (is_told_a_path and file.name in code)
            if is_read or (runs_other_code and not is_document(name)):
                return True
        return False

    def _has_links(self, folder: Path) -> bool:
        return any(link.is_relative_to(folder) for link in self._differences.links)

    def _may_leave_no_trace(self, file: Path, package: Package) -> bool:
        """Whether comparing the programs is worth its time. A comment leaves no trace, and nor does unused code."""
        if file.suffix != ".go":
            return False
        if file.parent != package.folder:
            return True
        texts = (_COMMENT.sub("", source_text(each)).strip() for each in (file, self._in_base(file)))
        shorter, longer = sorted((re.sub(r"\s*\n", "\n", text) for text in texts), key=len)
        return longer.startswith(shorter) and not _ALWAYS_LINKED.search(longer[len(shorter) :])

    def _links_alike(self, package: Package) -> bool:
        """Both are built in the head's folder, since a program holds the paths of its sources."""
        sources = [file for file in self._changed if is_compiled(file.name)]
        as_in_base = {file: old if (old := self._in_base(file)).exists() else None for file in sources}
        build = partial(self._test.digest, self._differences.head.program(()), package, self._seconds)
        with ThreadPoolExecutor() as pool:
            head, base = pool.map(build, ({}, as_in_base))
        return head is not None and head == base

    def _in_base(self, file: Path) -> Path:
        return self._differences.base.root / file.relative_to(self._root)
