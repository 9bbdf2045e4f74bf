"""Keeps one tree's Python processes to its code."""

import inspect
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gate.trees import place
from gate.trees.errors import WrongCodeError
from gate.trees.python import hook
from gate.trees.python.installed import EXTENSIONS, Distribution, local_distributions, points_into
from gate.trees.python.interpreters import Interpreter
from gate.trees.python.overlay import HOOK_MODULE, Overlay
from gate.trees.python.sources import VERSION_FILES, Sources, borrow_bytecode, built_files
from gate.trees.python.verify import check_module

# Ours hides any other sitecustomize, so it hands over to that.
_SITECUSTOMIZE = f"""\
import os, sys, {HOOK_MODULE}
here, ours = os.path.dirname(__file__), sys.modules.pop("sitecustomize")
sys.path[:] = [path for path in sys.path if path != here]
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
"""
# A virtualenv refuses the first, and the second passes it by.
_NO_VIRTUALENV = re.compile(r"--(?:user|system)\b(?!-)")
# Both sides load the running gate's plug-ins, even where the project is speed-gate itself.
_PLUGINS = list(Path(__file__).resolve().parents[2].glob("**/plugins"))


class PythonIsolation:
    """The overlays and the import hook of the tree at `sources.root`."""

    def __init__(
        self, sources: Sources, checkout: Path, scratch: Path, pythons: Sequence[Interpreter], untracked: Sequence[str]
    ) -> None:
        self.sources, self.root, self.checkout, self.pythons = sources, sources.root, checkout, pythons
        self.has_run = False
        self._scratch, self._untracked = scratch, untracked
        self._log = scratch / "modules" / "log"
        self._overlays: list[Overlay] = []
        self._checked: set[str] = set()
        prefixes = (Path(python.prefix).resolve() for python in pythons)
        self._kept = [prefix for prefix in prefixes if checkout in prefix.parents]

    def create(self, setup: str | None) -> dict[str, str]:
        """Write its files. Returns the paths that change for this tree."""
        self._log.parent.mkdir()
        (self._scratch / "hook").mkdir()
        for number, python in enumerate(self.pythons):
            if prefix := self._overlay_prefix(python, self._scratch / f"env{number}", setup):
                self._overlays.append(Overlay(python, prefix))
        source = self._hook_source()
        (self._scratch / "hook" / f"{HOOK_MODULE}.py").write_text(source, encoding="utf-8")
        (self._scratch / "hook" / "sitecustomize.py").write_text(_SITECUSTOMIZE, encoding="utf-8")
        moved = {str(prefix): str(prefix) for prefix in self._kept}
        for overlay in self._overlays:
            moved |= overlay.create(source)
        if self.root != self.checkout:
            borrow_bytecode(self.checkout, self.root, self._untracked)
            for name in built_files(self.checkout, self._untracked):
                copy = self.root / name
                if copy.name in VERSION_FILES and copy.parent.is_dir() and not copy.exists():
                    shutil.copy(self.checkout / name, copy)
        return moved

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """The variables that lead to the hook and the overlays."""
        path = env.get("PATH", os.defpath)
        for overlay in self._overlays:
            path = overlay.on_path(path)
        entries = filter(None, [str(self._scratch / "hook"), env.get("PYTHONPATH")])
        return {"PATH": path, "PYTHONPATH": os.pathsep.join(entries)}

    def installs(self, folder: Path) -> Iterator[list[str]]:
        """Give the overlays this tree's version of what was installed from the checkout, unless `setup` has.

        Yields a command for each package that has to be built for that.
        """
        for overlay in self._overlays:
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
            elif kind == hook.UNBUILT and not has_setup:
                raise WrongCodeError(
                    f"the base ran without the compiled module {name}, which only the head has built ({file}); "
                    "build each side with `setup`, as in --setup 'python -m pip install -e .'"
                )
        self._checked |= lines

    def _hook_source(self) -> str:
        inner = self.checkout.relative_to(place.anchor(self.checkout))
        kept = [str(folder) for folder in (*self._kept, *_PLUGINS)]
        settings = str(self.root), str(self.checkout), place.HOLDER_PREFIX, str(inner), kept, str(self._log)
        overlays = {overlay.parent.prefix: str(overlay.site) for overlay in self._overlays}
        return f"{inspect.getsource(hook)}\ninstall(Redirect{settings!a}, {overlays!a})\n"

    def _overlay_prefix(self, python: Interpreter, elsewhere: Path, setup: str | None) -> Path | None:
        """Where the overlay of an environment goes, if it needs one."""
        # On Windows, launchers and scripts are programs with the interpreter's path built in.
        if sys.platform == "win32":
            return None
        prefix = Path(python.prefix).resolve()
        if python.is_venv and prefix in self._kept:
            # In its usual place, so that `.venv/bin/python` works; the working tree has the real one.
            twin = self.root / prefix.relative_to(self.checkout)
            return None if twin.exists() else twin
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


def _installer(overlay: Overlay) -> list[str]:
    # uv makes environments without pip.
    if any(Path(site, "pip").is_dir() for site in overlay.parent.path):
        return [str(overlay.python), "-m", "pip", "install", "--ignore-installed"]
    return ["uv", "pip", "install", "--python", str(overlay.python)]
