"""Talking to the runner: workflow commands on standard output, and the files for outputs and the summary."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

SUMMARY_BYTES = 1_000_000
"""GitHub drops a summary of more than 1 MiB whole."""

Level = Literal["error", "warning", "notice"]
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotate(level: Level, message: str, title: str = "speed-gate", file: str = "", line: int | None = None) -> None:
    """Show `message` in the log and on the run's page. Every argument may be untrusted."""
    properties = {"title": title[:200], "file": file, "line": str(line or "")}
    listed = ",".join(f"{key}={value.translate(_PROPERTY)}" for key, value in properties.items() if value)
    command = f"::{level} {listed}::{message[:4000].translate(_MESSAGE)}"
    # The runner's older syntax is honoured anywhere in a line.
    print(command.replace("##[", "## ["), flush=True)


@contextmanager
def commands_stopped() -> Iterator[None]:
    """Inside this block, the runner does not treat anything that is printed as a workflow command."""
    resume = secrets.token_hex(16)
    print(f"::stop-commands::{resume}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{resume}::", flush=True)


def set_output(env: Mapping[str, str], name: str, value: str) -> None:
    """Set one of the step's outputs."""
    end = secrets.token_hex(16)
    _append(env.get("GITHUB_OUTPUT"), f"{name}<<{end}\n{value}\n{end}\n" if "\n" in value else f"{name}={value}\n")


def add_summary(env: Mapping[str, str], markdown: str) -> None:
    """Add to the job's summary."""
    _append(env.get("GITHUB_STEP_SUMMARY"), markdown + "\n")


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("a", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(text)
