"""Lets git open the workspace of a container job, which belongs to another user."""

import atexit
import json
import os
import sys
import tempfile
from functools import cache
from pathlib import Path


def trusting(folder: Path) -> dict[str, str]:
    """Variables for git in `folder`. Only the job's own workspace is trusted, with the repositories in it."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    if sys.platform == "win32" or not workspace or not folder.resolve().is_relative_to(Path(workspace).resolve()):
        return {}
    if folder.stat().st_uid == Path(workspace).stat().st_uid == os.geteuid():
        return {}
    # Before 2.38, git reads safe.directory only from the system's and the user's files.
    xdg = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    named = os.environ.get("GIT_CONFIG_GLOBAL")
    return {"GIT_CONFIG_GLOBAL": _config_file((named,) if named else (f"{xdg}/git/config", "~/.gitconfig"))}


@cache
def _config_file(includes: tuple[str, ...]) -> str:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="speed-gate-", delete=False) as file:
        for path in includes:
            file.write(f"[include]\npath = {json.dumps(os.path.expanduser(path), ensure_ascii=False)}\n")  # noqa: PTH111
        file.write("[safe]\ndirectory = *\n")
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name
