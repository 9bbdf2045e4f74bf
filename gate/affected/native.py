"""The cargo, C and C++ benchmarks whose program is the same on both sides.

The head runs once, while the kernel reports which files it opens. If one of those differs, everything is measured.
"""

import re
import struct
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from gate.affected.builds import Builds, Differences
from gate.affected.change import is_compiled, is_document
from gate.affected.own_files import times_commands
from gate.harnesses import cargo, shell
from gate.model import Case, Run
from gate.process import Command
from gate.trees import Tree, programs
from gate.trees.watch import OpenedFiles

# What a build makes on its way to a program, and what cargo and Criterion note for themselves.
_BY_PRODUCT = re.compile(r"\.(?:[oad]|rlib|rmeta)$|/criterion/|/\.(?:rustc_info\.json|cargo[\w-]*lock)$")
_CARGO_INPUT = re.compile(r"(?:^|/)Cargo\.(?:toml|lock)$|/(?:output|root-output|stderr|invoked\.timestamp)$")
_MOST_WATCHED = 8000
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_ELF_HEADER_BYTES = 64
_LOADED, _NOTE = 1, 4


class NativeBuilds(Builds):
    """Make it just before the head's first run."""

    def __init__(self, command: Command, differences: Differences, seconds: float) -> None:
        self._command, self._differences, self._seconds = command, differences, seconds
        self._is_cargo, self._times_commands = cargo.is_bench(command), times_commands(command)
        heads, bases = (self._programs_of(tree) for tree in (differences.head, differences.base))
        self._programs = set(heads.values())
        self._same = {file for key, file in heads.items() if key in bases and self._are_alike(file, bases[key])}
        self._are_all_same = self._same == self._programs and heads.keys() == bases.keys()
        self._modified: dict[Path, int] = {}
        self._watch = self._start_watching() if self._same else None

    def identical(self, runs: Sequence[Run]) -> list[tuple[Run, str]]:
        """Call it right after that run, before the gate itself opens any file."""
        if not self._watch:
            return []
        opened = set(self._watch.so_far())
        self.close()
        program_of = {
            (index, case.name): self._program_of(run, case) for index, run in enumerate(runs) for case in run.cases
        }
        changed = {file for file in opened - self._same if self._differs(file)}
        # A changed program was of course opened for its own cases. It matters to others only if they can name it.
        if not changed <= set(program_of.values()):
            return []
        self.base_has_no_other_cases = self._are_all_same and None not in program_of.values()
        apart = {file for file in self._same if not any(_names(file, other) for other in changed)}
        return [
            (runs[index], name)
            for (index, name), file in program_of.items()
            if file in apart and not {other.name for other in changed}.intersection(re.split(r"[\s/=]", name))
        ]

    def close(self) -> None:
        """Stop watching."""
        if self._watch:
            self._watch.close()

    def _programs_of(self, tree: Tree) -> Mapping[str, Path]:
        """By a name that is the same on both sides."""
        if self._is_cargo:
            return cargo.benchmark_programs(tree.program(self._command), self._seconds)
        files = map(Path.resolve, programs.with_scripts([tree.own(self._command)], tree.folder, tree.env))
        return {
            str(file.relative_to(tree.root)): file for file in files if file.is_relative_to(tree.root) and _is_elf(file)
        }

    def _start_watching(self) -> OpenedFiles | None:
        differences, root = self._differences, self._differences.head.root
        names = [name for name in differences.candidates if not _BY_PRODUCT.search(name)]
        names = [name for name in names if not (self._is_cargo and _CARGO_INPUT.search(name))]
        if len(names) > _MOST_WATCHED or any(map(self._acts_unopened, differences.change.files)):
            return None
        files = [root / name for name in names if (root / name).is_file()]
        self._modified = {file: file.stat().st_mtime_ns for file in files}
        watch = OpenedFiles(dict.fromkeys([*files, *self._programs]))
        if not watch.sees_all:
            watch.close()
        return watch if watch.sees_all else None

    def _acts_unopened(self, name: str) -> bool:
        """A file can matter by being there or not. A submodule is not watched, and Python opens only its cache."""
        files = [tree.root / name for tree in (self._differences.head, self._differences.base)]
        is_edited = all(file.is_file() and not file.is_symlink() for file in files)
        return name.endswith(".py") or not (is_edited or is_compiled(name) or is_document(name))

    def _differs(self, file: Path) -> bool:
        name = self._differences.name_of(file)
        if name is None or file in self._programs:
            return True
        in_base = self._differences.base.root / name
        # An earlier run's output, which this run has written again.
        if not in_base.exists() and file.exists() and file.stat().st_mtime_ns != self._modified[file]:
            return False
        return self._differences.differs(name) and not self._are_alike(file, in_base)

    def _are_alike(self, head: Path, base: Path) -> bool:
        if not (_is_elf(head) and _is_elf(base)):
            return False
        return self._differences.are_alike(_loaded_part(head.read_bytes()), _loaded_part(base.read_bytes()))

    def _program_of(self, run: Run, case: Case) -> Path | None:
        if self._is_cargo:
            return self._cargo_program(run.harness, case)
        simple = shell.simple(case.name if self._times_commands else self._command)
        word = run.program or (simple.words[0] if simple else "")
        file = (self._differences.head.folder / word).resolve() if "/" in word and "\0" not in word else None
        return file if file in self._programs else None

    def _cargo_program(self, harness: str | None, case: Case) -> Path | None:
        if self._same == self._programs:
            return min(self._same)
        owners = self._owners.get(case.handle or case.name, []) if harness in cargo.LISTING else []
        return owners[0] if len(owners) == 1 else None

    @cached_property
    def _owners(self) -> dict[str, list[Path]]:
        """For each benchmark, the programs that list it."""
        owners: dict[str, list[Path]] = {}
        for file in self._programs:
            for name in cargo.listed(self._differences.head.program([str(file)])):
                owners.setdefault(name, []).append(file)
        return owners


def _names(program: Path, other: Path) -> bool:
    """Whether one program holds the name of another as the end of a path."""
    return bytes(Path("/", other.name)) in _loaded_part(program.read_bytes())


def _is_elf(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(len(_ELF_64_LITTLE_ENDIAN)) == _ELF_64_LITTLE_ENDIAN


def _loaded_part(program: bytes) -> bytes:
    """What the kernel loads of an ELF file, without its build id. Debugging information differs between two folders."""
    entry, table = struct.unpack_from("<QQ", program, 24)
    entry_size, count = struct.unpack_from("<HH", program, 54)
    segments = [struct.unpack_from("<IIQQQQ", program, table + index * entry_size) for index in range(count)]
    image = bytearray(program)
    image[:_ELF_HEADER_BYTES] = entry.to_bytes(_ELF_HEADER_BYTES)
    for kind, _, start, _, _, size in segments:
        if kind == _NOTE:
            image[start : start + size] = bytes(len(image[start : start + size]))
    return (
        b"".join(image[start : start + size] for kind, _, start, _, _, size in segments if kind == _LOADED) or program
    )
