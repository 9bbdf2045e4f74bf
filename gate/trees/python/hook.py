"""Runs inside the user's Python, at its start: imports of another tree's files get this tree's instead.

It is copied out with a call to `install` at its end. It must suit Python 3.7, and keep the start cheap.
"""

import _imp
import os
import sys

# pathlib and importlib take too long to import.
# ruff: noqa: PTH100, PTH110, PTH112, PTH118, PTH120, PTH123

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

LOADED, UNBUILT, REDIRECTED = "loaded", "unbuilt", "redirected"


def _is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


class Redirect:
    """`root` is this tree. Each other tree is the `checkout`, or `inner` within a folder whose name has `prefix`."""

    def __init__(self, root: str, checkout: str, prefix: str, inner: str, kept: "list[str]", log: str) -> None:
        self.root, self.checkout, self.prefix, self.inner, self.log = root, checkout, prefix, inner, log
        self.kept, self.standard = kept, os.path.dirname(os.__file__)
        self.is_reporting = False
        self.unbuilt: list[str] = []

    def own(self, path: str) -> str:
        """This tree's counterpart of a path in another tree; any other path as it is."""
        # Resolving a path takes time, so the usual ones are ruled out first.
        if "site-packages" in path or _is_under(path, self.standard) or path == os.path.dirname(__file__):
            return path
        real = os.path.realpath(path)
        if _is_under(real, self.root) and self.root != self.checkout:
            return path
        if "site-packages" in real or any(_is_under(real, folder) for folder in self.kept):
            return path
        before, found, after = real.rpartition(os.sep + self.prefix)
        held = os.path.join(before + found + after.partition(os.sep)[0], self.inner)
        other = held if found and _is_under(real, held) else self.checkout
        if other == self.root or not _is_under(real, other) or _is_under(real, os.path.realpath(sys.prefix)):
            return path
        self.note_redirect()
        return self.root + real[len(other) :]

    def note_redirect(self) -> None:
        """Tell the gate that this hook is needed. It does so at once, since a forked worker has no exit handlers."""
        if self.is_reporting:
            self.is_reporting = False
            self._write([f"{REDIRECTED}\t\t\n"])

    def path_hook(self, path: str) -> "Any":
        """Serves every folder that is searched, however it came onto sys.path or into a package's __path__."""
        own = self.own(path)
        if own == path:
            raise ImportError
        file_finder = next(hook for hook in reversed(sys.path_hooks) if "FileFinder" in repr(hook))
        # To refuse a folder that this tree lacks would let the next hook serve the other tree's.
        return file_finder(own if os.path.isdir(own) else os.path.dirname(self.log))

    def wrap(self, finder: "Any") -> None:
        """Redirect a finder that maps names to files, as those of editable installs do."""
        find_spec = finder.find_spec

        def find_own_spec(name: str, *args: object, **kwargs: object) -> "ModuleSpec | None":
            spec: ModuleSpec | None = find_spec(name, *args, **kwargs)
            if spec is None or not spec.has_location or not spec.origin or self.own(spec.origin) == spec.origin:
                return spec
            from importlib.util import spec_from_file_location

            own = self.own(spec.origin)
            return spec_from_file_location(name, own) if os.path.exists(own) else None

        finder.find_spec = find_own_spec

    def find_spec(self, name: str, path: "Any" = None, target: object = None) -> None:
        """Asked last, for a module that is missing: notes whether the checkout has it as a compiled extension."""
        for folder in map(os.path.abspath, path or sys.path):
            if _is_under(folder, self.root):
                stem = os.path.join(self.checkout + folder[len(self.root) :], name.rpartition(".")[2])
                self.unbuilt += [
                    f"{UNBUILT}\t{name}\t{stem}{suffix}\n"
                    for suffix in _imp.extension_suffixes()
                    if os.path.exists(stem + suffix)
                ]

    def report(self) -> None:
        """Tell the gate where the modules came from."""
        lines = [f"{LOADED}\t\t\n", *self.unbuilt]
        for name, module in list(sys.modules.items()):
            # Not getattr, which would make a lazy module load.
            file = object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, type(os)) else None
            if isinstance(file, str) and ("-packages" in file or not _is_under(file, self.standard)):
                lines.append(f"{LOADED}\t{name}\t{os.path.abspath(file)}\n")
        self._write(lines)

    def _write(self, lines: "list[str]") -> None:
        try:
            with open(self.log, "ab", buffering=0) as log:
                log.write(os.fsencode("".join(lines)))
        except OSError:
            return


def _add_overlay(overlay: str) -> None:
    """Put an overlay's packages before the environment's own."""
    import site

    before = list(sys.path)
    site.addsitedir(overlay)
    first = next((index for index, path in enumerate(before) if path.endswith("-packages")), len(before))
    sys.path[:] = before[:first] + [path for path in sys.path if path not in before] + before[first:]


def install(redirect: Redirect, overlays: "dict[str, str]", reporting: bool) -> None:
    """Put the redirect in place. `overlays` has the overlay's site-packages for each environment's prefix."""
    redirect.is_reporting = reporting
    # A script may start the user's interpreter by its full path, and still needs what `setup` installed.
    if sys.prefix in overlays:
        redirect.note_redirect()
        _add_overlay(overlays[sys.prefix])
    sys.path[:] = map(redirect.own, sys.path)
    sys.path_hooks.insert(0, redirect.path_hook)
    for finder in [each for each in sys.meta_path if "editable" in each.__module__ and hasattr(each, "find_spec")]:
        redirect.wrap(finder)
        # What `setup` installed in the overlay must come before a copy in the user's environment.
        folder = os.path.dirname(getattr(sys.modules.get(finder.__module__), "__file__", None) or "")
        if os.path.exists(os.path.join(folder, f"{__name__}.py")):
            redirect.note_redirect()
            sys.meta_path.remove(finder)
            sys.meta_path.insert(0, finder)
    if reporting:
        import atexit

        sys.meta_path.append(redirect)
        atexit.register(redirect.report)
