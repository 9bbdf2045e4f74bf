"""The step's `with:` values. The fields of `StepInputs` are action.yml's inputs, and a test compares the two."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from gate.history import DEFAULT
from gate.model import GateError
from gate.model.errors import nearest, quote
from gate.model.rounds import METHODS, Method

MODES = ("auto", "check", "record", "ci-failed", "publish", "bisect")


@dataclass(frozen=True)
class StepInputs:
    """An empty input has its default, since that is what an unset expression gives."""

    results: tuple[str, ...] = ()
    run: str | None = None
    time: tuple[str, ...] = ()
    retries: int | None = None
    timeout: float | None = None
    against: str | None = None
    setup: str | None = None
    max_time: float | None = None
    method: Method | None = None
    profile: bool = False
    pass_env: tuple[str, ...] = ()
    working_directory: str | None = None
    thresholds: str | None = None
    format: str | None = None
    suite: str | None = None
    machine: str | None = None
    history: str = DEFAULT
    record_pull_requests: bool = False
    report: str | None = None
    alert: str | None = None
    bisect: bool = False
    mode: str = "auto"
    good: str | None = None
    bad: str | None = None
    advisory: bool = False
    skip: bool = False
    shard: str | None = None
    shards: tuple[str, ...] = ()
    label: str = "automerge"
    accept_label: str = "accept-slowdown"
    comment: str = "edit"
    notice: str = "CI failed when running job: {job}. PR label {label} has been removed"
    job_name: str | None = None
    token: str = field(default="", repr=False)

    @property
    def measures(self) -> bool:
        """Whether the gate starts the benchmarks itself."""
        return bool(self.run or self.time)


def read(env: Mapping[str, str]) -> tuple[StepInputs, list[str]]:
    """The inputs, and what is wrong with them. The valid ones are kept, since reporting a mistake needs them."""
    values: dict[str, Any] = {}
    mistakes = []
    for name in (spec.name for spec in fields(StepInputs)):
        if text := env.get(f"INPUT_{name.upper()}", "").strip():
            try:
                values[name] = _PARSERS.get(name, str)(text)
            except GateError as error:
                mistakes.append(f"the input '{name.replace('_', '-')}' is {quote(text)}; {error}")
    inputs = StepInputs(**values)
    return inputs, mistakes or _conflicts(inputs)


def _conflicts(inputs: StepInputs) -> list[str]:
    if inputs.mode in ("ci-failed", "publish") or inputs.skip:
        return []
    bisecting = inputs.mode == "bisect"
    two_trees = inputs.against or inputs.alert or bisecting
    rules = [
        (bisecting and not (inputs.measures and inputs.good), "'mode: bisect' needs the inputs 'run' and 'good'"),
        (
            not (inputs.results or inputs.measures),
            "there is nothing to judge; set the input 'results' or 'run', or 'time'",
        ),
        (
            inputs.time and (inputs.run or inputs.results),
            "the input 'time' needs no 'run' and no 'results'; remove them",
        ),
        (
            inputs.against and not inputs.measures,
            "the input 'against' needs 'run', the command that measures both sides",
        ),
        (
            inputs.setup and not (inputs.measures and two_trees),
            "the input 'setup' needs 'against', or 'alert' with 'run'; build in an earlier step instead",
        ),
        (
            inputs.shards and (inputs.measures or inputs.shard),
            "the input 'shards' only gathers; move 'run' and 'shard' to the matrix's job",
        ),
        (inputs.shard and inputs.alert, "a shard judges nothing; move 'alert' to the job that sets 'shards'"),
        (
            inputs.bisect and not bisecting and not (inputs.alert and inputs.measures),
            "the input 'bisect' needs 'alert' and 'run'; to search on demand, set 'mode: bisect'",
        ),
        ((inputs.good or inputs.bad) and not bisecting, "the inputs 'good' and 'bad' need 'mode: bisect'"),
    ]
    return [message for broken, message in rules if broken]


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            hint = f"did you mean {like!r}? " if (like := nearest(text, choices, cutoff=0.6)) else ""
            raise GateError(f"{hint}write one of {', '.join(choices)}")
        return text.lower()

    return parse


def _flag(text: str) -> bool:
    return _one_of("true", "false")(text) == "true"


def _retries(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise GateError("write a whole number, such as 2")
    return int(text)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]+)?", text) or not float(text):
        raise GateError("write a number of seconds above zero")
    return float(text)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def _variables(text: str) -> tuple[str, ...]:
    names = tuple(text.replace(",", " ").split())
    if not all(name.isidentifier() for name in names):
        raise GateError("write the variables' names alone, with commas between them")
    return names


def _names(text: str) -> tuple[str, ...]:
    """Also takes a JSON list, which is how an earlier job hands over a matrix."""
    if text.startswith("["):
        try:
            names = tuple(str(name).strip() for name in json.loads(text))
        except (ValueError, RecursionError):
            names = ()
    else:
        names = _lines(text.replace(",", "\n"))
    if not names:
        raise GateError("write the shards' names with commas between them, or as a JSON list")
    return tuple(dict.fromkeys(names))


_PARSERS: Mapping[str, Callable[[str], Any]] = {
    "results": _lines,
    "time": _lines,
    "retries": _retries,
    "timeout": _seconds,
    "max_time": _seconds,
    "method": _one_of(*METHODS),
    "profile": _flag,
    "pass_env": _variables,
    "record_pull_requests": _flag,
    "alert": _one_of("pull-request", "issue"),
    "bisect": _flag,
    "mode": _one_of(*MODES),
    "advisory": _flag,
    "skip": _flag,
    "shards": _names,
    "comment": _one_of("edit", "new", "problems"),
}
