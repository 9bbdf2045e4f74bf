"""The tuned numbers of profiling, each with its reason."""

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
