"""Stores runs, and picks the ones that are a fair baseline. docs/history.md describes the format."""

DEFAULT = "git:speed-history"
