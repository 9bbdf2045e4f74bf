"""Which cases a change can affect by the user's word: the key `paths` of thresholds.yaml."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from gate.affected import filters, own_files
from gate.affected.change import Change
from gate.model import Run
from gate.model.errors import quote
from gate.thresholds import Thresholds
from gate.thresholds.rules import matches
from gate.trees import Job

Filters = tuple[str, ...] | None


def are_set(thresholds: Thresholds) -> bool:
    """Whether the file has `paths` anywhere."""
    return bool(_all_lists(thresholds))


class Paths:
    """`file` is that of the thresholds. `suite` is the one that the user has named, if any."""

    def __init__(self, thresholds: Thresholds, file: Path, suite: str | None, change: Change, job: Job) -> None:
        self._thresholds, self._suite, self._change = thresholds, suite, change
        self._touched = {each: any(self._selected(each, change.files)) for each in _all_lists(thresholds)}
        self._named = own_files.named_by_commands(change, job)
        listed = {name for each in self._touched for name in self._selected(each, self._named)}
        root = change.repository.root
        # An edit of the thresholds counts for every case, so no change can narrow `paths` for itself.
        self._affects_all = (
            all(self._touched.values())
            or any((root / name).resolve() == file.resolve() or _is_thresholds(name, change) for name in change.files)
            or not listed.issuperset(self._named)
            or bool(own_files.always_counted(change, job))
        )

    @cached_property
    def rules(self) -> list[tuple[str, bool]]:
        """Patterns for names, each with whether such cases can be affected. The last one that matches decides.

        The first is `*`. Before a run the machine is not known, so an entry that may not apply can only add cases.
        """
        rules = [("*", self._affects("*", self._thresholds.paths))]
        for entry in self._thresholds.entries:
            if "paths" not in entry.settings or (self._suite and not matches(entry.suite or "*", self._suite)):
                continue
            is_affected = self._affects(entry.name, entry.settings["paths"])
            applies = not entry.machine and bool(self._suite or not entry.suite)
            if applies and entry.name == "*":
                rules.clear()
            if applies or is_affected:
                rules.append((entry.name, is_affected))
        return rules

    @property
    def affects_nothing(self) -> bool:
        """Whether no case can be affected, whatever the harness's cases are."""
        return not any(is_affected for _, is_affected in self.rules)

    def unaffected(self, runs: Sequence[Run]) -> Iterator[tuple[Run, str]]:
        """The benchmarks of these runs that the change cannot affect."""
        thresholds = self._thresholds.under_present_names(runs)
        for run in runs:
            for name in dict.fromkeys(case.name for case in run.cases):
                if not self._affects(name, thresholds.rule(name, None, run.suite, run.machine).paths):
                    yield run, name

    def affects(self, name: str, suite: str | None, machine: str | None) -> bool:
        """Whether the change can affect a benchmark that has not run."""
        return self._affects(name, self._thresholds.rule(name, None, suite, machine).paths)

    def warnings(self) -> list[str]:
        """A list that matches no file at all skips its cases for every change, and is probably a mistake."""
        tracked = self._change.repository.git.text("ls-files", "-z").split("\0")[:-1]
        return [
            f"'paths' with {quote(each[0])} matches no file in the repository. Its filters must start at the root."
            for each, is_touched in self._touched.items()
            if not is_touched and not any(self._selected(each, tracked))
        ]

    def _affects(self, name: str, paths: Filters) -> bool:
        # With hyperfine and --time, a case's name is a command, which depends on the files that it names.
        names_a_change = any(PurePosixPath(file).name in name for file in self._named)
        return self._affects_all or paths is None or self._touched[paths] or names_a_change

    def _selected(self, paths: Sequence[str], names: Sequence[str]) -> Iterator[str]:
        return (name for name in names if filters.selects(paths, name, is_folder=self._change.is_folder(name)))


def _all_lists(thresholds: Thresholds) -> list[tuple[str, ...]]:
    return list(filter(None, (thresholds.paths, *(entry.settings.get("paths") for entry in thresholds.entries))))


def _is_thresholds(name: str, change: Change) -> bool:
    """The base may have had its file under the other usual name."""
    return name in (str(change.folder / "thresholds.yaml"), str(change.folder / "thresholds.yml"))
