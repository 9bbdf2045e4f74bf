"""CMake, with Google Benchmark."""

import re
import shlex
from dataclasses import replace

from gate.init.files import Files
from gate.init.recipe import Ecosystem, Given, Recipe, apt_install, seconds_per_case

_LINKS_THE_LIBRARY = re.compile(r"(?i)target_link_libraries\s*\(\s*([\w.+-]+)\s(?:[^)]*\s)?benchmark(?:::|_main|[\s)])")
_BENCHMARK_OPTION = re.compile(r"(?i)\boption\s*\(\s*(\w*(?:(?:BUILD|ENABLE|WITH)_BENCH(?:MARK)?S?|BENCHMARKS))\s")
_CCACHE = {
    "CMAKE_C_COMPILER_LAUNCHER": "ccache",
    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
    # The base's processes see their own tree here, so an unchanged file has one key on both sides.
    "CCACHE_BASEDIR": "${{ github.workspace }}",
    "CCACHE_NOHASHDIR": "1",
}


def _recipe(files: Files, given: Given) -> Recipe:
    options = (
        [] if given.timed else [f"-D{name}=ON" for name in _BENCHMARK_OPTION.findall(files.text("CMakeLists.txt"))]
    )
    programs = [
        name.parent / target
        for name in files.named("CMakeLists.txt")
        for target in dict.fromkeys(_LINKS_THE_LIBRARY.findall(files.text(name)))
        if not re.search(rf"(?i)add_library\s*\(\s*{re.escape(target)}\s", files.text(name))
    ]
    recipe = Recipe(setup=_build("build", options, []), steps=[apt_install("ccache")], env=_CCACHE)
    if given.command or not programs or not given.allows("google-benchmark"):
        return recipe
    # A folder of its own, so that a local run does not reconfigure the user's build.
    folder = "build/speed"
    seconds = seconds_per_case(sum(files.matches(r"(?m)^\s*BENCHMARK\w*\(", "*.cc", "*.cpp", "*.cxx").values()))
    results = [given.results_file] if len(programs) == 1 else [f"{folder}/{each.name}.json" for each in programs]
    # Versions before 1.8 refuse a unit after the time.
    commands = (
        shlex.join([f"{folder}/{program}", f"--benchmark_min_time={seconds:g}", f"--benchmark_out={file}"])
        for program, file in zip(programs, results, strict=True)
    )
    setup = _build(folder, options, ["--target", *(program.name for program in programs)])
    return replace(recipe, harness="google-benchmark", command=" && ".join(commands), results=results, setup=setup)


def _build(folder: str, options: list[str], targets: list[str]) -> str:
    configure = shlex.join(["cmake", "-S", ".", "-B", folder, "-DCMAKE_BUILD_TYPE=Release", *options])
    return f"{configure} && {shlex.join(['cmake', '--build', folder, '--parallel', '4', *targets])}"


def _is_project(files: Files) -> bool:
    return bool(re.search(r"(?i)\bproject\s*\(", files.text("CMakeLists.txt")))


# Its harnesses are not listed, since they are also built by other tools.
ECOSYSTEM = Ecosystem((), _is_project, _recipe)
