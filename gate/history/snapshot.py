"""One commit of a history branch, and how to write the next."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from gate.git import Git
from gate.history import layout, removals
from gate.history.layout import MARKER

_EMAIL = "history@speed-gate.invalid"
"""The committer of a commit whose marks record all earlier edits by hand."""
_FIRST_RELEASE_EMAIL = "speed-gate@invalid"
"""The committer that the first release used. Its commits may have brought back a run that was deleted by hand."""


@dataclass(frozen=True)
class Snapshot:
    """A commit, and the repository that has it."""

    git: Git
    commit: str

    @cached_property
    def tree(self) -> dict[str, str]:
        """Every path, with its object id."""
        return self.git.tree(self.commit)

    @cached_property
    def has_all_marks(self) -> bool:
        """Whether this commit has the marks for all edits by hand, so that earlier commits need not be read."""
        return MARKER not in self.tree or self._committers("--max-count=1") == {self.commit: _EMAIL}

    @cached_property
    def unwritten_marks(self) -> set[str]:
        """The missing marks, for runs that were deleted or restored by hand since the gate's last commit."""
        if self.has_all_marks:
            return set()
        settled = self._committers("--max-count=1", "--fixed-strings", f"--committer=<{_EMAIL}>")
        since = self._committers("--reverse", "--topo-order", *(f"^{commit}" for commit in settled))
        by_hand = "".join(f"{commit}\n" for commit, email in since.items() if email != _FIRST_RELEASE_EMAIL)
        options = "--stdin", "-r", "-z", "--no-commit-id", "--no-renames", "--name-status", "--diff-filter=AD"
        words = self.git.run("diff-tree", *options, stdin=by_hand.encode()).decode(errors="replace").split("\0")
        edits = {path: status == "A" for status, path in zip(words[::2], words[1::2], strict=False)}
        return removals.marks_for_hand_edits(self.tree, edits)

    def _committers(self, *options: str) -> dict[str, str]:
        lines = self.git.text(
            "log", "--no-show-signature", "--no-mailmap", "--format=%H %ce", *options, self.commit, "--"
        )
        return {commit: email for commit, _, email in (line.partition(" ") for line in lines.splitlines())}

    def last_version(self, path: str) -> str | None:
        """The object id of a file as it last was, in this commit or an earlier one."""
        if path in self.tree:
            return self.tree[path]
        deleted_in = self.git.text(
            "rev-list", "--max-count=1", "--full-history", "--no-merges", self.commit, "--", path
        )
        return self.git.maybe("rev-parse", "--quiet", "--verify", f"{deleted_in}^:{path}") if deleted_in else None


def next_commit(ref: str, parent: Snapshot | None, files: Mapping[str, bytes]) -> bytes | None:
    """A fast-import stream, which needs no index, identity or hook; None if `parent` has all the files."""
    present = parent.tree if parent else {}
    files = {**dict.fromkeys(parent.unwritten_marks if parent else (), b""), **files}
    obsolete = removals.obsolete({*present, *files})
    added = _lacking(present, [path for path in files if path not in obsolete])
    deleted = obsolete.intersection(present)
    if not added and not deleted:
        return None
    message = f"{_subject(added)} [skip ci]\n"
    head = f"commit {ref}\ncommitter speed-gate <{_EMAIL}> {int(time.time())} +0000\n"
    head += f"data {len(message)}\n{message}" + (f"from {parent.commit}\n" if parent else "")
    deletions = (f"D {path}\n".encode() for path in sorted(deleted))
    additions = (
        b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(files[path]), files[path]) for path in added
    )
    return b"".join([head.encode(), *deletions, *additions, b"done\n"])


def _lacking(present: Collection[str], paths: Collection[str]) -> list[str]:
    """The paths that are not there, neither as they are nor as the same results recorded at another time."""
    absent = {path: layout.parse(path) for path in paths if path not in present}
    runs = {file.identity: path for path, file in absent.items() if file}
    # For one new run, parsing every path would cost more than the rest of the write.
    likely = present if len(runs) > 20 else [path for path in present if any(id_ in path for _, id_ in runs)]
    for file in filter(None, map(layout.parse, likely)):
        runs.pop(file.identity, None)
    return [*(path for path, file in absent.items() if file is None), *runs.values()]


def _subject(added: Collection[str]) -> str:
    folders = [path.partition("/")[0] for path in added]
    counts = {
        "record": folders.count("runs") + folders.count("pulls") - folders.count("restored"),
        "remove": folders.count("removed"),
        "restore": folders.count("restored"),
    }
    done = [f"{verb} {count} benchmark run{'s' * (count != 1)}" for verb, count in counts.items() if count > 0]
    done += ["restart the baseline"] if "restarts" in folders else []
    return ", ".join(done).capitalize() or "Delete removed runs again"
