"""Packs the page's data, styles and scripts into one HTML file."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

_STYLES = ("theme.css", "overview.css", "chart.css")
# Joined into one module, so each file may use what the earlier ones declare.
_SCRIPTS = ("dom.js", "words.js", "series.js", "scale.js", "plot.js", "chart.js", "detail.js", "row.js", "overview.js")


def document(content: Mapping[str, Any]) -> str:
    """The page. Its policy lets only these very styles and scripts run, and lets nothing load."""
    style, script = ("\n".join(map(_asset, names)) for names in (_STYLES, _SCRIPTS))
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # Without a "<", no name can close the element that holds the data.
    data = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
    return Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _asset(name: str) -> str:
    return (files("gate.report") / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
