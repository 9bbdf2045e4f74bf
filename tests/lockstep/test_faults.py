"""What happens where two sides cannot be alive together, or one of them hangs or dies."""

import signal
import socket
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.sides import PYTEST, QUICK_PYTEST, fallbacks, methods, on_side, save, slower
from tests.support import commit, git, spawn

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell, locks and signals")

TEST = """
import contextlib, fcntl, os, pathlib, socket, time
IS_HEAD = <<False|True>>
IN_TURNS = "SPEED_GATE_CASES" in os.environ

def test_nap(benchmark):
    {}
    benchmark(time.sleep, {})
"""


def project(preparation, nap="<<0.002|0.012>>"):
    return QUICK_PYTEST | {"test_kiln.py": TEST.format(preparation, nap)}


def assert_fell_back(done, why):
    assert (done.code, methods(done), slower(done)) == (1, {"test_nap": "alternating"}, {"test_nap"})
    assert "Alternating rounds stood in for lockstep with 'test_nap'" in fallbacks(done)
    assert why in fallbacks(done)


@pytest.mark.parametrize(
    ("guard", "why"), [("nullcontext()", "did not reach it"), ("suppress(OSError)", "the same port")]
)
def test_sides_that_want_one_port_alternate(against, guard, why):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    assert_fell_back(
        against(project(f"with contextlib.{guard}: server = socket.create_server({address})"), PYTEST), why
    )


def test_sides_that_want_one_lock_alternate(against, tmp_path):
    files = project(f"fcntl.flock(lock := open({str(tmp_path / 'lock')!r}, 'w'), fcntl.LOCK_EX)")
    assert_fell_back(against(files, PYTEST, "--timeout", 12, max_time=120), "hung")


def test_a_command_that_drops_the_environment_alternates(against):
    assert_fell_back(against(project("pass"), f'env -i PATH="$PATH" {PYTEST}'), "did not load")


@pytest.mark.parametrize(("fault", "message"), [("os._exit(7)", "exit code 7"), ("time.sleep(600)", "more than 10")])
def test_a_head_that_dies_or_hangs_after_its_plain_run_is_an_error(against, tmp_path, fault, message):
    mark = f"pathlib.Path({str(tmp_path / 'ran')!r})"
    files = project(f"IS_HEAD and ({fault} if {mark}.exists() else {mark}.touch())", 0.002)
    done = against(files, PYTEST, "--timeout", 10)
    assert (done.code, message in done.err) == (2, True)


def test_a_base_that_dies_after_its_plain_run_is_never_a_clean_pass(against, tmp_path):
    mark = f"pathlib.Path({str(tmp_path / 'ran')!r})"
    done = against(project(f"IS_HEAD or (os._exit(7) if {mark}.exists() else {mark}.touch())", 0.002), PYTEST)
    assert "exit code 7" in done.json["base_failure"]
    assert done.json["unchecked"] == 1


def test_the_timeout_does_not_count_waiting(against):
    # A side lives through its own naps and the other's, which is longer than the timeout.
    naps = "import time, pytest\n@pytest.mark.parametrize('n', range(6))\ndef test_nap(benchmark, n):\n"
    naps += "    benchmark.pedantic(time.sleep, (1,))"
    done = against(QUICK_PYTEST | {"test_kiln.py": naps}, PYTEST, "--timeout", 11.5, "--retries", 2, max_time=15)
    assert (fallbacks(done), set(methods(done).values())) == ("", {"lockstep"})


def test_an_interrupt_leaves_neither_side_alive(origin, tmp_path):
    files = project(f"IN_TURNS and pathlib.Path({str(tmp_path)!r}, f'{{os.getpid()}}.pid').touch()", 0.2)
    save({name: on_side(text, "base") for name, text in files.items()})
    git("add", "--all")
    commit()
    job = spawn("run", "--against", "HEAD", "--", PYTEST)
    while len(sides := list(Path(tmp_path).glob("*.pid"))) < 2 and job.poll() is None:
        time.sleep(0.02)
    job.send_signal(signal.SIGTERM)
    assert "Traceback" not in job.communicate()[1]
    assert (job.returncode, len(sides)) == (130, 2)
    assert not [side for side in sides if is_alive(int(side.stem))]


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
