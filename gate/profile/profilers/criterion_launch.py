"""Criterion takes turns by being stopped and continued: older versions, and settings in code, allow no short run."""

import json
import re
from pathlib import Path

from gate.harnesses.command_line import exactly
from gate.harnesses.protocol import Addition
from gate.model import Case
from gate.profile.profilers.protocol import Launch, Launcher, NoTurnsError, Program, Site, Turn

_TARGETS = [
    f"{processor}_{system}"
    for processor in ("X86_64", "AARCH64")
    for system in ("UNKNOWN_LINUX_GNU", "UNKNOWN_LINUX_MUSL", "APPLE_DARWIN")
]
_WARM_UP_SHARE = 0.2


def prepare(site: Site) -> Launcher:
    """What starts one case of this side."""
    runner = str(site.stand_in("cargo-runner"))
    additions = [Addition(f"CARGO_TARGET_{target}_RUNNER", runner) for target in _TARGETS]
    programs: dict[str, list[Program]] = {}
    takes_fractions = True
    for program in site.capture(additions, keep_executable=True):
        # Another kind of bench target might run whole when it is asked for a list.
        if b"CRITERION_HOME" not in Path(program.words[0]).read_bytes():
            continue
        listed = program.given("--bench", "--list", "--warm-up-time", "0.1").answer()
        takes_fractions &= listed is not None
        for name in re.findall(
            r"(?m)^(.+): bench(?:mark)?$", listed or program.given("--bench", "--list").answer() or ""
        ):
            programs.setdefault(name, []).append(program)

    def launch(case: Case, turn: Turn) -> Launch:
        if len(found := programs.get(case.handle or case.name, [])) != 1:
            raise NoTurnsError("not exactly one bench target lists it")
        warm_up, measure = (turn.seconds * _WARM_UP_SHARE, turn.seconds) if takes_fractions else (1, 1)
        times = ["--warm-up-time", f"{warm_up:g}", "--measurement-time", f"{measure:g}"]
        flags = ["--bench", "--noplot", "--sample-size", "10", "--nresamples", "1001", *times, exactly([case])]
        # Without a target folder, Criterion asks cargo for it. Its own home keeps the user's baselines as they are.
        folders = dict.fromkeys(("CRITERION_HOME", "CARGO_TARGET_DIR"), str(turn.scratch))
        return Launch(found[0].given(*flags)._replace(environment={**found[0].environment, **folders}))

    return launch


def _samples(folder: Path) -> list[tuple[float, float]]:
    if not (path := next(folder.glob("**/new/sample.json"), None)):
        raise NoTurnsError("Criterion saved no samples")
    saved = json.loads(path.read_bytes())
    return [(calls, nanoseconds * 1e-9) for calls, nanoseconds in zip(saved["iters"], saved["times"], strict=True)]
