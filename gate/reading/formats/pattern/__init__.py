"""A home-made harness, whose lines `pattern` and `patterns` in thresholds.yaml describe."""

from gate.reading.protocol import Format

FORMAT = Format("pattern", forms=())
