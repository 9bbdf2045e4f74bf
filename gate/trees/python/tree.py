"""Keeps one tree's Python processes to its code."""

import inspect
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path

from gate.trees import place
from gate.trees.errors import WrongCodeError
from gate.trees.paths import PathMap
from gate.trees.python import hook
from gate.trees.python.installed import EXTENSIONS, Distribution, local_distributions, points_into
from gate.trees.python.interpreters import Interpreter
from gate.trees.python.overlay import HOOK_MODULE, IMPORT_HOOK, Overlay, write_module
from gate.trees.python.sources import VERSION_FILES, Sources, borrow_bytecode, built_files
from gate.trees.python.verify import check_module

# Ours hides any other sitecustomize, so it imports that one.
_SITECUSTOMIZE = f"""\
{IMPORT_HOOK}
import os
here, ours = os.path.dirname(__file__), sys.modules.pop("sitecustomize")
sys.path[:] = [path for path in sys.path if path != here]
try:
    import sitecustomize
except ImportError as error:
    if error.name != "sitecustomize":
        raise
    sys.modules["sitecustomize"] = ours
"""
# pip refuses --user in a virtualenv, and uv's --system ignores the virtualenv.
_NO_VIRTUALENV = re.compile(r"--(?:user|system)\b(?!-)")
# Both sides load the running gate's plug-ins, even where the project is speed-gate itself.
_PLUGINS = sorted(Path(__file__).resolve().parents[2].glob("**/plugins"))


# asv drops the first, and gives its benchmarks the second in its place.
_PATH_VARIABLES = ("PYTHONPATH", "ASV_PYTHONPATH")


class Hook(Enum):
    """How much of the import hook runs."""

    REPORTING = auto()
    REDIRECTING = auto()
    OFF = auto()


