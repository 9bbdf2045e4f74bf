"""What happens where two sides cannot be alive together, or one of them hangs or dies."""

import signal
import socket
import sys
import time
from pathlib import Path

import pytest

from tests.sides import (
    PYTEST,
    PYTHON,
    QUICK_PYTEST,
    assert_caught_in_lockstep,
    fallbacks,
    methods,
    on_side,
    save,
    slower,
)
from tests.support import commit, git, spawn
from tests.trees.support import eventually, is_gone

pytestmark = [pytest.mark.live, pytest.mark.skipif(sys.platform == "win32", reason="needs a shell, locks and signals")]

TEST = """
import contextlib, fcntl, os, pathlib, socket, time
IS_HEAD = <<False|True>>
IN_TURNS = "SPEED_GATE_TURNS" in os.environ

def test_nap(benchmark):
    {}
    benchmark(time.sleep, {})
"""


def project(preparation, nap="<<0.002|0.012>>"):
    return QUICK_PYTEST | {"test_kiln.py": TEST.format(preparation, nap)}


def assert_fell_back(done, why):
    assert (done.code, methods(done), slower(done)) == (1, {"test_nap": "alternating"}, {"test_nap"})
    assert why in fallbacks(done)


@pytest.mark.parametrize(
    ("guard", "why"), [("nullcontext()", "fails or hangs"), ("suppress(OSError)", "the same port")]
)
def test_sides_that_want_one_port_alternate(against, guard, why):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    assert_fell_back(
        against(project(f"with contextlib.{guard}: server = socket.create_server({address})"), PYTEST), why
    )


def test_sides_that_want_one_lock_alternate(against, tmp_path):
    files = project(f"fcntl.flock(lock := open({str(tmp_path / 'lock')!r}, 'w'), fcntl.LOCK_EX)")
    assert_fell_back(against(files, PYTEST, max_time=120), "hangs")


def test_a_command_that_drops_the_environment_and_sleeps_alternates(against):
    assert_fell_back(against(project("pass"), f'env -i PATH="$PATH" {PYTEST} --benchmark-max-time 0.4'), "waiting")


@pytest.mark.parametrize(("fault", "message"), [("os._exit(7)", "exit code 7"), ("time.sleep(600)", "more than 6")])
def test_a_head_that_dies_or_hangs_after_its_plain_run_is_an_error(against, tmp_path, fault, message):
    mark = f"pathlib.Path({str(tmp_path / 'ran')!r})"
    files = project(f"IS_HEAD and ({fault} if {mark}.exists() else {mark}.touch())")
    done = against(files, PYTEST, "--timeout", 6)
    assert (done.code, message in done.err) == (2, True)


def test_a_base_that_dies_after_its_plain_run_is_never_a_clean_pass(against, tmp_path):
    mark = f"pathlib.Path({str(tmp_path / 'ran')!r})"
    done = against(project(f"IS_HEAD or (os._exit(7) if {mark}.exists() else {mark}.touch())"), PYTEST)
    assert "exit code 7" in done.json["base_failure"]
    assert (done.code, done.json["unchecked"]) == (2, 1)


def test_the_timeout_does_not_count_waiting(against):
    # A side lives through its own naps and the other's, which is longer than the timeout.
    naps = "import time, pytest\n@pytest.mark.parametrize('n', range(4))\ndef test_nap(benchmark, n):\n"
    naps += "    benchmark.pedantic(time.sleep, (1,))"
    done = against(QUICK_PYTEST | {"test_kiln.py": naps}, PYTEST, "--timeout", 7.5, "--retries", 0)
    assert (fallbacks(done), set(methods(done).values())) == ("", {"lockstep"})


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_neither_side_outlives_the_gate(origin, tmp_path, number, code):
    files = project(f"IN_TURNS and pathlib.Path({str(tmp_path)!r}, f'{{os.getpid()}}.pid').touch()", 0.2)
    save({name: on_side(text, "base") for name, text in files.items()})
    git("add", "--all")
    commit()
    job = spawn("run", "--against", "HEAD", "--", PYTEST)
    while len(sides := list(Path(tmp_path).glob("*.pid"))) < 2 and job.poll() is None:
        time.sleep(0.02)
    job.send_signal(number)
    assert "Traceback" not in job.communicate()[1]
    assert (job.returncode, len(sides)) == (code, 2)
    assert eventually(lambda: all(is_gone(side.stem) for side in sides))


def test_a_server_that_both_sides_use_is_used_by_one_at_a_time(against):
    with socket.create_server(("127.0.0.1", 0), backlog=100) as database:
        done = against(project(f"connection = socket.create_connection({database.getsockname()})"), PYTEST)
    assert_fell_back(done, "port or server")


def test_a_file_that_both_sides_keep_open_is_used_by_one_at_a_time(against, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE", str(tmp_path / "blocks"))
    assert_fell_back(against(project("file = open(os.environ['DATABASE'], 'a')"), PYTEST), "the same file")


def test_two_starts_of_npm_in_one_millisecond_may_share_a_log(against, tmp_path, monkeypatch):
    (tmp_path / "_logs").mkdir()
    monkeypatch.setenv("LOG", str(tmp_path / "_logs/2026-01-01T00_00_00_000Z-debug-0.log"))
    done = against(project("file = open(os.environ['LOG'], 'a')"), PYTEST)
    assert (fallbacks(done), set(methods(done).values())) == ("", {"lockstep"})


def test_a_command_that_drops_the_environment_takes_turns_by_slices(against):
    test = "def test_sum(benchmark):\n    benchmark(sum, range(<<5000|15000>>))"
    done = against(QUICK_PYTEST | {"test_kiln.py": test}, f"{PYTHON} -I -m pytest --benchmark-max-time 0.2")
    assert_caught_in_lockstep(done, ["test_sum"])
