"""The command line. Exit 0: pass. 1: regression. 2: no verdict."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from gate.cli.arguments import parser
from gate.model import GateError
from gate.render.words import clean


def program() -> int:
    """`main` for a process of its own, in which the collector would only walk scipy's modules again and again."""
    gc.set_threshold(200_000)
    code = main()
    gc.freeze()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    for stream in sys.stdout, sys.stderr:
        # A pipe on Windows is not UTF-8 by default, and could not carry ✔️.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = parser().parse_args(argv)
    try:
        code: int = arguments.command(arguments)
        sys.stdout.flush()
    except GateError as error:
        print(f"speed-gate: {clean(str(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except OSError as error:
        print(f"speed-gate: {clean(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("speed-gate: interrupted", file=sys.stderr)
        return 130
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        # Python's own exit code for a crash is 1, which would read as a regression.
        where = "run it again with PYTHONDEVMODE=1, and report the traceback"
        print(f"speed-gate: internal error ({clean(repr(error), 300)}); {where}", file=sys.stderr)
        return 2
    return code