class PythonIsolation:
    """The overlays and the import hook of the tree at `sources.root`."""

    def __init__(
        self, sources: Sources, checkout: Path, scratch: Path, pythons: Sequence[Interpreter], untracked: Sequence[str]
    ) -> None:
        self.sources, self.root, self.checkout, self.pythons = sources, sources.root, checkout, pythons
        self.has_run = self.is_verified = self.needs_hook = False
        self.own_modules: set[Path] = set()
        """The tree's own files that its processes have loaded."""
        self.environments = scratch / "environments"
        """Holds the overlays that lie outside the tree."""
        self._hook: Hook | None = None
        self._env: dict[str, str] = {}
        self._plain_paths: dict[str, str | None] = {}
        self._scratch, self._untracked = scratch, untracked
        self._log = scratch / "modules" / "log"
        self.overlays: list[Overlay] = []
        self._checked: set[str] = set()
        prefixes = (Path(python.prefix).resolve() for python in pythons)
        self._kept = [prefix for prefix in prefixes if checkout in prefix.parents]

    def create(self, setup: str | None, env: Mapping[str, str]) -> dict[str, str]:
        """Write its files. Returns the paths that change for this tree."""
        for folder in (self._log.parent, self._scratch / "hook", self.environments):
            folder.mkdir()
        # `uv run` makes this environment, and installs the project in it. A temporary tree must have its own.
        of_uv = Path(env.get("UV_PROJECT_ENVIRONMENT", ""))
        is_shared = of_uv.is_absolute() and self.root != self.checkout and not of_uv.is_relative_to(self.checkout)
        moved = {str(of_uv): str(self.environments / "uv")} if is_shared else {}
        for number, python in enumerate(self.pythons):
            is_required = is_shared and Path(python.prefix).resolve() == of_uv.resolve()
            if prefix := self._overlay_prefix(python, self.environments / str(number), setup, is_required=is_required):
                self.overlays.append(Overlay(python, prefix))
                moved |= {str(of_uv): str(prefix)} if is_required else {}
        moved |= {str(prefix): str(prefix) for prefix in self._kept}
        for overlay in self.overlays:
            moved |= overlay.create()
        write_module(self._scratch / "hook" / "sitecustomize.py", _SITECUSTOMIZE)
        if self.root != self.checkout:
            borrow_bytecode(self.checkout, self.root, self._untracked)
            for name in built_files(self.checkout, self._untracked):
                copy = self.root / name
                if copy.name in VERSION_FILES and copy.parent.is_dir() and not copy.exists():
                    shutil.copy(self.checkout / name, copy)
        return moved

    def attach(self, env: dict[str, str], *, is_managed: bool) -> None:
        """Make the tree's variables lead to the overlays and the hook. `set_hook` changes them again later."""
        for overlay in self.overlays:
            env["PATH"] = overlay.on_path(env.get("PATH", os.defpath))
        # Otherwise Poetry and Pipenv leave an environment behind for each temporary tree.
        if self.root != self.checkout and is_managed:
            env |= {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1"}
        self._env, self._plain_paths = env, {name: env.get(name) for name in _PATH_VARIABLES}
        self.set_hook(Hook.REPORTING)

    def set_hook(self, hook: Hook) -> None:
        """Change what the Python processes that start from now on run at their start."""
        if hook is self._hook:
            return
        self._hook = hook
        source = None if hook is Hook.OFF else self.hook_source(reporting=hook is Hook.REPORTING)
        if source:
            write_module(self._scratch / "hook" / f"{HOOK_MODULE}.py", source)
        for overlay in self.overlays:
            overlay.set_hook(source)
        for name, plain in self._plain_paths.items():
            self._env.pop(name, None)
            if entries := list(filter(None, [source and str(self._scratch / "hook"), plain])):
                self._env[name] = os.pathsep.join(entries)

    def before_first_run(self) -> None:
        """By now every `setup` has run, and the user's environments hold all the editable installs that they will."""
        kept = {str(prefix): str(prefix) for prefix in self._kept}
        for overlay in self.overlays if self._hook is not Hook.OFF else ():
            overlay.copy_editable_installs(PathMap({str(self.checkout): str(self.root), **kept}))

    def needs_a_build(self, folder: Path) -> bool:
        """Whether `installs` would yield a command."""
        return next(self.installs(folder), None) is not None

    def installs(self, folder: Path) -> Iterator[list[str]]:
        """Give the overlays this tree's version of what was installed from the checkout, unless `setup` has.

        Yields a command for each package that has to be built for that.
        """
        for overlay in self.overlays:
            done = {each.name for each in local_distributions(overlay.site)}
            installed = (each for site in overlay.parent.path for each in local_distributions(Path(site)))
            for each in installed:
                if each.name in done or not each.source.is_relative_to(self.checkout):
                    continue
                if any(map(each.source.is_relative_to, self._kept)) or self._is_served(each, overlay):
                    continue
                source = self.root / each.source.relative_to(self.checkout) if each.source.is_dir() else folder
                if self.root != self.checkout and source.is_dir():
                    editable = ["--editable"] if each.editable else []
                    yield [*_installer(overlay), "--quiet", "--no-deps", *editable, str(source)]

    def verify(self, others: Sequence[Path], *, has_setup: bool) -> None:
        """Raise WrongCodeError if a process has reported a module of one of the other trees."""
        if not self._log.exists():
            return
        self.has_run = True
        lines = set(os.fsdecode(self._log.read_bytes()).splitlines()) - self._checked
        self._log.unlink()
        for line in sorted(lines):
            kind, _, rest = line.partition("\t")
            name, _, file = rest.partition("\t")
            if kind == hook.LOADED and file and Path(file).parent not in _PLUGINS:
                check_module(name, Path(file), self.sources, others, self._kept)
                if "-packages" not in file and Path(file).is_relative_to(self.root):
                    self.own_modules.add(Path(file))
            elif kind == hook.REDIRECTED:
                self.needs_hook = True
            elif kind == hook.UNBUILT and not has_setup:
                raise WrongCodeError(
                    f"the base ran without the compiled module {name}, which only the head has built ({file}); "
                    "build each side with `setup`, as in --setup 'python -m pip install -e .'"
                )
        self._checked |= lines

    def hook_source(self, *, reporting: bool) -> str:
        """The module that the tree's Python processes import at their start."""
        inner = self.checkout.relative_to(place.anchor(self.checkout))
        kept = [str(folder) for folder in (*self._kept, *_PLUGINS)]
        settings = str(self.root), str(self.checkout), place.HOLDER_PREFIX, str(inner), kept, str(self._log)
        overlays = {overlay.parent.prefix: str(overlay.site) for overlay in self.overlays}
        return f"{inspect.getsource(hook)}\ninstall(Redirect{settings!a}, {overlays!a}, {reporting})\n"

    def _overlay_prefix(
        self, python: Interpreter, elsewhere: Path, setup: str | None, *, is_required: bool
    ) -> Path | None:
        """Where the overlay of an environment goes, if it needs one."""
        # On Windows, launchers and scripts are programs with the interpreter's path built in.
        if sys.platform == "win32":
            return None
        prefix = Path(python.prefix).resolve()
        if python.is_venv and prefix in self._kept:
            # In its usual place, so that `.venv/bin/python` works; the working tree has the real one.
            twin = self.root / prefix.relative_to(self.checkout)
            return None if twin.exists() else twin
        if is_required:
            return elsewhere
        if setup:
            return None if _NO_VIRTUALENV.search(setup) else elsewhere
        on_path = any(Path(entry).resolve().is_relative_to(self.checkout) for entry in python.all_paths)
        return elsewhere if on_path or points_into(python.path, self.checkout) else None

    def _is_served(self, distribution: Distribution, overlay: Overlay) -> bool:
        """Whether the tree's files can stand in for a package without a build. Copies them if that is all it takes."""
        files = distribution.files
        if distribution.editable:
            inside = distribution.source.relative_to(self.checkout)
            built = [name for name in built_files(self.checkout, self._untracked) if Path(name).is_relative_to(inside)]
            lacking = any((self.root / name).parent.is_dir() and not (self.root / name).exists() for name in built)
            return not lacking and not distribution.loads_a_build
        roots = (root for name in files if name.endswith(".py") for root in self.sources.import_roots(name))
        if (root := next(roots, None)) is None:
            # A wheel that the repository only carries along is a dependency.
            return distribution.source.is_file()
        in_checkout = self.checkout / root.relative_to(self.root)
        generated = [name for name in files if not (in_checkout / name).exists() and not (root / name).exists()]
        is_compiled = any(name.endswith(EXTENSIONS) for name in files)
        if is_compiled or any(Path(name).name not in VERSION_FILES for name in generated):
            return False
        for top in {root / name.partition("/")[0] for name in files}:
            if top.is_dir():
                shutil.copytree(top, overlay.site / top.name, dirs_exist_ok=True)
            elif top.exists():
                shutil.copy2(top, overlay.site)
        for name in generated:
            (overlay.site / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(distribution.record.parent / name, overlay.site / name)
        return True


def trim_hooks(sides: Sequence[PythonIsolation]) -> None:
    """Once every side's first run has been checked, keep only the part of the hook that some side needed.

    Then a benchmark of start-up time measures no more than the user's own code. All sides change together.
    """
    if all(side.is_verified and side.has_run for side in sides):
        for side in sides:
            side.set_hook(Hook.REDIRECTING if any(each.needs_hook for each in sides) else Hook.OFF)


def _installer(overlay: Overlay) -> list[str]:
    # uv makes environments without pip.
    if any(Path(site, "pip").is_dir() for site in overlay.parent.path):
        return [str(overlay.python), "-m", "pip", "install", "--ignore-installed"]
    return ["uv", "pip", "install", "--python", str(overlay.python)]
