"""Runs the user's harness, again if need be, and beside the base commit if asked."""

from gate.measure.plan import MAX_RETRIES, Plan

__all__ = ["MAX_RETRIES", "Plan"]
