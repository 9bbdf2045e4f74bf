"""The command line's parser. Each command's module adds its own arguments."""

from argparse import ArgumentParser

from gate import __version__
from gate.cli import action, backtest, bisect, check, compare, history, import_, init, read, record, report, run

COMMANDS = (check, run, record, read, compare, bisect, history, backtest, import_, report, init, action)


def parser() -> ArgumentParser:
    """The parser; a parsed command line has its handler in `command`."""
    top = ArgumentParser(
        prog="speed-gate",
        description="Keeps slow pull requests from merging.",
        epilog="Exit code 0: pass. 1: regression. 2: no verdict.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"speed-gate {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        module.add(commands)
    return top
