"""Every tuned number of the statistics, each with its reason. docs/method.md shows where they enter."""

from typing import NamedTuple

# The baseline

MIN_RUNS = 6
"""Fewer runs say too little about a case's noise to block on."""
WINDOW = 100
"""Enough runs to show an event as rare as the default budget; older ones describe other runners."""
LEVEL_MEMORY = 5
"""The level averages about this many runs: real series wander, and a longer average lags behind them."""
LASTING_RUNS = 3
"""This many runs in a row make a new level. Two slow runners in a row are common."""
OUTLIER = 5.0
"""In deviations. Values are winsorised here, so that one of them cannot drag an estimate along."""

# Noise

NOISE_FLOOR = 0.005
"""No timing stays steadier than this, whatever its last runs showed."""
HALF_LIFE = 20
"""Runner pools change, so a run's weight halves after this many more."""
FAST_WEIGHT = 0.1
"""The weight of a fast run relative to a slow one. Unusually fast runs say little about how slow a run can be."""
SPIKE_QUANTILE = 0.9
"""Errors of a size that one run in ten reaches are ordinary, as on a pool with a rare slow machine."""
SPIKE_FACTOR = 10.0
"""An error this many times the ordinary ones is a spike. Below that lies the tail that causes false blocks."""
IGNORED_SPIKES = 2
"""Up to this many runs with a spike may be accidents, or a reverted slowdown. With more, spikes count as noise."""
LANDED = 2.0
"""In deviations. A newest run this much worse may be a slowdown that has just landed."""

# The other cases

RIDGE = 5.0
"""The ridge penalty, in runs. It keeps a regression on many cases from fitting accidental correlations."""
MOST_SET_ASIDE = 3
"""Up to this many changed cases are not used to predict the rest. If more changed, the machine is the likely cause."""
SUITE_WEIGHT = 1.15
"""The suite's score counts for a little more than a case's, since it is one test beside many."""
OWN_SHARE = 0.25
"""A share of the critical value.

The other cases' evidence counts only against a case that is this much slower by itself.
"""

# The critical value

TAIL_SHARE = 0.2
"""The runs whose worst score lies above the root mean square of them all. The tail starts there."""
TAIL_INDEX = 2.58
"""Twice as far out is 2 ** 2.58 times as rare. Public CI histories keep to their budget with this index."""
LARGEST_SCORE = 20.0
"""Past scores are winsorised here, so that a suite with wild runs still catches a gross slowdown."""
DEGREES_OF_FREEDOM_PER_RUN = 2 / 3
"""Degrees of freedom that a run gives, since mainly the slower half of them tells the noise."""
GROSS_CHANGE = 1.0
"""Twice the cost. Neither noise nor rounding lets that pass without a second look."""

# Measuring again

INDEPENDENCE_QUANTILE = 0.1
"""Attempts count as separate jobs when they differ more than this share of neighbouring past runs did."""
ATTEMPT_GAIN = 1.15
"""k independent attempts divide the critical value by k to this power, because a large error rarely repeats."""
SHARED_NOISE = 1 / 3
"""The share of the noise that no number of attempts removes, because they share a day, a build and a baseline."""
ATTEMPTS_PER_DISCARD = 4
"""For every this many attempts after the first, one more of the best attempts is discarded as a possible accident."""

# When a case is suspect, and when that stops the merge

LARGEST_UNSEEN_CHANGE = 0.2
"""A case is suspect unless a slowdown of this size is ruled out.

A lower bound would put a warning on most harmless changes on a shared runner.
"""
LARGE_CHANGE = 0.5
"""Code layout and other load seldom add 50%. From this size on, an undecided case can stop the merge."""
LARGE_CHANGE_ODDS = 4.0
"""Applies to an undecided case below twice the cost.

It stops the merge only if its evidence is within this factor of what a block needs. Noise is seldom both so large and
so clear.
"""

# Against the base


class NoiseModel(NamedTuple):
    """What is assumed of a method's noise before its rounds are seen. Widths are deviations of a logarithm."""

    usual: float
    """The standard deviation of one round, for a typical case in a typical job."""
    between_jobs: float
    between_cases: float
    noisy_shares: tuple[float, ...]
    """Equally likely guesses at the share of the cases that are far noisier than their suite."""
    outlier_share: float
    """The share of the rounds that are outliers."""
    outlier_size: float
    shared_shift: float
    """The machine can move all cases of a round by about this much."""
    min_change_in_one_round: float = LARGEST_UNSEEN_CHANGE
    """The smallest change that one round can block without stored ratios, since nothing then shows the noise."""
    between_days: float = 0.55
    """The most by which today's noise may differ from that of the stored ratios, however heavy their tails."""
    rounds_to_stop: int = 2
    """While measuring goes on, a slowdown is repeated before it is believed."""


