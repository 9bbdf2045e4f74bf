"""The formats, found by listing the folder that holds them."""

from functools import cache
from importlib import import_module
from pathlib import Path

from gate.model import GateError
from gate.model.errors import nearest, quote
from gate.reading.protocol import Format

_SHARED = {"cargo"}
"""The modules that serve several formats and are none themselves."""


def _names() -> tuple[str, ...]:
    paths = Path(__file__).with_name("formats").iterdir()
    modules = {path.stem for path in paths if path.suffix == ".py" or (path / "__init__.py").exists()}
    own = (name for name in modules - _SHARED if name[0].isalpha())
    return tuple(sorted(name.replace("_", "-") for name in own))


NAMES = _names()


def check_name(name: str) -> None:
    """Refuse a name that no format has."""
    if name not in NAMES:
        meant = nearest(name, NAMES)
        raise GateError(f"unknown format {quote(name)}; did you mean {meant!r}? The formats: {', '.join(NAMES)}")


@cache
def get(name: str) -> Format:
    """The format of this name. Only its own module is imported."""
    check_name(name)
    found: Format = import_module(f"gate.reading.formats.{name.replace('-', '_')}").FORMAT
    return found


def every() -> list[Format]:
    """All of them, by name."""
    return [get(name) for name in NAMES]
