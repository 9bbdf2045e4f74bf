"""A change's edits to its own benchmarks, and the cases whose work they may alter."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from gate.affected import own_files
from gate.affected.change import Change, is_document, source_text
from gate.model import Case, Run
from gate.model.rounds import CaseId
from gate.model.verdict import Verdict
from gate.trees import Job, Tree

_NO_WORK = re.compile(r"(?:import|from|use|using)\b|#|//|$")


class Edits:
    """It is false if there is nothing to copy to the base."""

    def __init__(self, change: Change, job: Job, runs: Sequence[Run], head: Tree, base: Tree) -> None:
        self.change, self._head, self._base = change, head, base
        self.names = [name for name in own_files.benchmarks(change, job, runs) if not (head.root / name).is_symlink()]
        self.files = {name: file if (file := head.root / name).is_file() else None for name in self.names}
        """For each path from the root, the head's file, or None if the head has deleted it."""
        self.without_new_files = {name: new for name, new in self.files.items() if new and (base.root / name).exists()}

    @property
    def alter_old_work(self) -> bool:
        """Whether they change or remove a line of the base's benchmarks. New lines and other imports do not count."""
        for name, new in self.files.items():
            kept = set(map(str.strip, source_text(new).splitlines())) if new else set()
            old_lines = map(str.strip, source_text(self._base.root / name).splitlines())
            if any(line not in kept and not _NO_WORK.match(line) for line in old_lines):
                return True
        return False

    def __bool__(self) -> bool:
        return any(self.files.values())

    def cases_to_compare(self, cases: Mapping[CaseId, Case], plain: Verdict) -> list[CaseId]:
        """Those that need the head's benchmarks on the base's code. `plain` is the verdict without that."""
        judged = [case for case in plain.cases if case.id in cases and not case.unaffected]
        if all(name in self.files or is_document(name) for name in self.change.files):
            # With these edits the base is the head, so no slowdown can be hidden. Only a stop can turn out to be none.
            names = {case.name for case in judged if case.blocks or case.incomparable or plain.needs_person}
        else:
            names = {case.name for case in judged}
        reached = [self._cases_of(name, cases) for name in self.names]
        if all(reached):
            names &= set().union(*reached)
        return [case.id for case in judged if case.name in names]

    def _cases_of(self, name: str, cases: Mapping[CaseId, Case]) -> set[str]:
        """The benchmarks that a test file of pytest's or Go's holds. None are known for a file that others may use."""
        path = PurePosixPath(name)
        if name.endswith("_test.go") and not (self._head.root / path.parent / "go.mod").exists():
            packages = ((id_, (case.handle or "").partition(" ")[0]) for id_, case in cases.items())
            return {id_.name for id_, package in packages if package.endswith(f"/{path.parent.name}")}
        files = {id_.name: id_.name.partition("::")[0] for id_ in cases if "::" in id_.name}
        others = (self._head.folder / file for file in set(files.values()) if not f"/{name}".endswith(f"/{file}"))
        if path.suffix != ".py" or any(path.stem in source_text(file) for file in others):
            return set()
        return {case for case, file in files.items() if f"/{name}".endswith(f"/{file}")}
