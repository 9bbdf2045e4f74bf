"""Keeps secrets out of all that outlives the job: comments, issues, saved files, the report and the history.

A CI system masks secrets in its log and nowhere else. So known secrets are replaced wherever they occur, and text that
came from a program, which may hold unknown ones, is not published at all.
"""

import base64
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

from gate.model import Run

T = TypeVar("T")

SEE_THE_LOG = "the job's log has the error"
_SECRET_NAME = re.compile(
    r"(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|(?:^|_)(?:KEY|PASS|PAT|AUTH|JWT|DSN))(?:_|$)"
)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_RANDOM_WORD = re.compile(r"(?<![A-Za-z0-9])(?!(?:Benchmark|Test)[A-Z])[A-Za-z0-9]{20,}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SECRET_EXPRESSION = r"\$\{\{[^}\n]*(?:\bsecrets\b|github\.token)"
_SECRET_VARIABLE = re.compile(rf"([\w-]+)['\"]?[ \t]*:[^:\n]*?{_SECRET_EXPRESSION}")
_ONLY_A_VALUE = re.compile(r"\s*(?!(?:run|setup|time):)[\w-]+:\s*['\"]?\$\{\{[^}]*\}\}['\"]?\s*(?:#.*)?")
_QUOTATION = re.compile(r"""(?<![\w'"])(['"])((?:\\.|(?!\1).)*)\1(?!\w)""")
# A short word, a small number with its unit, or CamelCase. Keys and tokens have longer or more mixed parts.
_PLAIN_WORD = re.compile(r"[a-z]{1,14}|[A-Z]{1,8}|[0-9]{1,4}[a-zA-Z]{0,3}|[a-z]{0,14}(?:[A-Z][a-z]{2,14}){1,6}")
_LONGEST_PLAIN_QUOTATION = 60
_COMMAND_INPUTS = ("INPUT_RUN", "INPUT_SETUP", "INPUT_TIME")
_RUNNER_PREFIXES = ("GITHUB_", "RUNNER_", "SPEED_GATE_", "INPUT_")
# Names of fields, in verdicts, runs and shard files.
_MESSAGES = {"problems", "base_failure", "profile_note"}
_FREE_TEXT = {*_MESSAGES, "error", "note", "notes", "warnings", "needs_person", "text", "command"}
_SHORTEST_SECRET = 6
_FRAGMENT = 10
"""Messages shorten what they quote, so in free text this many characters of a secret are hidden too."""


class Redactor:
    """Knows the secrets of one environment, as far as they can be known."""

    def __init__(self, env: Mapping[str, str], workflows: str = "") -> None:
        self._env, self._workflows = env, workflows

    @classmethod
    def from_environment(cls) -> Self:
        """For this process. In a workflow, its files tell which values come from secrets."""
        files: Iterator[Path] = iter(())
        if "GITHUB_EVENT_NAME" in os.environ:
            roots = dict.fromkeys([Path(os.environ.get("GITHUB_WORKSPACE", ".")), Path.cwd(), *Path.cwd().parents])
            files = (path for root in roots for path in root.glob(".github/**/*.y*ml") if path.is_file())
        return cls(dict(os.environ), "\n".join(path.read_text("utf-8", "replace") for path in files))

    def hide(self, data: T) -> T:
        """Dataclasses or JSON, with each known secret replaced by a name such as `$API_KEY`."""
        return _mapped(data, self._hidden)

    def publishable(self, data: T) -> T:
        """The same, and also without the harness's errors, or any output or input that a message quotes."""

        def cleaned(text: str, key: str) -> str:
            if key == "error":
                return SEE_THE_LOG
            if key in _MESSAGES:
                return self.message(text)
            text = self._hidden(text, key)
            # A reader's warning or a harness's own line may hold a key that is in no variable.
            for word in _random_words(text) if key in ("warnings", "text") else ():
                text = text.replace(word, "***")
            return text

        return _mapped(data, cleaned)

    def message(self, text: str) -> str:
        """An error's first line. A quotation stays only if it is plain words, or the workflow has it too."""

        def shown(found: re.Match[str]) -> str:
            words = re.findall(r"[^\W_]+", found[2])
            is_plain = len(found[2]) <= _LONGEST_PLAIN_QUOTATION and all(map(_PLAIN_WORD.fullmatch, words))
            return found[0] if is_plain or found[2] in self._public else "'…'"

        return self._hidden(_QUOTATION.sub(shown, text.strip().partition("\n")[0]), "problems")

    def with_stored_names(self, runs: Sequence[Run]) -> Sequence[Run]:
        """The runs, where a case whose name holds a secret also knows the name under which the history has it."""
        names = {case.name for run in runs for case in run.cases} if self._secrets else ()
        stored = {name: hidden for name in names if (hidden := self._hidden(name, "name")) != name}
        if not stored:
            return runs
        return [
            replace(
                run,
                cases=tuple(
                    replace(case, former_names=(stored[case.name], *case.former_names)) if case.name in stored else case
                    for case in run.cases
                ),
            )
            for run in runs
        ]

    @property
    def command_may_hold_a_secret(self) -> bool:
        """Whether the runner has filled something into `run`, `setup` or `time`, in a workflow that uses secrets."""
        commands = [self._env.get(name, "") for name in _COMMAND_INPUTS]
        filled_in = any(word not in self._workflows for command in commands for word in command.split())
        uses_secrets = re.search(rf"{_SECRET_EXPRESSION}|\bsecrets:", self._workflows)
        return bool(filled_in and uses_secrets) or self.hide(commands) != commands

    def _hidden(self, text: str, key: str) -> str:
        if key == "error":
            # A harness's error can repeat any variable, and hiding a harmless one there costs little.
            for name, value in self._env.items():
                if len(value) >= _FRAGMENT and value not in self._public and not _is_path(value):
                    text = text.replace(value, f"${name}")
        if not self._secrets or key.endswith("commit"):
            return text
        text = self._pattern.sub(lambda found: self._secrets[found[0]], text)
        if key not in _FREE_TEXT:
            return text
        starts = [at for at in range(len(text)) if text[at : at + _FRAGMENT] in self._fragments]
        covered = {position for at in starts for position in range(at, at + _FRAGMENT)}
        return "".join(char if at not in covered else "***" * (at - 1 not in covered) for at, char in enumerate(text))

    @cached_property
    def _public(self) -> str:
        """Text that anybody who can read the comment can also read elsewhere."""
        shown = (name for name in self._env if name.startswith(_RUNNER_PREFIXES) and name not in _COMMAND_INPUTS)
        return "\n".join([self._workflows, *(self._env[name] for name in shown if not _SECRET_NAME.search(name))])

    @cached_property
    def _secrets(self) -> dict[str, str]:
        """Each secret, also in its usual encodings, with what stands in its place."""
        found: dict[str, str] = {}
        for value, name in (*self._in_variables(), *self._in_commands()):
            if len(value) >= _SHORTEST_SECRET and value not in self._public:
                encoded = base64.b64encode(os.fsencode(value)).decode().rstrip("=")
                for form in (value, quote(os.fsencode(value), safe=""), encoded):
                    found.setdefault(form, f"${name}")
        return found

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self._secrets, key=len, reverse=True))))

    @cached_property
    def _fragments(self) -> set[str]:
        pieces = {secret[at : at + _FRAGMENT] for secret in self._secrets for at in range(len(secret) - _FRAGMENT + 1)}
        return {piece for piece in pieces if piece not in self._public}

    def _in_variables(self) -> Iterator[tuple[str, str]]:
        declared = set(_SECRET_VARIABLE.findall(self._workflows))
        for name, value in sorted(self._env.items()):
            if name in _COMMAND_INPUTS:
                continue
            yield from ((password, name) for password in _URL_PASSWORD.findall(value))
            is_path = _is_path(value)
            # SORT_KEY=timestamp is a setting, and a case may well be named after it.
            is_setting = is_path or value.isdigit() or (name.endswith("_KEY") and value.isalpha() and value.islower())
            if name in declared or (_SECRET_NAME.search(name.upper()) and not is_setting):
                yield value.strip(), name
                yield from ((line.strip(), name) for line in value.splitlines() if len(line) > 2 * _FRAGMENT)
            if not is_path:
                yield from ((word, name) for word in _random_words(value))

    def _in_commands(self) -> Iterator[tuple[str, str]]:
        """The runner fills `${{ secrets.X }}` in before the gate starts. What it filled in is not in the workflow."""
        commands = "\n".join(self._env.get(name, "") for name in _COMMAND_INPUTS)
        words = _random_words(commands)
        lines = (line for line in self._workflows.splitlines() if not _ONLY_A_VALUE.fullmatch(line))
        if any(re.search(_SECRET_EXPRESSION, line) for line in lines):
            whole = [word for word in re.split(r"""[\s'"]+""", commands) if word not in self._workflows]
            pieces = (piece for word in whole for piece in re.split(r"[=:/@&?,]", word))
            words += [piece for piece in pieces if len(piece) >= _SHORTEST_SECRET and piece not in self._public]
        for number, word in enumerate(dict.fromkeys(words), 1):
            yield word, f"SECRET_{number}"


