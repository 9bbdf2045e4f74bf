"""Every tuned number of the statistics, each with its reason. docs/method.md shows where they enter."""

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
"""Of a fast run, against a slow one. Good luck says little about how bad the luck can get."""
FREAK_QUANTILE = 0.9
"""Errors of a size that one run in ten reaches are ordinary, as on a pool with a rare slow machine."""
FREAK_FACTOR = 10.0
"""An error this many times the ordinary ones is a freak. Below that lies the tail that causes false blocks."""
FORGIVEN_FREAKS = 2
"""So many runs with a freak may be accidents, or a reverted slowdown. More are a habit of the suite."""
LANDED = 2.0
"""In deviations. A newest run this much worse may be a slowdown that has just landed."""

# The other cases

RIDGE = 5.0
"""The ridge penalty, in runs. It keeps a regression on many cases from fitting their chance likeness."""
MOST_SET_ASIDE = 3
"""So many changed cases are kept from predicting the rest. More of them look like the machine's doing."""
SUITE_WEIGHT = 1.15
"""The suite's score counts for a little more than a case's, since it is one test beside many."""
OWN_SHARE = 0.25
"""Of the critical value. A case is blamed on the others' evidence only if it is this much slower by itself."""

# The critical value

TAIL_SHARE = 0.2
"""The runs whose worst score lies above the root mean square of them all. The tail starts there."""
TAIL_INDEX = 2.6
"""Twice as far out is 2 ** 2.6 times as rare. Public CI histories keep to their budget with this index."""
LARGEST_SCORE = 20.0
"""Past scores are winsorised here, so that a suite with wild runs still catches a gross slowdown."""
FREEDOM_PER_RUN = 2 / 3
"""Degrees of freedom that a run gives, since mainly the slower half of them tells the noise."""
GROSS_CHANGE = 1.0
"""Twice the cost. Neither noise nor rounding lets that pass without a second look."""

# Measuring again

APART_QUANTILE = 0.1
"""Attempts count as separate jobs when they differ more than this share of neighbouring past runs did."""
ATTEMPT_GAIN = 1.15
"""k separate attempts divide the critical value by k to this power: heavy tails rarely strike twice."""
SHARED_LUCK = 1 / 3
"""What is left of the noise after any number of attempts, which share a day, a build and a baseline."""
ATTEMPTS_PER_LUCKY = 4
"""After so many attempts, one lucky one no longer clears a case; after twice as many, two do not."""

# Against the base

ASSUMED_NOISE = 0.035
"""How far two processes of the same code differ on a shared runner, until the data says otherwise."""
ASSUMED_NOISE_FREEDOM = 4
"""That assumption counts for as much as this many measurements."""
LEAST_PRIOR_NOISE = 0.015
"""However quiet the other cases are, the one at hand may be the suite's noisy one."""
FEWEST_PEERS = 8
"""Fewer cases say nothing about one another, since half of them may really have changed."""
NOISIEST_PEER = 2.0
"""The fastest cases may show up to this many times the usual scatter. More is taken for real speed-ups."""
BARE_FREEDOM = 2
"""One bare value a side says nothing about its noise, so its tails are a Student t's with this few."""
BARE_TAIL_INDEX = 0.5
"""It grows by one with every tenfold number of bare cases. That holds the budget where their noise is very unequal."""
MOST_PRIOR_FREEDOM = 7
"""Cases differ, so beside a case's own rounds and runs the others count for no more than this many."""
MOST_FREEDOM = 50
"""However much is known, the tails stay as heavy as a Student t's with this many degrees of freedom."""

# Shifts and drift

SHORTEST_LEVEL = 5
"""With hindsight a level, or a rise, must last so long: a pool deals the same odd machine four times running."""
HINDSIGHT_CRITICAL = 6.0
"""In standard errors. High, since the place was picked from hundreds and neighbouring runs are correlated."""
SMALLEST_SHIFT = 0.01
"""Nobody acts on less, and a very quiet case would list many."""
DRIFT_FIT = 0.7
"""A slope must leave at most this share of what the best single step leaves unexplained, or it is a step."""

# Rounds of base and head; docs/lockstep.md shows where these enter

LEAST_ROUNDS = 2
"""One round says nothing of how fresh processes differ."""
FIRST_LOOK = 3
"""With one degree of freedom a t-test proves nothing, so no budget is spent before the third round."""
SPENDING_ROUNDS = 6
"""Half of the budget is spent within this many looks, which is when a real slowdown usually shows."""
FEW_ROUNDS = 4
"""Below this, a case's own variance is too uncertain for an interval. The default time always allows this many."""
MOST_ROUNDS = 100
"""What is left after so many is a steady difference, which more rounds do not change."""
ROUNDS_PER_TRIM = 8
"""One round in this many is trimmed from each end: about as often as a wild one comes on a busy runner."""
CLEARING_DOUBT = 0.08
"""A case needs no more rounds once the chance is this small that it is slower by `min_change`."""
EARLY_BLOCK_DOUBT = 0.2
"""Before its time is up, a case blocks only if the chance is this small that its change is below `min_change`."""
POOLED_CASES = 3
"""Fewer cases have no typical noise."""
POOLED_FREEDOM = 3.0
"""The suite's typical noise counts as this many rounds of a case's own: cases differ about threefold."""
ASSUMED_SPREAD = {"lockstep": 0.05, "together": 0.10, "alternating": 0.30}
"""The spread of a round for a noisy case on a noisy runner, by method."""
ASSUMED_FREEDOM = 4.0
"""That guess counts as this many rounds, which leaves it a heavy tail."""
