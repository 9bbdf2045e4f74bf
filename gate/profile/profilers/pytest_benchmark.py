"""Python's own profiler, put around one benchmark by a plug-in."""

import json
import os
from pathlib import Path

from gate.harnesses.protocol import Addition
from gate.model import Case
from gate.profile.profilers.perf import NoProfileError, Place, Recorder, Recording
from gate.profile.profilers.protocol import Site, Turn


def profiler(site: Site) -> Recorder:
    """Runs the user's command for one benchmark."""

    def record(case: Case, turn: Turn) -> Recording:
        saved = turn.scratch / "profile.json"
        plugins = [
            Addition("PYTHONPATH", str(Path(__file__).with_name("plugins")), os.pathsep),
            Addition("PYTEST_PLUGINS", "speed_gate_profile", ","),
        ]
        site.run([*plugins, Addition("SPEED_GATE_PROFILE", str(saved))], [case])
        if not saved.is_file():
            raise NoProfileError("the command did not load the plug-in that profiles it")
        found = json.loads(saved.read_bytes())
        weights = {tuple(Place(*place) for place in stack): seconds for stack, seconds in found["stacks"]}
        return Recording(weights, overhead=found["overhead"])

    return record
