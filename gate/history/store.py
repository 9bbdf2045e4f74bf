"""The history: stores each run once, and returns the runs that a command needs, in order."""

import math
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from gate import baseline
from gate.baseline import Scope
from gate.git import Lineage, Repository
from gate.history import DEFAULT, encoding, layout
from gate.history.ancestry import Ancestry
from gate.history.archive import Archive, no_repository
from gate.history.branch import Branch
from gate.history.files import Files, Folder
from gate.history.layout import EVERY, StoredFile, slug
from gate.model import GateError, Record, Restart

_MAX_SHARDS = 256
"""The most jobs that a matrix of GitHub Actions can have."""
_MAX_OTHER_MACHINES = 10


class Store:
    """Records runs, and finds those that a command needs. `repair` holds the other ways to change a history."""

    def __init__(self, name: str, files: Files | None) -> None:
        self.name = name
        self.archive = Archive(name, files)
        self._files = files

    @classmethod
    def open(cls, where: str, repository: Repository | None, *, online: bool = True) -> Self:
        """A folder, or `git:BRANCH`."""
        if not where.strip():
            raise GateError(f"--history is empty; name a folder, or write it like {DEFAULT}")
        if not where.startswith("git:"):
            return cls(where, Folder(Path(where)))
        if repository:
            return cls(where, Branch(repository, where[4:], online=online))
        _refuse_unreadable_checkout(where)
        if where != DEFAULT:
            raise no_repository(where)
        return cls(where, None)

    def close(self) -> None:
        """Release what is temporary."""
        if self._files:
            self._files.close()

    @property
    def warnings(self) -> list[str]:
        """The warnings so far about what was left out or guessed."""
        return list(dict.fromkeys(self.archive.warnings))

    @property
    def runs(self) -> list[StoredFile]:
        """The files of the runs that may be in a baseline."""
        return [file for file in self.archive.listed if not file.waiting and not file.is_restart]

    @property
    def restarts(self) -> list[StoredFile]:
        """The files of the restarts."""
        return [file for file in self.archive.listed if file.is_restart]

    def recent(self, scope: Scope, lineage: Lineage | None, window: int) -> list[Record]:
        """The records among which `baseline.pick` finds a scope's baseline, oldest first. No other run is opened."""
        candidates = _of_scope(self.runs, scope)
        restarts = [file for file in self.restarts if file.suite in (EVERY, slug(scope.suite))]
        ancestry = Ancestry.near(lineage, [*candidates, *restarts], window)
        files = ancestry.in_order(candidates)
        if lineage and ancestry.ages is None and any(file.verified for file in candidates):
            self.archive.warnings.append(
                "The clone is shallow and the remote would not give its ancestry, so the baseline is the newest runs "
                "by time. Check out with `fetch-depth: 0`."
            )
        if candidates and not files:
            self.archive.warnings.append(
                f"The {len(candidates)} runs in {self.name} are all at commits that are not ancestors."
            )
        # One run more than the rule needs, since the newest may be the very run that is checked.
        chosen = self._last_runs([file for file in files if file.machine != slug(None)], window + 1)
        if baseline.needs_imports(baseline.group_shards(self.archive.records(chosen))[:-1]):
            needed = {*chosen, *self._last_runs(files, window + 1)}
            chosen = [file for file in files if file in needed]
        return self._with_restarts(chosen, restarts, ancestry)

    def _last_runs(self, files: Sequence[StoredFile], count: int) -> Sequence[StoredFile]:
        """The files of at least the last `count` runs. Only their contents tell which are shards of one."""
        taken = count
        while True:
            start = max(len(files) - taken, 0)
            earliest = max(start - _MAX_SHARDS, 0)
            while start > earliest and files[start].commit and files[start].commit == files[start - 1].commit:
                start -= 1
            found = len(baseline.group_shards(self.archive.records(files[start:])))
            if found >= count or start == 0:
                return files[start:]
            taken = math.ceil((len(files) - start) * count / max(found, 1))

    def damaged(self, scope: Scope) -> list[StoredFile]:
        """The scope's runs that were opened and could not be read, oldest first."""
        return sorted(_of_scope([file for file in self.archive.damaged if not file.is_restart], scope))

    def elsewhere(self, scopes: Collection[Scope]) -> list[Record]:
        """The last run of each other machine in these suites.

        They show whether only this machine is new, or the whole project.
        """
        suites = {slug(scope.suite) for scope in scopes}
        runs = [file for file in self.runs if file.suite in suites]
        others = set(runs).difference(*(_of_scope(runs, scope) for scope in scopes))
        newest = {(file.suite, file.machine): file for file in sorted(others)}
        return self.archive.records(list(newest.values())[-_MAX_OTHER_MACHINES:])

    def everything(self, lineage: Lineage | None) -> list[Record]:
        """Every run that could be in a baseline, oldest first."""
        runs, restarts = self.runs, self.restarts
        ancestry = Ancestry.whole(lineage, [*runs, *restarts])
        if not any(map(ancestry.includes, runs)):
            # No run belongs to this checkout's commits, so all runs are more useful than none.
            ancestry = Ancestry()
        files = ancestry.in_order(runs)
        records = self._with_restarts(files, restarts, ancestry)
        if files and not records:
            raise GateError(
                f"{self.name}: every run is damaged, such as {files[-1].path}; replace them with good copies"
            )
        return records

    def _with_restarts(
        self, files: Sequence[StoredFile], restart_files: Sequence[StoredFile], ancestry: Ancestry
    ) -> list[Record]:
        """The files' records, each with the restarts that came after it."""
        opened = self.archive.open([*files, *filter(ancestry.includes, restart_files)])
        restarts = {file: stored for file, stored in opened.items() if isinstance(stored, Restart)}
        records = []
        for file, record in opened.items():
            if isinstance(record, Record):
                later = frozenset(
                    restart
                    for restart_file, restart in restarts.items()
                    if restart.suite in (None, record.suite) and ancestry.is_before(file, restart_file)
                )
                records.append(replace(record, later_restarts=later) if later else record)
        return records

    def add(
        self,
        records: Iterable[Record],
        verified: Collection[str] = (),
        *,
        push: bool = False,
        waiting: int | None = None,
        restarts: Iterable[Restart] = (),
    ) -> int:
        """Store the records that are new, and count them. `verified` holds the commits known to the repository."""
        known = {file.id for file in self.archive.ever_listed if file.waiting == waiting}
        now = datetime.now(UTC)
        new: dict[str, Record] = {}
        for record in records:
            # The id is taken before the time is filled in, or no two recordings would be the same.
            if (id_ := encoding.run_id(record)) not in known:
                known.add(id_)
                time = record.time or now + timedelta(microseconds=len(new))
                stored = replace(record, id=id_, time=time, verified=record.verified or record.commit in verified)
                new[layout.run_path(stored, waiting=waiting)] = stored
        files = {path: encoding.encode(record) for path, record in new.items()}
        for restart in restarts:
            if (id_ := encoding.restart_id(restart)) not in known:
                files[layout.restart_path(replace(restart, id=id_))] = encoding.encode_restart(restart)
        self.archive.write(files, push=push)
        self.archive.remember(new)
        return len(new)

    def waiting_pulls(self) -> list[int]:
        """The pull requests whose runs wait for a merge, the last to run first."""
        merged = {file.merged for file in self.archive.ever_listed}
        newest_first = sorted(self.archive.listed, reverse=True)
        return list(dict.fromkeys(file.waiting for file in newest_first if file.waiting and file.waiting not in merged))

    def admit(self, merged: Mapping[int, str], *, push: bool) -> int:
        """Add each merged pull request's last run to the baseline, at its merge commit.

        Without `push`, nothing is stored and only this process sees the runs.
        """
        new: dict[str, Record] = {}
        for pull in set(merged) & set(self.waiting_pulls()):
            for record in self._last_of_pull(pull):
                moved = replace(record, commit=merged[pull], verified=True)
                moved = replace(moved, id=encoding.run_id(moved))
                new[layout.run_path(moved, merged=pull)] = moved
        self.archive.remember(new)
        if push and new:
            self.archive.write({path: encoding.encode(record) for path, record in new.items()}, push=True)
        return len(new)

    def _last_of_pull(self, pull: int) -> list[Record]:
        """The runs of each suite's last commit. All shards count. If a shard ran again, only its last run counts."""
        files = sorted(file for file in self.archive.listed if file.waiting == pull)
        last_commit = {file.suite: file.commit for file in files}
        records = self.archive.records([file for file in files if file.commit == last_commit[file.suite]])
        return list({(record.suite, record.machine, record.columns): record for record in records}.values())


def _of_scope(files: Iterable[StoredFile], scope: Scope) -> list[StoredFile]:
    suite, machines = slug(scope.suite), {slug(name) for name in scope.machines}
    return [file for file in files if file.suite == suite and file.machine in machines]


def _refuse_unreadable_checkout(where: str) -> None:
    """Raise an error if git cannot open the checkout, so that its history is not mistaken for an empty one."""
    here = Path.cwd()
    if shutil.which("git") is None and any((folder / ".git").exists() for folder in (here, *here.parents)):
        raise GateError(f"{where}: cannot read the history, since git is not on the PATH; install it")
    if (here / ".git").exists():
        raise GateError(f"{where}: cannot read the history, since git cannot open {here / '.git'}; check out again")
