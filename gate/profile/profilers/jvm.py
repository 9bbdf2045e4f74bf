"""Java Flight Recorder, in every JVM that the command starts."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

from gate.harnesses.protocol import Addition
from gate.process import Program
from gate.profile.profilers.protocol import Place, Profiler, Recording, Session, Stack, with_variables
from gate.profile.sources import Sources

_PERIOD_MILLISECONDS = 5
# Only stack samples. The built-in settings also record the environment, which may hold secrets.
_SETTINGS = f"""<?xml version="1.0" encoding="UTF-8"?>
<configuration version="2.0">
  <event name="jdk.ExecutionSample">
    <setting name="enabled">true</setting>
    <setting name="period">{_PERIOD_MILLISECONDS} ms</setting>
  </event>
</configuration>
"""
_FRAME = re.compile(r"^ +([\w.$]+)\.([^.(\s]+)\(.*\)(?:\s+line: +(\d+))?", re.MULTILINE)
_TIME = re.compile(r"startTime = (\d+):(\d+):(\d+\.\d+)")
_SECONDS_IN_A_DAY = 86_400


def _attach(program: Program, session: Session) -> Program:
    settings = session.folder / "samples.jfc"
    settings.write_text(_SETTINGS, encoding="utf-8")
    options = (
        f'"-XX:StartFlightRecording=filename={session.folder},settings={settings},dumponexit=true"',
        # Without these, time in an inlined method is laid on a method near it.
        "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints",
    )
    return with_variables(program, Addition("JAVA_TOOL_OPTIONS", " ".join(options), " "))


def _read(session: Session) -> list[Recording]:
    # JMH passes its own options on to its forks, which then record twice. A file's name starts with the process's id.
    saved = (path for path in session.folder.glob("*.jfr") if path.stat().st_size)
    files = {path.name.partition("-id-")[0]: path for path in saved}.values()
    options = "print", "--events", "jdk.ExecutionSample", "--stack-depth", "64"
    return [recording_of(session.tool(_jfr(session), *options, str(file)), session.sources) for file in files]


def _jfr(session: Session) -> str:
    """The tool that reads recordings is in the JDK, but not always on PATH."""
    env = session.sources.tree.env
    java = shutil.which("java", path=env.get("PATH"))
    folders = [Path(env["JAVA_HOME"], "bin")] if env.get("JAVA_HOME") else []
    folders += [Path(java).resolve().parent] if java else []
    return next(filter(None, (shutil.which("jfr", path=folder) for folder in folders)), "jfr")


def recording_of(printed: str, sources: Sources) -> Recording:
    """From what `jfr print` shows: each sample with its time and its frames, innermost first."""
    samples = printed.split("jdk.ExecutionSample {")[1:]
    places: dict[tuple[str, str, str], Place] = {}
    seconds: dict[Stack, float] = defaultdict(float)
    for sample in samples:
        frames = _FRAME.findall(sample)
        places |= {frame: _place(*frame, sources=sources) for frame in frames if frame not in places}
        seconds[tuple(places[frame] for frame in reversed(frames))] += _PERIOD_MILLISECONDS / 1000
    times = [int(hour) * 3600 + int(minute) * 60 + float(second) for hour, minute, second in _TIME.findall(printed)]
    # The times have no date, so those after midnight are moved to the next day.
    times = [(time - times[0] + _SECONDS_IN_A_DAY / 2) % _SECONDS_IN_A_DAY for time in times]
    return Recording(seconds, len(samples), max(times, default=0) - min(times, default=0))


def _place(class_name: str, method: str, line: str, *, sources: Sources) -> Place:
    """A recording names no files, so this looks for the one that is named after the outermost class."""
    path = class_name.partition("$")[0].replace(".", "/")
    names = f"{path}.java", f"{path.removesuffix('Kt')}.kt", f"{path}.scala", f"{path}.groovy"
    file = next((file for name in names for file in sources.ending_with(name)), None)
    return Place(f"{class_name.rpartition('.')[2]}.{method}", file, int(line or 0) if file else 0)


PROFILER = Profiler(_attach, _read)
