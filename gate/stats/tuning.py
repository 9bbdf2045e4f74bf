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

# Taking rounds; docs/lockstep.md shows where these enter

SLICE_SECONDS = 0.003
"""Far shorter than the spells in which a shared core keeps one speed, and far longer than two signals take."""
LONGEST_TURN_SECONDS = 0.03
"""With longer calls, time slices bring the two sides closer together than waiting between calls does."""
LEAST_SLICED_SECONDS = 0.3
"""A command that is quicker than this is mostly start-up, and whole runs of it cost little."""
LEAST_SLICED_CASE_SECONDS = 0.04
"""In a shorter case, one slice more or less is as much noise as whole runs have."""
LEAST_BUSY_SHARE = 0.3
"""A plain run that uses a processor for less of its time mostly waits. A loaded machine still gives it more."""
MOST_IDLE_SHARE = 0.08
"""A side that has nothing to run in more of its slices waits for something, which slices count at half its length."""
MOST_WORK_WHILE_WAITING = 0.4
"""Above this share of a core, a waiting side's threads disturb the other side. A garbage collector uses less."""
CHEAP_RUN_SECONDS = 1.5
"""A plain run of the base is always worth this much, since it gives a time that the comment can quote."""
AGREEMENT = (0.04, 0.25)
"""The least and the most by which narrowed rounds may differ from whole ones, as a log ratio."""
AGREEMENT_DEVIATIONS = 4.0
"""Between these two, that margin is this many times the noise of a whole round."""
FEWEST_CASES_FOR_NOISE = 4
"""With fewer, one changed case would set the suite's noise."""
LARGEST_LAYOUT_EFFECT = 0.3
"""A larger slowdown is not laid on code layout. One public project saw identical work 26% apart."""
CONFIRMING = (2, 0.6)
"""Aligned builds confirm a slowdown if this many rounds show this share of it."""
PLAIN_RUNS = (2.9, 7.0, 7.0)
"""The default time, in plain runs: for a case that looks unchanged, one that looks slower, and much slower."""
LEAST_ROUNDS_BY_DOUBT = (1, 4, 12)
"""By default, those three kinds of case get this many rounds however long that takes."""
SHARE_FOR_SLIGHT_DOUBTS = 0.6
"""The rest of --max-time is kept for the cases that look slower."""
LEAST_SECONDS = 10.0
"""The least default time, for a harness whose plain run is mostly start-up."""

# Bisecting and profiling; docs/causes.md shows where these enter

BISECT_RUNS = 40
"""The default time, in plain runs of the harness: about three searches of a few dozen commits."""
LEAST_BISECT_SECONDS = 120.0
"""The least default time, since checking commits out takes longer than a very quick harness."""
CLEAR_READING = 2.5
"""Readings steer the search once they are this many standard errors from halfway; a wrong turn costs only time."""
MOST_READINGS = 5
"""A commit that still reads as halfway lies between two slowdowns, and either way leads to one."""
UNEXPLAINED = 0.03
"""Less than this, left over from a slowdown, is within the error of the two estimates."""
RECORDING_SECONDS = 1.5
"""Of one profile of one side: Go's profiler takes a hundred samples a second."""
RECORDINGS = (3, 8)
"""The least and most profiles of each side. Three show their noise; eight keep a case under half a minute."""
GAIN_DOUBT = 0.01
"""A function is named when noise would give it such a gain this rarely. A wrong name costs only a look."""
LEAST_GAIN = 0.05
"""A function that explains less than this share of the slowdown is not worth a look."""
EXPLAINED = 0.8
"""Profiling stops when the named functions explain this share of the slowdown. Less could hide a second cause."""
