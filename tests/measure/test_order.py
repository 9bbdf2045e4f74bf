"""Which of two waiting sides runs next."""

from gate.measure.methods.order import Position, next_to_run


def at(*names, begun=False, **more):
    position = Position()
    for name in names:
        position.arrive(name)
    position.begun = begun
    vars(position).update(more)
    return position


def test_the_side_that_has_had_less_time_runs():
    assert next_to_run([at("a", seconds=0.2), at("a", seconds=0.1)]) == [1]


def test_progress_outweighs_time_so_that_both_sides_end_together():
    assert next_to_run([at("a", seconds=0.2, progress=0.3), at("a", seconds=0.1, progress=0.5)]) == [0]


def test_a_side_that_has_finished_a_case_waits_until_the_other_has_too():
    assert next_to_run([at("a", name=None), at("a", begun=True)]) == [1]
    assert next_to_run([at("a", name=None), at("a", name=None)]) == [0, 1]


def test_no_case_begins_while_the_other_side_is_between_cases():
    assert next_to_run([at("a", "b"), at("a", name=None)]) == [1]


def test_a_case_that_the_other_side_lacks_or_has_passed_runs_alone():
    assert next_to_run([at("b", coming={"b"}), at("new", seconds=9.0)]) == [1]
    assert next_to_run([at("a", seconds=9.0), at("a", "b")]) == [0]


def test_a_second_visit_to_a_case_is_paired_with_the_others_second():
    assert next_to_run([at("a", "a", seconds=0.2), at("a", "a", seconds=0.1)]) == [1]
    assert next_to_run([at("a", seconds=0.2), at("a", "a", seconds=0.1)]) == [0]


def test_one_side_goes_on_when_the_other_has_ended():
    assert next_to_run([Position(ended=True), at("a")]) == [1]
    assert next_to_run([Position(ended=True), at("a", name=None)]) == [1]
