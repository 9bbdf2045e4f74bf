"""Keeps the cases that `paths` rules out from running at all, where that can be arranged before the first run."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gate.affected.paths import Paths
from gate.harnesses import python
from gate.harnesses.protocol import Addition
from gate.measure.launch import Launch
from gate.measure.sides import Side
from gate.thresholds.rules import matches


class Choice:
    """pytest is given the patterns. Any other harness is given names, if the thresholds spell them all out.

    `folder` must be empty, and last as long as the harness runs.
    """

    def __init__(self, paths: Paths, folder: Path) -> None:
        self._paths, self._folder = paths, folder
        self._affected = [pattern for pattern, is_affected in paths.rules if is_affected]

    def narrowed(self, launch: Launch) -> Launch:
        """The launch without the unaffected cases, or else as it is."""
        if all(is_affected for _, is_affected in self._paths.rules):
            return launch
        if launch.harness is python.PYTEST_BENCHMARK:
            rules = [(".*".join(map(re.escape, name.split("*"))), affected) for name, affected in self._paths.rules]
            (self._folder / "rules.json").write_text(json.dumps(rules), encoding="utf-8")
            return replace(launch, additions=[Addition("SPEED_GATE_PATHS", str(self._folder))])
        return launch if any("*" in name for name in self._affected) else replace(launch, affected=self._affected)

    def is_complete(self, head: Side) -> bool:
        """Whether each affected entry has a case in the first run. If not, a case may be gone or have another name."""
        names = {id_.name for id_ in head.cases}
        has_all = all(any(matches(pattern, name) for name in names) for pattern in self._affected)
        return has_all or self.left_out(head) is None

    def left_out(self, head: Side) -> Sequence[str] | None:
        """The names that are known of the benchmarks which did not run; None if all ran."""
        names, listed = {id_.name for id_ in head.cases}, self._folder / "left-out.txt"
        if head.launch.additions and listed.exists() and (ids := listed.read_text("utf-8").splitlines()):
            return ids if any("::" in name for name in names) else [each.rpartition("::")[2] for each in ids]
        if head.launch.affected and names.issubset(head.launch.affected):
            return [name for name, _ in self._paths.rules if "*" not in name and name not in self._affected]
        return None
