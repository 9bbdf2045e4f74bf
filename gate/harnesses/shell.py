"""Changes the user's command as little as it can, whether that is a list of words or a shell line."""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

from gate.harnesses.protocol import Addition
from gate.process import Command

# With one of these, the shell has more to do than to start a program and to pass on its output.
_EXPANSIONS = frozenset("$`\\\n;&(<*?[{~#")
_BEFORE_OUTPUT = re.compile(r"tee|--benchmark-json|--benchmark_out|--export-\w+|--outputJson|-rff")


class Simple(NamedTuple):
    """One program's words, and where a shell line sends its output."""

    words: Sequence[str]
    redirection: str = ""

    def command(self) -> Command:
        """The command again."""
        return f"{shlex.join(self.words)} {self.redirection}" if self.redirection else self.words


def simple(command: Command) -> Simple | None:
    """The command as one program's words; None if a shell has more to do for it."""
    if not isinstance(command, str):
        return Simple(command)
    line = command.strip()
    # Without POSIX rules, shlex keeps the quotes, which show what the shell would expand.
    lexer = shlex.shlex(re.sub(r"(?<=\s)([12])>", r"|\1>", line), punctuation_chars="|>")
    lexer.whitespace_split, lexer.commenters = True, ""
    with suppress(ValueError):
        tokens = list(takewhile(lambda token: token[0] not in "|>", lexer))
        end = 0
        for token in tokens:
            end = line.index(token, end) + len(token)
        rest = line[end:].strip()
        if (
            tokens
            and "=" not in tokens[0]
            and not any(map(_is_expanded, tokens))
            and _only_redirects(rest)
            and "\n" not in line
        ):
            return Simple(shlex.split(line[:end]), rest)
    return None


def _is_expanded(token: str) -> bool:
    unquoted = re.sub(r"""'[^']*'|"[^"$`\\]*\"""", "", token)
    return not _EXPANSIONS.isdisjoint(unquoted)


def _only_redirects(rest: str) -> bool:
    return not any(operator in rest for operator in ("&&", "||", ";"))


def words_of(command: Command) -> Sequence[str]:
    """A shell line's words and operators, with nothing expanded."""
    if not isinstance(command, str):
        return command
    line = re.sub(r"(?<=\s)[12]>", ">", command.replace("\\\n", " ")).replace("\n", " ; ")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    with suppress(ValueError):
        return list(lexer) or [command]
    return [command]


def outputs(command: Command) -> list[str]:
    """The files that the command is seen to write its results to."""
    words = [part for word in words_of(command) for part in word.split("=", 1)]
    names = [name for before, name in pairwise(words) if _BEFORE_OUTPUT.fullmatch(before)]
    return [name for name in names if not name.startswith("/dev/")]


def variables(additions: Sequence[Addition], environment: Mapping[str, str]) -> dict[str, str]:
    """The values of the added variables, each in front of what it held."""
    added: dict[str, str] = {}
    for name, value, separator in additions:
        before = added.get(name) or environment.get(name)
        added[name] = f"{value}{separator}{before}" if separator and before else value
    return added


def keeping(additions: Sequence[Addition], command: Command) -> Command:
    """The command with our part put back into any variable that it sets itself, as `PYTHONPATH=src pytest` does."""
    for name, value, separator in (addition for addition in additions if addition.separator):
        if isinstance(command, str):
            ours = shlex.quote(value + separator).replace("\\", "\\\\")
            command = re.sub(rf"(?:^|(?<=[\s;&|(])){name}=", f"{name}={ours}", command)
        else:
            command = [re.sub(f"^{name}=", f"{name}={value}{separator}".replace("\\", "\\\\"), w) for w in command]
    return command
