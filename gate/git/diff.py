"""What changed between two commits."""

import re

from gate.git.repository import Repository

_PLAIN = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--ignore-submodules=none")
# A name that ends in a slash is another repository.
_NOT_PROJECT_FILE = re.compile(r"(?:^|/)(?:\.[^/]*|__pycache__|node_modules|site-packages)/|/$")
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def changed_files(repository: Repository, old: str, new: str | None = None) -> list[str]:
    """Paths from the root that differ; without `new`, between `old` and the working tree. Raises GitError."""
    listed = repository.online.text("diff", *_PLAIN, "--name-only", "-z", *_revisions(old, new))
    return listed.split("\0")[:-1]


def new_files(repository: Repository) -> list[str]:
    """The files that are neither tracked nor ignored, apart from installed packages and hidden folders."""
    listed = repository.git.text("ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
    return [name for name in listed if not _NOT_PROJECT_FILE.search(name)]


def changed_lines(repository: Repository, path: str, old: str, new: str | None = None) -> list[range]:
    """The lines of one file, as numbered in `new`, that changed. A deletion counts as the line before it."""
    options = "--unified=0", "--inter-hunk-context=0"
    patch = repository.online.text("diff", *_PLAIN, *options, *_revisions(old, new), f":(literal){path}")
    hunks = [(max(int(first), 1), max(int(count or 1), 1)) for first, count in _HUNK.findall(patch)]
    return [range(first, first + count) for first, count in hunks]


def _revisions(old: str, new: str | None) -> list[str]:
    return ["--end-of-options", old, *([new] if new else []), "--"]
