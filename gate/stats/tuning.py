"""Every tuned number of the statistics, each with its reason. docs/method.md shows where they enter."""

# The baseline

MIN_RUNS = 6
"""Fewer runs say too little about a case's noise to block on."""
WINDOW = 100
"""Enough runs to show an event as rare as the default budget; older ones describe other runners."""
