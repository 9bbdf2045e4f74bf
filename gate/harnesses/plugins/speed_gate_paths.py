"""A pytest plug-in that leaves out the benchmarks whose `paths` the change does not touch."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    """Each rule is a regex for names, and whether those are affected. The last rule that matches decides."""
    if not os.environ.get("SPEED_GATE_PATHS"):
        return
    folder = Path(os.environ["SPEED_GATE_PATHS"])
    rules = json.loads((folder / "rules.json").read_text(encoding="utf-8"))

    def is_affected(item: Any) -> bool:
        by_id = [affected for pattern, affected in rules if re.fullmatch(pattern, item.nodeid)]
        # pytest-benchmark's table names a test without its file.
        return by_id[-1] or any(affected and re.fullmatch(pattern, item.name) for pattern, affected in rules[1:])

    benchmarks = (item for item in items if "benchmark" in getattr(item, "fixturenames", ()))
    left_out = {item.nodeid: item for item in benchmarks if not is_affected(item)}
    config.hook.pytest_deselected(items=list(left_out.values()))
    items[:] = [item for item in items if item.nodeid not in left_out]
    with (folder / "left-out.txt").open("a", encoding="utf-8") as file:
        file.writelines(f"{name}\n" for name in left_out)
