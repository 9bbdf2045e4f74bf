"""Replays a history through the same check that a pull request gets. Pure."""

from gate.backtest.replay import Backtest, Block, CaseSummary, Cause, replay
from gate.backtest.suggest import suggest

__all__ = ["Backtest", "Block", "CaseSummary", "Cause", "replay", "suggest"]
