"""Which thread is moved to the shared core, which is core 0 here."""

from gate.measure.methods.shared_core import SharedCore
from gate.measure.methods.threads import Thread


def thread(process, *, parent=1, runnable=True, core=1):
    return Thread(process, process, parent, 10, runnable, stopped=False, core=core, name=f"program{process % 100}")


def strays(*slices):
    shared, found = SharedCore(0), []
    for threads in slices:
        shared.see(threads)
        found.append(shared.stray())
    return found


def test_a_process_is_moved_only_once_it_has_had_a_slice_to_count_its_cores():
    assert strays([thread(10)], [thread(10)], [thread(10, core=0)]) == [0, 10, 0]


def test_a_process_that_starts_programs_is_not_moved_until_it_has_stopped_doing_so():
    with_child = [thread(10, runnable=False), thread(11, parent=10)]
    found = strays(with_child, with_child, *[[thread(10)]] * 110)
    assert (found[:40], found[-1]) == ([0, 11] + [0] * 38, 10)


def test_a_program_that_is_started_again_and_again_is_moved_at_once():
    assert strays(*[[thread(process)] for process in range(110, 610, 100)]) == [0, 0, 0, 410, 510]


def test_parallel_work_is_not_moved():
    assert strays(*[[thread(10), thread(11)]] * 3) == [0, 0, 0]
