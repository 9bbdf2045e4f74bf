"""V8's profiler, in every Node process and worker that the command starts."""

import json
import shutil
from collections import Counter, defaultdict
from typing import Any

from gate.harnesses.protocol import Addition
from gate.process import Program
from gate.profile.profilers.protocol import PLUGINS, Place, Profiler, Recording, Session, Stack, with_variables
from gate.profile.sources import Sources


def _attach(program: Program, session: Session) -> Program:
    plugin = shutil.copy(PLUGINS / "speed_gate_profile.cjs", session.folder)
    option = f"--require {json.dumps(str(plugin), ensure_ascii=False)}"
    return with_variables(program, Addition("NODE_OPTIONS", option, " "))


def _read(session: Session) -> list[Recording]:
    return [recording_of(json.loads(path.read_bytes()), session.sources) for path in session.folder.glob("*.json")]


def recording_of(profile: dict[str, Any], sources: Sources) -> Recording:
    """From a .cpuprofile to which the plug-in has added files and lines. Its nodes form a tree, parents first."""
    hits = Counter(profile["samples"])
    interval = (profile["endTime"] - profile["startTime"]) / 1e6 / max(hits.total(), 1)
    callers: dict[int, Stack] = {}
    seconds: dict[Stack, float] = defaultdict(float)
    for node in profile["nodes"]:
        stack = callers.get(node["id"], ())
        # Time in built-ins, which have no file, counts towards their caller.
        if node["file"]:
            name, file = node["callFrame"]["functionName"] or "(anonymous)", sources.find(node["file"])
            stack = (*stack, Place(name, file, first_line=max(node["line"], 1)) if file else Place(name))
        callers |= dict.fromkeys(node.get("children", ()), stack)
        seconds[stack] += hits[node["id"]] * interval
    return Recording(seconds, hits.total(), case=profile["case"])


PROFILER = Profiler(_attach, _read)
