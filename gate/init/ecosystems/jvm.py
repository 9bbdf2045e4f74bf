"""Maven and Gradle, with JMH.

`setup` only compiles. JMH is then started by `java` itself, so that no build tool runs beside it, and so that the gate
can choose its cases.
"""

import re
import shlex
from pathlib import PurePosixPath

from gate.init.files import Files
from gate.init.recipe import Ecosystem, Given, Recipe, installed_version, seconds_per_case

_GRADLE_FILES = ("build.gradle", "build.gradle.kts")
_TOP = PurePosixPath()


def _recipe(files: Files, given: Given) -> Recipe:
    is_maven = files.has("pom.xml")
    if not _is_project(files):
        return Recipe()
    version = installed_version("java", files.folder, parts=1) or "21"
    inputs = {"distribution": "temurin", "java-version": version, "cache": "maven" if is_maven else "gradle"}
    steps = [{"uses": "actions/setup-java@v5", "with": inputs}]
    tool = _maven(files) if is_maven else _gradle(files)
    modules = _modules(files, ("pom.xml",) if is_maven else _GRADLE_FILES) if given.allows("jmh") else {}
    if not modules or (given.command and is_maven):
        return Recipe(setup=f"{tool} -DskipTests package" if is_maven else f"{tool} assemble", steps=steps)
    if given.command:
        return Recipe(setup=f"{tool} jmhJar", steps=steps)
    builds = [(_maven_module if is_maven else _gradle_module)(files, tool, module) for module in modules]
    time = f"{seconds_per_case(sum(modules.values())) * 1000:g}ms"
    flags = ["-f", "1", "-wi", "3", "-w", time, "-i", "3", "-r", time, "-foe", "true", "-rf", "json", "-rff"]
    results = [given.results_file] if len(modules) == 1 else [str(module / given.results_file) for module in modules]
    commands = (shlex.join([*java, *flags, file]) for (_, java), file in zip(builds, results, strict=True))
    return Recipe("jmh", " && ".join(commands), results, setup=" && ".join(setup for setup, _ in builds), steps=steps)


def _modules(files: Files, build_files: tuple[str, ...]) -> dict[PurePosixPath, int]:
    """The folder of each module that has benchmarks, with their number."""
    modules: dict[PurePosixPath, int] = {}
    for source, count in files.matches(r"@Benchmark\b", "*.java", "*.kt", "*.scala", "*.groovy").items():
        if "org.openjdk.jmh" in files.text(source):
            module = next((up for up in source.parents if any(files.has(up / name) for name in build_files)), _TOP)
            modules[module] = modules.get(module, 0) + count
    return modules


def _maven(files: Files) -> str:
    # Apache's parent project checks every file for a licence, and would refuse the gate's files and results.
    is_apache = re.search(r"<parent>\s*<groupId>org\.apache\b", files.text("pom.xml"))
    return f"{_wrapper(files, 'mvnw') or 'mvn'} --batch-mode --quiet{' -Drat.skip' if is_apache else ''}"


def _gradle(files: Files) -> str:
    return f"{_wrapper(files, 'gradlew') or 'gradle'} --no-daemon --quiet"


def _wrapper(files: Files, name: str) -> str | None:
    """The script that downloads the project's own version of the build tool."""
    script = files.nearest(name)
    return shlex.quote(f"./{files.from_folder(script)}") if script else None


def _maven_module(files: Files, maven: str, module: PurePosixPath) -> tuple[str, list[str]]:
    """The command that builds a module, and the words that start its JMH."""
    poms = files.text("pom.xml") + files.text(module / "pom.xml")
    profiles = dict.fromkeys(
        re.findall(r"(?i)<profile>\s*(?:<!--.*?-->\s*)?<id>([\w.-]*(?:bench|jmh)[\w.-]*)</id>", poms)
    )
    words = ["-P", ",".join(profiles)] if profiles else []
    # The other modules must be packaged in the same run, or Maven would take their published jars.
    words += ["test-compile"] if module == _TOP else ["-pl", str(module), "-am", "-DskipTests", "package"]
    path = ":".join(str(module / "target" / part) for part in ("test-classes", "classes", "dependency/*"))
    return f"{maven} {shlex.join(words)} dependency:copy-dependencies", ["java", "-cp", path, "org.openjdk.jmh.Main"]


def _gradle_module(_: Files, gradle: str, module: PurePosixPath) -> tuple[str, list[str]]:
    """The same for the plug-in me.champeau.jmh. Its jar's name holds the version, which may differ between sides."""
    build = shlex.quote(str(module / "build"))
    task = shlex.quote(":".join([*module.parts, "jmhJar"]))
    setup = f"rm -f {build}/libs/*-jmh.jar && {gradle} {task} && cp {build}/libs/*-jmh.jar {build}/jmh.jar"
    return setup, ["java", "-jar", str(module / "build/jmh.jar")]


def _is_project(files: Files) -> bool:
    return any(map(files.has, ("pom.xml", *_GRADLE_FILES, "settings.gradle", "settings.gradle.kts")))


ECOSYSTEM = Ecosystem(("jmh",), _is_project, _recipe)