NOISE_MODELS = {
    "lockstep": NoiseModel(0.014, 0.6, 0.35, (0.12,), 0.02, 0.2, 0.01),
    "together": NoiseModel(0.04, 0.9, 0.5, (0.1,), 0.05, 0.3, 0.04),
    "alternating": NoiseModel(0.1, 1.0, 0.5, (0.1,), 0.08, 0.4, 0.04),
    "values": NoiseModel(0.03, 0.6, 0.35, (0.002, 0.05, 0.25), 0.0005, 0.2, 0.04, min_change_in_one_round=0.18),
    "samples": NoiseModel(
        0.018, 0.45, 0.25, (0.001,), 0.0002, 0.2, 0.04, min_change_in_one_round=0.07, between_days=0.12
    ),
    "amounts": NoiseModel(0.008, 0.8, 0.6, (0.05,), 0.005, 0.2, 0.0, rounds_to_stop=1),
    "means": NoiseModel(0.06, 0.8, 0.5, (0.1,), 0.05, 0.7, 0.04, rounds_to_stop=3),
}
"""Three methods of taking rounds; files with bare values, or with samples that reveal a disturbed case; sizes and
counts; and means, which every stall moves. They are fitted to rounds of unchanged code and to public CI histories."""
LEAST_RARE_COST = 0.25
"""A mean blocks only if it rose this much more than the case's own statistic. Warm-up and stalls often add less."""
FEWEST_SAMPLES = 5
"""Fewer samples on a side have no quartiles to speak of, and count as a bare value."""
NOISY_CASE = (4.0, 0.6)
"""A noisy case has about this many times its suite's noise, with this width."""
LEAST_BETWEEN_DAYS = 0.1
"""The least width by which today's noise may differ from that of the stored ratios."""
REAL_CHANGES = 0.03
"""The share of stored ratios that are real changes, and no noise."""
REAL_CHANGE_SIZES = (0.03, 1.0)
"""Most real changes lie between these log ratios."""
KINDS_OF_COMMIT = (
    (0.88, 0.02, 0.02, 0.0),
    (0.03, 0.35, 0.02, 0.0),
    (0.03, 0.02, 0.35, 0.0),
    (0.02, 0.97, 0.01, 0.0),
    (0.02, 0.01, 0.97, 0.0),
    (0.02, 0.04, 0.04, 0.9),
)
"""The chance of each kind, and the shares of its cases that get slower, get faster, and change by one common factor."""
FEWEST_PEERS = 8
"""Fewer cases show no shared shift, since half of them may really have changed."""
LIKELY_SLOWER = 0.05
"""Repeated rounds above `min_change` are suspect if the chance that nothing is slower is below this."""
NEAR_MIN_CHANGE = 0.2
"""While the change may lie on either side of `min_change` with this chance, the case is not settled."""
EARLY_STOP_ODDS = 20.0
"""Measuring stops for a slowdown once its evidence is this many times what a block needs.

The margin makes up for testing after every round.
"""
WORTH_FINDING = 5 / 3
"""Measuring aims to find this multiple of `min_change`: 5% by default."""
MISSED_BY_STOPPING = 0.06
"""A case needs no more rounds once the chance of such a slowdown is this small."""
CLEARLY_SMALL = 0.8
"""To stop measuring, the estimate must also be below this share of `min_change`, unless it is very precise."""
MEMORY_WEIGHT = 0.1
"""A secondary size or count gets this much of a time's share of the budget. Most of them hardly vary."""

# Shifts and drift

SHORTEST_LEVEL = 5
"""A past level, or a rise, must last this many runs.

A runner pool can assign the same unusual machine four times in a row.
"""
SHIFT_CRITICAL = 6.0
"""In standard errors. High, since the place was picked from hundreds and neighbouring runs are correlated."""
SMALLEST_SHIFT = 0.01
"""Smaller shifts are not listed. Nobody acts on them, and a very steady case would have many."""
DRIFT_FIT = 0.7
"""A slope must leave at most this share of what the best single step leaves unexplained, or it is a step."""
