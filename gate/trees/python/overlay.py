"""A tree's own virtualenv, which sees the packages of the user's environment and takes new ones for itself."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from gate.trees.paths import PathMap
from gate.trees.python.interpreters import Interpreter, is_python, shebang

HOOK_MODULE = "_speed_gate_tree"
# Its bytecode is saved even where that is switched off, since compiling it on every start would take a millisecond.
IMPORT_HOOK = (
    "import sys; was = sys.dont_write_bytecode; sys.dont_write_bytecode = False; "
    f"import {HOOK_MODULE}; sys.dont_write_bytecode = was"
)
_LARGEST_SCRIPT = 2**20


def write_module(file: Path, source: str) -> None:
    """Replace a module at once. Python would take bytecode of the same second for that of the new source."""
    draft = file.with_suffix(".draft")
    draft.write_text(source, encoding="utf-8")
    draft.replace(file)
    for compiled in file.parent.glob(f"__pycache__/{file.stem}.*"):
        compiled.unlink(missing_ok=True)


@dataclass(frozen=True)
class Overlay:
    """An environment at `prefix`, over that of `parent`."""

    parent: Interpreter
    prefix: Path

    @property
    def site(self) -> Path:
        """Its site-packages."""
        return self.prefix / "lib" / self.parent.library / "site-packages"

    @property
    def python(self) -> Path:
        """Its interpreter."""
        return self.prefix / "bin" / Path(self.parent.executable).name

    def create(self) -> dict[str, str]:
        """Make it. Returns the paths that it stands in for, with its own."""
        parent = self.parent
        self.site.mkdir(parents=True)
        (self.prefix / "bin").mkdir()
        home = Path(parent.base_executable).parent
        settings = f"home = {home}\ninclude-system-site-packages = false\nversion = {parent.version}\n"
        (self.prefix / "pyvenv.cfg").write_text(settings, encoding="utf-8")
        # The plain lines let pip's isolated builds take the folders out again.
        self._write([*parent.path, *(f"import site; site.addsitedir({site!a})" for site in parent.sites)])
        programs = self._programs()
        moved = {parent.prefix: str(self.prefix)} if parent.is_venv else {}
        moved |= {str(file): str(self.prefix / "bin" / file.name) for file in programs if not parent.is_venv}
        paths = PathMap(moved)
        for file in programs:
            self._mirror(file, paths)
        return moved

    def set_hook(self, hook: str | None) -> None:
        """Make it run the source `hook` at its start, or nothing of ours."""
        # A tool such as uv may have made the environment anew.
        if self._pth.exists():
            lines = [line for line in self._pth.read_text("utf-8").splitlines() if line != IMPORT_HOOK]
            if hook:
                write_module(self.site / f"{HOOK_MODULE}.py", hook)
            self._write([*lines, *([IMPORT_HOOK] if hook else [])])

    def copy_editable_installs(self, paths: PathMap) -> None:
        """Take over the parent's .pth files and editable finders with this tree's paths, so that no hook is needed."""
        if not self._pth.exists():
            return
        finders = self.prefix / "editable-site-packages"
        finders.mkdir(exist_ok=True)
        lines = [*self.parent.path]
        for site in map(Path, self.parent.sites):
            texts = [file.read_text("utf-8-sig", errors="replace") for file in sorted(site.glob("[!.]*.pth"))]
            # The lines for a namespace package ask Python which folder they were read from.
            if any("sitedir']" in text for text in texts):
                return
            for line in (line for text in texts for line in text.splitlines() if line.strip() and line[0] != "#"):
                lines.append(paths.text(line if line.startswith(("import ", "import\t")) else str(site / line)))
            for file in site.glob("__editable__*.py"):
                (finders / file.name).write_bytes(paths.data(file.read_bytes()))
        self._write([*([str(finders)] if any(finders.iterdir()) else []), *lines, IMPORT_HOOK])

    @property
    def _pth(self) -> Path:
        # The name sorts after those of editable installs.
        return self.site / "~speed_gate.pth"

    def _write(self, lines: list[str]) -> None:
        self._pth.write_text("\n".join([*lines, ""]), encoding="utf-8")

    def on_path(self, path: str) -> str:
        """A PATH on which its programs come just before those that they stand in for."""
        entries = path.split(os.pathsep)
        own = {folder.resolve() for folder in (*map(Path, self.parent.scripts), self.parent.found_as.parent)}
        first = next((index for index, entry in enumerate(entries) if Path(entry).resolve() in own), None)
        if first is not None:
            entries.insert(first, str(self.prefix / "bin"))
        return os.pathsep.join(entries)

    def _programs(self) -> list[Path]:
        """All of a virtualenv's; of a Python that shares its folders, the interpreter and the scripts that name it."""
        parent = self.parent
        folders = dict.fromkeys([Path(parent.executable).parent, *map(Path, parent.scripts)])
        files = [file for folder in folders for file in folder.glob("*") if file.is_file()]
        if parent.is_venv:
            return [file for file in files if file.is_relative_to(parent.prefix)]
        pythons = [file for file in files if is_python(file) and str(file.resolve()) == parent.base_executable]
        return pythons + [file for file in files if shebang(file) in pythons]

    def _mirror(self, file: Path, paths: PathMap) -> None:
        copy = self.prefix / "bin" / file.name
        if copy.exists():
            return
        if is_python(file):
            copy.symlink_to(self.parent.base_executable)
        elif file.stat().st_size > _LARGEST_SCRIPT or b"\0" in file.read_bytes():
            copy.symlink_to(file)
        else:
            shutil.copy(file, copy)
            paths.rewrite(copy)
