"""Python imports this at start-up. It changes a harness's module when that is imported, and does nothing until then.

The files in this folder run in the user's Python, from 3.9 on, so they import nothing of speed-gate.
"""

from __future__ import annotations

import os
import sys

_FOLDER = os.path.dirname(os.path.abspath(__file__))  # noqa: PTH100, PTH120, since importing pathlib takes time
_PLUGINS = {
    "_pytest.config": "speed_gate_pytest",
    "asv_runner.benchmarks.time": "speed_gate_asv",
    "pyperf._runner": "speed_gate_pyperf",
}


class _Finder:
    """Lets the other finders import a module, and then hands the module to its plug-in."""

    def find_spec(self, name: str, path: object, target: object = None) -> object:
        if not (plugin := _PLUGINS.pop(name, None)):
            return None
        from importlib.util import find_spec

        spec = find_spec(name)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: object) -> None:
                execute(module)  # type: ignore[arg-type]
                sys.path.append(_FOLDER)
                __import__(plugin).patch(module)
                sys.path.remove(_FOLDER)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


def _install() -> None:
    sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]
    sys.path[:] = [entry for entry in sys.path if entry != _FOLDER]
    # This file hides any other sitecustomize, so it imports that one.
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
        sys.modules["sitecustomize"] = ours


_install()