def _is_path(value: str) -> bool:
    return os.path.exists(value.partition(os.pathsep)[0])  # noqa: PTH110 (Path raises an error for a long name.)


def _random_words(text: str) -> list[str]:
    """Long mixtures of letters and digits, as keys are. A commit's hash is none."""
    words = (word for word in _RANDOM_WORD.findall(text) if not _COMMIT.fullmatch(word))
    return [word for word in words if 3 <= sum(map(str.isdigit, word)) < len(word)]


def _mapped(data: T, change: Callable[[str, str], str]) -> T:
    """`data` with `change` applied to every string. It also gets the name of the string's field."""

    def walk(value: Any, key: str) -> Any:
        if isinstance(value, str):
            return change(value, key)
        if isinstance(value, list | tuple) and value and not isinstance(value[0], float):
            items = [walk(item, key) for item in value]
            return value._make(items) if hasattr(value, "_make") else type(value)(items)
        if isinstance(value, dict):
            return {name: walk(item, str(name)) for name, item in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            own = {field.name: getattr(value, field.name) for field in fields(value)}
            # The note of a failed case is the harness's error.
            keys = {"note": "error"} if own.get("status") == "failed" else {}
            new = {name: walk(item, keys.get(name, name)) for name, item in own.items() if item}
            changed = {name: item for name, item in new.items() if item is not own[name] and item != own[name]}
            return replace(value, **changed) if changed else value
        return value

    result: T = walk(data, "")
    return result
