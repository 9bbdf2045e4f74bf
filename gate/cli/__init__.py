"""The command line. Exit 0: pass. 1: regression. 2: no verdict."""

import gc
import io
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence

from gate.cli.parser import parser
from gate.model import GateError
from gate.output.words import clean
from gate.status import note

_ONLY_JUDGING = {"check", "backtest", "report"}
"""These commands start no harness, so a variable that is set for them cannot affect a benchmark."""


def program() -> int:
    """`main` for a process of its own."""
    # Collect garbage less often. It would spend its time scanning scipy's modules, and free nothing.
    gc.set_threshold(200_000)
    if _ONLY_JUDGING.intersection(sys.argv[1:2]):
        # Our matrices are so small that threads cost more than they save.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    code = main()
    gc.freeze()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    for stream in sys.stdout, sys.stderr:
        # A pipe on Windows is not UTF-8 by default, and could not carry ✔️.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = sys.argv[1:] if argv is None else list(argv)
    arguments = parser().parse_args(words, Namespace(line=shlex.join(["speed-gate", *words])))
    try:
        code: int = arguments.command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (GateError, OSError) as error:
        note(str(error))
        return 2
    except KeyboardInterrupt:
        note("interrupted")
        return 130
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        # Python's own exit code for a crash is 1, which would read as a regression.
        where = "run it again with PYTHONDEVMODE=1, and report the traceback"
        note(f"internal error ({clean(repr(error), 300)}); {where}")
        return 2
    return code
