"""The history: runs go in once, and come out chosen and in order."""

import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Self

from gate import baseline
from gate.baseline import Scope
from gate.git import Lineage, Repository
from gate.history import encoding, layout
from gate.history.ancestry import Ancestry
from gate.history.branch import Branch
from gate.history.files import Files, Folder
from gate.history.layout import MARKER, RunFile, slug
from gate.model import GateError, Record

DEFAULT = "git:speed-history"
_BATCH = 250
_MAX_SHARDS = 256


class Store:
    """`files` is None outside a repository, where the default history is simply empty."""

    def __init__(self, name: str, files: Files | None) -> None:
        self.name = name
        self._files = files
        self._warnings: list[str] = []
        self._records: dict[str, Record | None] = {}
        self._format_checked = False

    @classmethod
    def open(cls, where: str, repository: Repository | None, *, online: bool = True) -> Self:
        """A folder, or `git:BRANCH`."""
        if not where.strip():
            raise GateError(f"--history is empty; name a folder, or write it like {DEFAULT}")
        if not where.startswith("git:"):
            return cls(where, Folder(Path(where)))
        if repository is None and where != DEFAULT:
            raise _no_repository(where)
        return cls(where, Branch(repository, where[4:], online=online) if repository else None)

    def close(self) -> None:
        """Release what is temporary."""
        if self._files:
            self._files.close()

    @property
    def warnings(self) -> list[str]:
        """What was left out or guessed so far."""
        return list(dict.fromkeys([*(self._files.warnings if self._files else ()), *self._warnings]))

    @cached_property
    def _paths(self) -> list[str]:
        paths = self._files.paths() if self._files else []
        if paths and MARKER not in paths and not any(map(layout.parse, paths)):
            self._warnings.append(
                f"{self.name} holds other files and no history; `speed-gate import` brings results in."
            )
        return paths

    @cached_property
    def _entries(self) -> list[RunFile]:
        entries: dict[tuple[int | None, str], RunFile] = {}
        for path in self._paths:
            if entry := layout.parse(path):
                entries.setdefault((entry.waiting, entry.id), entry)
            elif path.startswith("runs/"):
                self._warnings.append(f"{self.name}: {path} is not named like a run, and was left out.")
        return list(entries.values())

    def recent(self, scope: Scope, lineage: Lineage | None, window: int) -> list[Record]:
        """The records among which `baseline.pick` finds a scope's baseline, oldest first. No other file is opened."""
        suite, machines = slug(scope.suite), {slug(scope.machine), slug(scope.former_machine), slug(None)}
        candidates = [e for e in self._entries if e.suite == suite and e.machine in machines and not e.waiting]
        ancestry = Ancestry.near(lineage, candidates, window)
        files = ancestry.in_order(candidates)
        if lineage and ancestry.ages is None and any(file.verified for file in candidates):
            self._warnings.append(
                "The clone is shallow and the remote would not give its ancestry, so the baseline is the newest runs "
                "by time. Check out with `fetch-depth: 0`."
            )
        if candidates and not files:
            self._warnings.append(
                f"The {len(candidates)} runs in {self.name} are all at commits that are not ancestors."
            )
        # One run more than the rule needs, since the newest may be the very run that is checked.
        chosen = self._last_runs([file for file in files if file.machine != slug(None)], window + 1)
        if baseline.needs_imports(baseline.group_shards(self._load(chosen))[:-1]):
            needed = {*chosen, *self._last_runs(files, window + 1)}
            chosen = [file for file in files if file in needed]
        return self._load(chosen)

    def _last_runs(self, files: Sequence[RunFile], count: int) -> Sequence[RunFile]:
        """The files of at least the last `count` runs. Only their contents tell which are shards of one."""
        taken = count
        while True:
            start = max(len(files) - taken, 0)
            earliest = max(start - _MAX_SHARDS, 0)
            while start > earliest and files[start].commit and files[start].commit == files[start - 1].commit:
                start -= 1
            found = len(baseline.group_shards(self._load(files[start:])))
            if found >= count or start == 0:
                return files[start:]
            taken = math.ceil((len(files) - start) * count / max(found, 1))

    def elsewhere(self, parts: Collection[tuple[str | None, str | None]]) -> list[Record]:
        """The last run of each other machine in these suites, which tells an unseen machine from a new project."""
        own = {(slug(suite), slug(name)) for suite, machine in parts for name in (machine, None)}
        suites = {suite for suite, _ in own}
        others = (e for e in self._entries if e.suite in suites and (e.suite, e.machine) not in own and not e.waiting)
        return self._load(list({(entry.suite, entry.machine): entry for entry in sorted(others)}.values())[-10:])

    def everything(self, lineage: Lineage | None) -> list[Record]:
        """Every run that could be in a baseline, oldest first."""
        entries = [entry for entry in self._entries if not entry.waiting]
        related = Ancestry.whole(lineage, entries).in_order(entries)
        # Seen from an unrelated checkout, the whole history is more use than none of it.
        return self._load(related or sorted(entries))

    def add(
        self, records: Iterable[Record], verified: set[str], *, push: bool = False, waiting: int | None = None
    ) -> int:
        """Store the records that are new, and count them. `verified` holds the commits known to the repository."""
        known = {entry.id for entry in self._entries if entry.waiting == waiting}
        now = datetime.now(UTC)
        new: dict[str, Record] = {}
        for record in records:
            # The id is taken before the time is filled in, or no two recordings would be the same.
            if (id_ := encoding.fingerprint(record)) not in known:
                known.add(id_)
                timed = replace(record, time=record.time or now + timedelta(microseconds=len(new)))
                new[layout.path_of(timed, id_, verified=record.commit in verified, waiting=waiting)] = timed
        self._write(new, push)
        return len(new)

    def waiting_pulls(self) -> list[int]:
        """The pull requests whose runs wait for a merge, the last to run first."""
        merged = {entry.merged for entry in self._entries}
        newest_first = sorted(self._entries, reverse=True)
        return list(dict.fromkeys(e.waiting for e in newest_first if e.waiting and e.waiting not in merged))

    def admit(self, merged: Mapping[int, str], *, push: bool) -> int:
        """Let each merged pull request's last run join the baseline at its merge commit; without `push`, for now."""
        new: dict[str, Record] = {}
        for pull in set(merged) & set(self.waiting_pulls()):
            entries = sorted(entry for entry in self._entries if entry.waiting == pull)
            last_commit = {entry.suite: entry.commit for entry in entries}
            last = {(e.suite, e.machine, self._cases_of(e)): e for e in entries if e.commit == last_commit[e.suite]}
            for record in self._load(list(last.values())):
                moved = replace(record, commit=merged[pull])
                new[layout.path_of(moved, encoding.fingerprint(moved), verified=True, merged=pull)] = moved
        self._remember(new)
        if push and new:
            self._write(new, push)
        return len(new)

    def _cases_of(self, entry: RunFile) -> object:
        """Tells shards of one run, which all count, from re-runs, of which the last does."""
        return next((record.columns for record in self._load([entry])), None)

    def _write(self, records: Mapping[str, Record], push: bool) -> None:
        if self._files is None:
            raise _no_repository(self.name)
        self._load([])
        if records or (push and self._paths):
            files = {path: encoding.encode(record) for path, record in records.items()}
            self._files.add({MARKER: encoding.MARKER_TEXT, **files}, push=push)
        self._remember(records)

    def _remember(self, records: Mapping[str, Record]) -> None:
        self._entries.extend(entry for path in records if path not in self._records and (entry := layout.parse(path)))
        self._records.update(records)

    def _load(self, entries: Sequence[RunFile]) -> list[Record]:
        wanted = [entry.path for entry in entries if entry.path not in self._records]
        if not self._format_checked and MARKER in self._paths:
            wanted.insert(0, MARKER)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            for path, data in zip(batch, self._files.read(batch) if self._files else (), strict=True):
                if path == MARKER:
                    self._check_format(data)
                else:
                    self._records[path] = self._decode(path, data)
        return [record for entry in entries if (record := self._records[entry.path])]

    def _decode(self, path: str, data: bytes | None) -> Record | None:
        try:
            return encoding.decode(data or b"", f"{self.name}: {path}")
        except encoding.Damaged as damage:
            self._warnings.append(f"{self.name}: {path} is damaged ({damage}) and was left out.")
            return None

    def _check_format(self, data: bytes | None) -> None:
        try:
            encoding.require_format(json.loads(data or b"")["format"], f"{self.name}: {MARKER}")
        except GateError:
            raise
        except (encoding.Damaged, ValueError, TypeError, KeyError):
            expected = encoding.MARKER_TEXT.decode().strip()
            raise GateError(f"{self.name}: {MARKER} is damaged; restore it to {expected}") from None
        self._format_checked = True


def _no_repository(where: str) -> GateError:
    return GateError(f"{where}: this folder is not in a git repository; run it in one, or name a folder with --history")
