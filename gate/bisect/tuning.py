"""The tuned numbers of bisecting, each with its reason."""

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
