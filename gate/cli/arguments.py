"""Every command and flag."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from gate import __version__
from gate.cli import commands
from gate.harnesses import FORMATS
from gate.history import DEFAULT

_RESULTS = "files or globs that a harness wrote; - is standard input"


def parser() -> ArgumentParser:
    """The parser; a parsed command line has its handler in `command`."""
    top = ArgumentParser(
        prog="speed-gate",
        description="Keeps slow pull requests from merging.",
        epilog="Exit code 0: pass. 1: regression. 2: no verdict.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"speed-gate {__version__}")
    names = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: Callable[[Namespace], int], summary: str) -> ArgumentParser:
        # Abbreviated flags would become part of the contract, and the next flag would break them.
        sub = names.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        sub.set_defaults(command=handler)
        return _common(sub) if name != "action" else sub

    sub = _verdict(command("check", commands.check, "judge results against limits and history"))
    sub.add_argument("results", nargs="+", metavar="RESULTS", help=_RESULTS)
    sub.add_argument("--base", action="append", default=[], metavar="FILE", help="the base commit's results, same job")

    sub = _verdict(command("run", commands.run, "run the harness and judge it, measuring again before it blocks"))
    sub.add_argument("harness", nargs="+", metavar="COMMAND", help="the harness's command line, after --")
    sub.add_argument(
        "--results", action="append", default=[], metavar="FILE", help="what it writes (default: its output)"
    )
    sub.add_argument("--retries", type=int, default=2, metavar="N", help="further attempts at most (default: 2)")
    sub.add_argument("--timeout", type=float, metavar="SECONDS", help="how long one run of the harness may take")
    sub.add_argument("--against", metavar="REF", help="also measure this commit, in a temporary worktree")
    sub.add_argument("--setup", metavar="COMMAND", help="a shell command to run first, in each tree")

    sub = _writing(command("record", commands.record, "add results to the history"))
    sub.add_argument("results", nargs="+", metavar="RESULTS", help=_RESULTS)
    sub.add_argument("--commit", metavar="SHA", help="what was measured (default: the results' commit, or HEAD)")

    sub = command("read", commands.read, "print any harness's output as results.json")
    sub.add_argument("results", nargs="+", metavar="RESULTS", help=_RESULTS)

    sub = command("backtest", commands.backtest, "replay the history through the gate")
    style = sub.add_mutually_exclusive_group()
    style.add_argument("--suggest", action="store_true", help="print a thresholds.yaml whose limits fit the noise")
    style.add_argument("--json", action="store_true", help="print the findings as JSON")

    sub = _writing(command("import", commands.import_, "bring in another tool's history"))
    sub.add_argument("source", nargs="+", metavar="SOURCE", help="data.js, git:BRANCH[:PATH], a folder, or comments")

    sub = command("report", commands.report, "write the history as a static page")
    sub.add_argument("results", nargs="*", metavar="RESULTS", help="a candidate run to draw on top")
    sub.add_argument("--out", required=True, metavar="DIR", help="the folder for index.html")

    sub = command("init", commands.init, "write thresholds.yaml and a workflow")
    sub.add_argument("results", nargs="?", metavar="RESULTS", help="a file that the harness wrote")
    sub.add_argument("--run", metavar="COMMAND", help="the harness's command line (default: a guess from the results)")
    sub.add_argument("--force", action="store_true", help="overwrite the files if they exist")

    command("action", commands.action, "run as the GitHub Action, from INPUT_* and GITHUB_* variables")
    return top


def _common(sub: ArgumentParser) -> ArgumentParser:
    group = sub.add_argument_group("common options")
    group.add_argument("--thresholds", metavar="FILE", help="default: thresholds.yaml, if there is one")
    group.add_argument(
        "--history", default=DEFAULT, metavar="WHERE", help=f"a folder or git:BRANCH (default: {DEFAULT})"
    )
    group.add_argument("--format", metavar="NAME", help=f"detected by default; one of {', '.join(FORMATS)}")
    group.add_argument("--suite", metavar="NAME", help="keeps this suite's history apart from others")
    group.add_argument("--machine", metavar="NAME", help="default: what the results say, or this CPU")
    group.add_argument("--better", choices=("lower", "higher"), help="for a file that cannot say")
    return sub


def _verdict(sub: ArgumentParser) -> ArgumentParser:
    style = sub.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="print the verdict as JSON")
    style.add_argument("--markdown", action="store_true", help="print the pull request comment")
    sub.add_argument("--partial", action="store_true", help="a subset: a case with a limit may be absent")
    return sub


def _writing(sub: ArgumentParser) -> ArgumentParser:
    sub.add_argument("--push", action="store_true", help="write to the remote's branch, not the local one")
    return sub
