"""False stops, catches and cost on made-up machines. `pytest -m simulation -s` prints the table of docs/method.md."""

import pytest

from tests.rounds.support import ALTERNATING, BUSY, GO, QUIET, WHOLE, average

pytestmark = pytest.mark.simulation


@pytest.mark.parametrize(
    ("machine", "cases", "trials", "caught", "costs"),
    [
        pytest.param(QUIET, 8, 600, (0.9, 0.95), (3, 5), id="quiet-8"),
        pytest.param(QUIET, 80, 150, (0.9, 0.95), (3, 5), id="quiet-80"),
        pytest.param(QUIET, 800, 30, (0.9, 0.95), (3, 5), id="quiet-800"),
        pytest.param(BUSY, 8, 450, (0.7, 0.95), (3.5, 5), id="busy-8"),
        pytest.param(GO, 8, 600, (0.4, 0.8), (5, 6), id="go-8"),
        pytest.param(WHOLE, 8, 300, (0.75, 0.95), (5, 7), id="whole-8"),
    ],
)
def test_harmless_commits_pass_cheaply_and_slowdowns_are_caught(machine, cases, trials, caught, costs):
    harmless = average(trials, machine, cases)
    five, ten = (average(trials // 3, machine, cases, slower) for slower in (0.05, 0.1))
    print(
        f"\nstopped {harmless.stopped:.1%}, suspect {harmless.suspect:.0%}, caught {five.caught:.0%} and "
        f"{ten.caught:.0%}, plain runs {harmless.cost:.1f}, {five.cost:.1f} and {ten.cost:.1f}"
    )
    assert harmless.stopped <= 0.02 and harmless.suspect <= 0.1
    assert five.caught >= caught[0] and ten.caught >= caught[1]
    assert harmless.cost <= costs[0] and ten.cost <= costs[1]


@pytest.mark.parametrize(("most_rounds", "most_stopped"), [(2, 0.03), (4, 0.02), (40, 0.02)])
def test_few_harmless_commits_are_stopped_by_whole_runs_on_a_noisy_machine(most_rounds, most_stopped):
    stopped = average(400, ALTERNATING, 8, most_rounds=most_rounds).stopped
    print(f"\nstopped {stopped:.1%}")
    assert stopped <= most_stopped
