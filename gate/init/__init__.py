"""`speed-gate init`: finds a project's benchmarks, tries them, and writes a first workflow and thresholds.yaml."""
