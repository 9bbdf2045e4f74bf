"""Saving the page: it replaces an earlier report, and nothing else."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from gate.model import GateError
from gate.report.file import save
from tests.report.sample import report
from tests.support import ROOT

PAGE = report([])
# Both releases began their page like this.
RELEASED = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-AA=='; \
script-src 'sha256-BB=='; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<title>Speed report</title>
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and file modes")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "index.html"


@pytest.mark.parametrize("old", [PAGE, RELEASED, RELEASED.replace("\n", "\r\n")], ids=["own", "released", "CRLF"])
def test_an_earlier_report_is_replaced_and_its_neighbours_stay(path, old):
    path.write_bytes(old.encode())
    path.with_name("index.html.tmp").write_bytes(b"mine")
    save("new", path)
    assert {file.name: file.read_bytes() for file in path.parent.iterdir()} == {
        "index.html": b"new",
        "index.html.tmp": b"mine",
    }


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\xfe<\0",
        b"<!doctype html><title>Speed report</title><footer>Written by speed-gate.</footer>",
        f"<h1>Our manual</h1><textarea>{PAGE}</textarea>".encode(),
    ],
    ids=["empty", "binary", "same title", "quotes a report"],
)
def test_any_other_file_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(GateError, match="not a speed-gate report"):
        save(PAGE, path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], content)


def test_a_folder_is_refused(path):
    path.mkdir()
    with pytest.raises(GateError, match="not a speed-gate report"):
        save(PAGE, path)


@on_posix
def test_a_link_stays_and_the_same_rule_holds_for_its_target(path):
    target = path.with_name("target.html")
    path.symlink_to(target)
    target.write_bytes(b"mine")
    with pytest.raises(GateError, match="not a speed-gate report"):
        save(PAGE, path)
    target.write_bytes(RELEASED.encode())
    target.chmod(0o640)
    save("new", path)
    assert (path.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)


def test_a_full_disk_leaves_the_earlier_report_and_no_other_file(path, monkeypatch):
    def fill_the_disk(file, text, encoding):
        file.write_bytes(text[:10].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(RELEASED.encode())
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(GateError, match="No space left"):
        save(PAGE, path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], RELEASED.encode())


@on_posix
def test_a_kill_in_the_middle_of_writing_leaves_the_earlier_report(path):
    # The system kills the process when a file grows past the limit.
    program = """
import pathlib, resource, signal, sys
from gate.report.file import save
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
save("x" * 5000, pathlib.Path(sys.argv[1]))
"""
    path.write_bytes(RELEASED.encode())
    assert subprocess.run([sys.executable, "-c", program, path], cwd=ROOT).returncode < 0
    assert path.read_bytes() == RELEASED.encode()
    save("new", path)
    assert path.read_bytes() == b"new"
