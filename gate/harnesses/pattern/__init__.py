"""A home-made harness, whose lines `pattern` and `patterns` in thresholds.yaml describe."""

from gate.harnesses.protocol import Harness, Recipe

HARNESS = Harness("pattern", forms=(), recipe=lambda _: Recipe(prints=True))
