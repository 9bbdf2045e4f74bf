"""The tuned numbers of profiling, each with its reason."""

MOST_CASES = 3
"""A comment has no room for more profiles, and one cause often slows many cases."""
DEFAULT_SECONDS = 180
"""For all cases together, without --max-time."""
RUN_SECONDS = 15
"""A run that is narrowed to one case is stopped after this long. JMH would take 500 seconds by default."""
RECORDINGS = (3, 8)
"""The least and most recordings of each side. Three show their noise, and more than eight add little."""
QUICK_SECONDS = 15
"""Once a case has taken this long, two recordings of each side are enough if they explain the slowdown."""
LEAST_WORK = 0.25
"""A profiler is used further if it saw this share of the time that the best one saw in the project's code."""
SINGLE_RECORDING_NOISE = 0.05
"""The relative error that is assumed for a function's share when there was time for only one recording."""
GAIN_DOUBT = 0.01
"""A function is named when noise would give it such a gain this rarely. A wrong name costs only a look."""
LEAST_GAIN = 0.05
"""A function that explains less than this share of the slowdown is not worth a look."""
EXPLAINED = 0.8
"""Profiling stops when the named functions explain this share of the slowdown. Less could hide a second cause."""
