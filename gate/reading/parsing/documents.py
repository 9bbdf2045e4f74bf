"""Finding the JSON in a text, whatever stands around it."""

import json
import re
from typing import Any

from gate.model import GateError
from gate.reading.parsing.node import Repeated

MAX_DEPTH = 100
MAX_DOCUMENTS = 1_000_000

_START = re.compile(r'\{\s*+"|\[\s*+\{\s*+"')
_RESULT_KEYS = (
    r'(?i)"(?:cases|benchmarks?|benches|results|context|machine_info|jmhVersion|value|files|Julia|reason|commit_hash'
    r'|Title|entries|metrics|module_path|avg_ts|model_id|num_requests|Task name)"'
)
_BROKEN_OFF = r"[^\s\]}]{0,30}+\s*+\Z"
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels; check that it is a harness's output"


class _Uncounted(str):
    """json counts the lines before each error. In a log with many braces that are not JSON, that is quadratic."""

    def count(self, *_: Any) -> int:
        return 0


class Found:
    """The JSON documents of a text, and what was wrong with the first invalid one."""

    def __init__(self) -> None:
        self.documents: list[Any] = []
        self.spans: list[tuple[int, int]] = []
        """Where each document begins and ends."""
        self.fault: str | None = None
        self.lost_results = False
        """The broken document held results, so the others are not the whole run."""


def find(text: str) -> Found:
    """Every document in the text, whatever stands before, between and after them."""
    found, position = Found(), 0
    decoder, uncounted = json.JSONDecoder(object_pairs_hook=_object, strict=False), _Uncounted(text)
    opening = re.match(r"\s*+(?=\[\s*+[\[\]]|\{\s*+\})", text)
    for _ in range(MAX_DOCUMENTS + 1):
        if not (start := opening or _START.search(text, position)):
            return found
        begin, opening = start.end() if opening else start.start(), None
        try:
            document, position = decoder.raw_decode(uncounted, begin)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or bool(re.compile(_BROKEN_OFF).match(text, error.pos))
            position = len(text) if cut else max(error.pos, begin + 1)
            results = bool(re.compile(_RESULT_KEYS).search(text, begin, position))
            if not found.fault or (results and not found.lost_results):
                found.fault, found.lost_results = _fault(text, error, cut), results
        except RecursionError:
            raise GateError(TOO_DEEP) from None
        except ValueError:
            raise GateError("its JSON holds a number with thousands of digits; check what wrote it") from None
        else:
            _check_depth(document)
            found.documents.append(document)
            found.spans.append((begin, position))
    raise GateError(f"it holds more than the limit of {MAX_DOCUMENTS:,} pieces of JSON; save the results apart from it")


def _fault(text: str, error: json.JSONDecodeError, cut: bool) -> str:
    line = text.count("\n", 0, error.pos) + 1
    if cut:
        return f"line {line}: the JSON is cut off or damaged at its end; check that the harness finished"
    place = f"line {line}, column {error.colno}: the JSON is not valid"
    # Python 3.13 names this fault itself, and earlier versions point at the bracket.
    if "trailing comma" in error.msg or (text[error.pos] in "]}" and text[: error.pos].rstrip().endswith(",")):
        return f"{place} (a comma after the last item); remove that comma"
    return f"{place} ({error.msg.removesuffix(' at').lower()}); correct it, or have the harness write it to a file"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) == len(pairs):
        return data
    # The first one wins: Google Benchmark writes a user's counters after its own keys.
    repeated = Repeated()
    for key, value in pairs:
        if key in repeated:
            repeated.key = key
        repeated.setdefault(key, value)
    return repeated


def _check_depth(document: Any) -> None:
    level, nesting = [document], {dict, list, Repeated}
    for _ in range(MAX_DEPTH):
        level = [x for item in level for x in (item if type(item) is list else item.values()) if type(x) in nesting]
        if not level:
            return
    raise GateError(TOO_DEEP)
