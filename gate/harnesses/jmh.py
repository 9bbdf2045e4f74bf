"""JMH."""

import re
from collections.abc import Iterator, Sequence

from gate.harnesses.command_line import any_of, handles, program
from gate.harnesses.protocol import Addition, Harness, Selection
from gate.model import Case


def select(words: Sequence[str], cases: Sequence[Case]) -> Selection | None:
    """Excludes every other method. A pattern to include would only add to the user's own."""
    methods = handles(cases)
    if not methods or program(words[0]) != "java" or "--" in words:
        return None
    if "-jar" not in words and "org.openjdk.jmh.Main" not in words:
        return None
    # JMH's table shortens the package, so only the class and the method are sure.
    endings = [".".join(method.split(".")[-2:]) for method in methods]
    return Selection([*words, "-e", f"^(?!.*{any_of(endings)}$)", *_parameters(words, cases)])


def _parameters(words: Sequence[str], cases: Sequence[Case]) -> Iterator[str]:
    """The options for these cases' values. JMH splits them at commas, and adds them to any that the user gives."""
    given = {option.partition("=")[0] for option in words}
    values: dict[str, dict[str, None]] = {}
    for name, value in (param for case in cases for param in case.params):
        values.setdefault(name, {})[value] = None
    for name, own in values.items():
        if name not in given and all(re.fullmatch(r"[\w.-]+", text) for text in (name, *own)):
            yield from ("-p", f"{name}={','.join(own)}")


def _for_rounds(*_: object) -> list[Addition]:
    """JMH refuses to start while another JMH runs."""
    return [Addition("JAVA_TOOL_OPTIONS", "-Djmh.ignoreLock=true", " ")]


HARNESS = Harness("jmh", select, for_rounds=_for_rounds)
