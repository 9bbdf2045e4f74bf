"""Packs the page's data, styles and scripts into one HTML file."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template
from typing import Any

_STYLES = ("theme.css", "cases.css", "changes.css", "chart.css")
_MAIN_SCRIPT = "main.js"
_IMPORT = re.compile(r'^import [^;]+ from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


def document(content: Mapping[str, Any]) -> str:
    """The page. Its content security policy allows only its own styles and scripts, and no network requests."""
    style, script = "\n".join(map(_asset, _STYLES)), _script()
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # Without a "<", no name can close the element that holds the data.
    data = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
    return Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _script() -> str:
    """The modules joined in import order. They then share one scope, so their top-level names must differ."""
    imports: dict[str, list[str]] = {}
    waiting = [_MAIN_SCRIPT]
    while waiting:
        if (name := waiting.pop()) not in imports:
            imports[name] = _IMPORT.findall(_asset(name))
            waiting += imports[name]
    return "\n".join(
        _EXPORT.sub("", _IMPORT.sub("", _asset(name))) for name in TopologicalSorter(imports).static_order()
    )


def _asset(name: str) -> str:
    return (files("gate.report") / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
