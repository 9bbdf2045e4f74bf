"""The whole of thresholds.yaml."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from gate.model import Key, Run
from gate.model.names import undisputed
from gate.model.reading import LinePattern, Query, Reading, Statistic
from gate.thresholds import tree
from gate.thresholds.index import NameIndex
from gate.thresholds.reading import READING_KEYS
from gate.thresholds.rules import DEFAULT_MIN_CHANGE, LIMIT_KEYS, Amount, Entry, Rule, is_memory, old_name
from gate.thresholds.values import TOP_KEYS, read_entries, read_keys

# What an entry says of a benchmark holds for its secondary metrics too; limits and directions do not.
_INHERITED = ("advisory", "ignore", "renamed_from", "paths")


@dataclass(frozen=True)
class Thresholds:
    """Shares are fractions here: 2% is 0.02."""

    false_alarms: float = 0.02
    min_change: float = DEFAULT_MIN_CHANGE
    max_drift: float | None = None
    soft_limits: bool = False
    advisory: bool = False
    pattern: str | None = None
    own: str | None = None
    entries: tuple[Entry, ...] = ()
    source: str | None = None
    written: tree.Node | None = field(default=None, repr=False, compare=False)
    min_amount: Amount | None = None
    strict: bool = False
    patterns: tuple[LinePattern, ...] = ()
    queries: tuple[Query, ...] = ()
    statistic: Statistic | None = None
    paths: tuple[str, ...] | None = None
    """What can affect the cases, as GitHub's path filters; None if anything can. An entry's own list replaces it."""

    @classmethod
    def from_dict(cls, data: Mapping[str, Any] | None) -> Self:
        """Settings in the shape of thresholds.yaml."""
        return cls._from_tree(tree.from_data(data, "thresholds"), None)

    @classmethod
    def from_yaml(cls, text: str, source: str = "thresholds.yaml") -> Self:
        """The text of a thresholds.yaml; `source` names it in messages."""
        from gate.thresholds.document import from_yaml  # PyYAML loads only where there is a file.

        return cls._from_tree(from_yaml(text, source), source)

    @classmethod
    def _from_tree(cls, root: tree.Node, source: str | None) -> Self:
        values = read_keys("the file", root, TOP_KEYS | READING_KEYS)
        entries = tuple(read_entries(values.pop("cases", {})))
        return cls(**values, entries=entries, source=source, written=root)

    @property
    def reading(self) -> Reading:
        """What the file says about how results are read."""
        first = (LinePattern(self.pattern),) if self.pattern else ()
        return Reading((*first, *self.patterns), self.queries, self.own, self.statistic)

    def entries_for(self, name: str, suite: str | None, machine: str | None) -> list[Entry]:
        """The entries that match a benchmark, whichever of its metrics they address, in the file's order."""
        if (key := (name, suite, machine)) not in self._matched:
            named = (self.entries[position] for position in self._index.find(name))
            self._matched[key] = [entry for entry in named if entry.covers(suite, machine)]
        return self._matched[key]

    def rule(self, name: str, metric: str | None = None, suite: str | None = None, machine: str | None = None) -> Rule:
        """Every matching entry applies, and for one key the later entry wins."""
        if (key := (name, metric, suite, machine)) not in self._rules:
            self._rules[key] = self._combine(name, metric, self.entries_for(name, suite, machine))
        return self._rules[key]

    def renames(self, run: Run) -> dict[Key, tuple[str, ...]]:
        """The run's cases that have a `renamed_from`, with those names."""
        rules = {case.key: self.rule(*case.key, run.suite, run.machine) for case in run.cases}
        return {key: rule.renamed_from for key, rule in rules.items() if rule.renamed_from}

    def under_present_names(self, runs: Sequence[Run]) -> Self:
        """The settings, with entries that use a former name of a case or a machine applied to its present name."""
        if not self.entries:
            return self
        case_names = _present_case_names(runs)
        machines = {run.former_machine: run.machine for run in runs if run.former_machine}
        entries = []
        for written in self.entries:
            entry = replace(written, name=case_names[written.name]) if written.name in case_names else written
            entries.append(entry)
            for former, present in machines.items():
                if entry.is_for_machine(former) and not entry.is_for_machine(present):
                    entries.append(replace(entry, machine=present))
        return self if tuple(entries) == self.entries else replace(self, entries=tuple(entries))

    def _combine(self, name: str, metric: str | None, entries: list[Entry]) -> Rule:
        values: dict[str, Any] = {
            "min_change": self.min_change,
            "min_amount": self.min_amount,
            "max_drift": self.max_drift,
            "soft_limits": self.soft_limits,
            "asked": metric is None or is_memory(metric),
            "memory": "by default" if metric and is_memory(metric) else None,
            "paths": self.paths,
        }
        for entry in entries:
            if entry.addresses(metric):
                values |= {**entry.settings, "asked": True, "memory": values["memory"] and "as asked"}
                if "min_change" in entry.settings:
                    values["min_change_entry"] = entry.name
            elif entry.metric is None:
                values |= {key: entry.settings[key] for key in _INHERITED if key in entry.settings}
            if old := entry.settings.get("renamed_from"):
                values["renamed_from"] = tuple(old_name(entry.name, each, name) for each in old)
        limits = tuple(values.pop(key) for key in LIMIT_KEYS if key in values)
        return Rule(**values, limits=limits)

    @cached_property
    def _rules(self) -> dict[tuple[str | None, ...], Rule]:
        return {}

    @cached_property
    def _matched(self) -> dict[tuple[str | None, ...], list[Entry]]:
        return {}

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex([entry.name for entry in self.entries])


def _present_case_names(runs: Sequence[Run]) -> dict[str, str]:
    """Maps former names to present ones. A former name is left out if a case has it now, or several cases claim it."""
    claims = ((name, case.name) for run in runs for case in run.cases for name in (case.name, *case.former_names))
    return {name: present for name, present in undisputed(claims).items() if name != present}
