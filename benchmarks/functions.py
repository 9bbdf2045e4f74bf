"""Counts how often `--profile` puts the slowed function among the first three, in Python, Go and Node.

A generated project has one benchmark, which calls ten stages of different kinds and sizes. Each trial gives one stage
more of its own work, sized to slow the benchmark by about --slowdown, and runs speed-gate against the commit before.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
TARGET = 0.9
FIRST = 3


class Stage(NamedTuple):
    name: str
    step: str
    """One step of its loop, in which `i` counts and `total` is the result."""
    steps: int


PYTHON_STAGES = [
    Stage("add", "total += i * i % 7", 1600),
    Stage("spell", "total += len(f'{i:08d}')", 300),
    Stage("look_up", "total += TABLE.get(i & 63, 0)", 1000),
    Stage("order", "total += sorted(WORDS)[0] < 'm'", 200),
    Stage("divide", "total += i / 3.7", 2400),
    Stage("split", "total += len(TEXT.split())", 200),
    Stage("collect", "total += len([i, i, i, i])", 600),
    Stage("search", "total += TEXT.find('kiln')", 600),
    Stage("power", "total += pow(i, 5, 1009)", 400),
    Stage("encode", "total += len(TEXT.encode())", 1200),
]
GO_STAGES = [
    Stage("Add", "total += i * i % 7", 16000),
    Stage("Mix", "total = total*31 ^ i>>3", 24000),
    Stage("LookUp", "total += table[(i+total)&63]", 6000),
    Stage("Branch", "if (i^total)%3 == 0 { total++ }", 8000),
    Stage("Divide", "total += 1000003 / (i + 1)", 5000),
    Stage("Scan", "total += int(text[i%len(text)])", 12000),
    Stage("Store", "table[i&63] = i & 7", 30000),
    Stage("Float", "total += int(float64(i) / 3.7)", 10000),
    Stage("Shift", "total ^= total<<5 + i", 20000),
    Stage("Square", "total = (total*total + i) % 1009", 4000),
]
NODE_STAGES = [
    Stage("add", "total = (total + (i * i) % 7) | 0", 12000),
    Stage("mix", "total = Math.imul(total, 31) ^ (i >> 3)", 20000),
    Stage("lookUp", "total = (total + table[(i + total) & 63]) | 0", 6000),
    Stage("spell", "total += i.toString(7).length", 400),
    Stage("divide", "total = (total + 1000003 / (i + 1)) | 0", 3000),
    Stage("scan", "total += text.charCodeAt(i % text.length)", 8000),
    Stage("store", "table[i & 63] = i & 7", 24000),
    Stage("root", "total = (total + Math.sqrt(i)) | 0", 4000),
    Stage("shift", "total ^= (total << 5) + i", 20000),
    Stage("square", "total = (total * total + i) % 1009", 4000),
]
TEXT = "clay is shaped and dried and then fired in a kiln"


def python_files(stages: Sequence[Stage]) -> dict[str, str]:
    source = f"TEXT = {TEXT!r}\nWORDS = TEXT.split()\nTABLE = dict(enumerate(range(64)))\n"
    for name, step, steps in stages:
        source += f"\ndef {name}():\n    total = 0\n    for i in range({steps}):\n        {step}\n    return total\n"
    source += f"\ndef whole():\n    return {' + '.join(f'{stage.name}()' for stage in stages)}\n"
    test = "import stages\n\ndef test_whole(benchmark):\n    benchmark(stages.whole)\n"
    return {"stages.py": source, "test_stages.py": test}


def go_files(stages: Sequence[Stage]) -> dict[str, str]:
    source = f'package stages\n\nconst text = "{TEXT}"\n\nvar table [64]int\nvar Kept int\n'
    for name, step, steps in stages:
        source += f"\nfunc {name}() (total int) {{\n\tfor i := 0; i < {steps}; i++ {{\n\t\t{step}\n\t}}\n\treturn\n}}\n"
    source += f"\nfunc Whole() int {{\n\treturn {' + '.join(f'{stage.name}()' for stage in stages)}\n}}\n"
    test = 'package stages\n\nimport "testing"\n\nfunc BenchmarkWhole(b *testing.B) {\n'
    test += "\tfor i := 0; i < b.N; i++ {\n\t\tKept = Whole()\n\t}\n}\n"
    return {"go.mod": "module example.com/stages\n\ngo 1.21\n", "stages.go": source, "stages_test.go": test}


def node_files(stages: Sequence[Stage]) -> dict[str, str]:
    source = f'const text = "{TEXT}";\nconst table = new Int32Array(64);\n'
    for name, step, steps in stages:
        source += f"\nfunction {name}() {{\n  let total = 0;\n  for (let i = 0; i < {steps}; i++) {step};\n"
        source += "  return total;\n}\n"
    source += f"\nexports.whole = () => {' + '.join(f'{stage.name}()' for stage in stages)};\n"
    script = 'const { whole } = require("./stages");\nconst start = performance.now();\n'
    script += "for (let i = 0; i < 4000; i++) globalThis.kept = whole();\n"
    script += "console.log(`name,value,unit\\nwhole,${performance.now() - start},ms`);\n"
    return {"stages.js": source, "run.js": script}


class Language(NamedTuple):
    stages: Sequence[Stage]
    files: Callable[[Sequence[Stage]], dict[str, str]]
    command: Sequence[str]


LANGUAGES = {
    "python": Language(PYTHON_STAGES, python_files, [sys.executable, "-m", "pytest", "--benchmark-max-time=0.3"]),
    "go": Language(GO_STAGES, go_files, ["go", "test", "-run=^$", "-bench=.", "-benchtime=300ms"]),
    "node": Language(NODE_STAGES, node_files, ["node", "run.js"]),
}


def save(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def trial(language: Language, slowed: Stage, slowdown: float) -> bool:
    """Prints what the gate said of one slowdown. One that does not block has no profile, and is a miss."""
    steps = round(slowed.steps * (1 + slowdown * len(language.stages)))
    head = [stage._replace(steps=steps) if stage is slowed else stage for stage in language.stages]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save(folder, language.files(language.stages))
        for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=base"]):
            git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@invalid"]
            subprocess.run([*git, *words], cwd=folder, check=True)
        save(folder, language.files(head))
        flags = ["--json", "--against=HEAD", "--profile", "--max-time=120"]
        done = subprocess.run(
            [sys.executable, "-m", "gate", "run", *flags, "--", *language.command],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
    if not done.stdout:
        raise SystemExit(f"speed-gate failed:\n{done.stderr}")
    case = json.loads(done.stdout)["cases"][0]
    named = [(row.get("caller") or row)["function"].rpartition(".")[2] for row in case.get("profile") or ()]
    profile_note = case.get("profile_note") or "no function"
    print(f"  {slowed.name:8} {case['change']:+5.0%} {case['status']:8} {', '.join(named) or profile_note}", flush=True)
    return slowed.name in named[:FIRST]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    parser.add_argument("--slowdown", type=float, default=0.25, help="as a share of the benchmark's time")
    parser.add_argument("--trials", type=int, choices=range(1, 11), default=10)
    options = parser.parse_args()
    missed = False
    for name in options.language or LANGUAGES:
        language = LANGUAGES[name]
        print(f"{name}: the slowed function, the measured change, and the functions named", flush=True)
        right = sum(trial(language, stage, options.slowdown) for stage in language.stages[: options.trials])
        print(f"{name}: among the first {FIRST} in {right} of {options.trials}; the target is {TARGET:.0%}")
        missed |= right < TARGET * options.trials
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
