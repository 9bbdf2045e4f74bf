"""Saves the page without harming a file of the user's."""

import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from gate.model import GateError

# How the page of every version begins. If page.html changes here, this must still match the older pages.
_OWN_HEAD = re.compile(
    rb"""<!doctype html>\s+<html lang="en">\s+<head>\s+<meta charset="utf-8">\s+"""
    rb"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-[^>]+>\s+"""
    rb"""(<meta name=[^>]+>\s+)+<title>Speed report</title>"""
)
_HEAD_BYTES = 2048


def save(html: str, path: Path) -> None:
    """Write the page to `path`, unless something other than an earlier report is there.

    The page is written in full before it takes the old one's place, so a failure or a kill leaves the old one intact.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A symbolic link is the user's too: it stays, and the page goes where it points.
        target = Path(os.path.realpath(path))
        replacing = os.path.lexists(target)
        if replacing and not _is_report(target):
            raise GateError(
                f"{path}: this is not a speed-gate report, so it was left as it is; "
                f"choose another folder for the report, such as {path.parent / 'speed'}"
            )
        with TemporaryDirectory(prefix=".speed-gate-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_text(html, encoding="utf-8")
            if replacing:
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise GateError(f"{path}: cannot write the report ({error.strerror}); choose another folder") from None


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _OWN_HEAD.match(file.read(_HEAD_BYTES)) is not None
