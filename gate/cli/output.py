"""What the commands print: results on standard output, and all else on standard error."""

import json
import os
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from gate.redaction import Redactor
from gate.status import note

if TYPE_CHECKING:
    from gate.model.verdict import Verdict


def print_json(data: object) -> None:
    """Indented JSON that is also harmless in a CI log."""
    print(json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False).replace("##[", "#\\u0023["))


def print_verdict(verdict: "Verdict", arguments: Namespace) -> int:
    """Print it in the form that was asked for, and return its exit code."""
    redactor = Redactor.from_environment()
    if arguments.json:
        print_json(redactor.hide(verdict).to_dict())
    elif arguments.markdown:
        from gate.output.markdown import comment

        print(comment(redactor.publishable(verdict)), end="")
    else:
        from gate.output.terminal import table

        print(table(verdict, colour=_colour()))
    if broken := [case for case in verdict.cases if case.blocks and not case.worse]:
        from gate.output.advice import advice
        from gate.output.reasons import reason

        more = f" ({len(broken) - 1:,} more like it.)" if len(broken) > 1 else ""
        sys.stdout.flush()
        note(f"{broken[0].label}: {reason(broken[0])} {advice(broken[0], verdict)}{more}")
    return verdict.exit_code


def _colour() -> bool:
    return not os.environ.get("NO_COLOR") and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
