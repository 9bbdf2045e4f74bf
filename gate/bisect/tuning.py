"""The tuned numbers of bisecting, each with its reason."""

BISECT_RUNS = 40
"""The default time, in plain runs of the harness: about three searches of a few dozen commits."""
LEAST_BISECT_SECONDS = 120.0
"""The least default time, since checking commits out takes longer than a very quick harness."""
CLEAR_READING = 2.5
"""A reading decides the next step once it is this many standard errors from halfway. A mistake costs only time."""
MOST_READINGS = 5
"""A commit that still measures halfway after this many readings lies between two slowdowns.

Then either direction leads to one of them.
"""
UNEXPLAINED = 0.03
"""An unexplained part of a slowdown that is smaller than this is within the error of the two estimates."""
