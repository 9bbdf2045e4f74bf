"""For each language: how to find its benchmarks, build one side and run them briefly."""
