"""Tells which of some files any process has opened. Only Linux can; elsewhere the answer is none."""

import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_IN_OPEN, _IN_ONESHOT = 0x20, 0x80000000
_EVENT = struct.Struct("iIII")


class OpenedFiles:
    """Watches by inotify, from now until it is closed. Each file is reported once, so the harness is not slowed."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._descriptor = -1
        self._watched: dict[int, Path] = {}
        self._opened: set[Path] = set()
        if sys.platform == "linux" and (files := list(files)):
            import ctypes  # Most runs watch nothing.

            libc = ctypes.CDLL(None)
            self._descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for file in files:
                mask = ctypes.c_uint32(_IN_OPEN | _IN_ONESHOT)
                self._watched[libc.inotify_add_watch(self._descriptor, os.fsencode(file), mask)] = file

    @property
    def sees_all(self) -> bool:
        """Whether every file is really watched. The system limits how many can be."""
        return self._descriptor >= 0 and -1 not in self._watched

    def so_far(self) -> set[Path]:
        """Those that have been opened."""
        with suppress(BlockingIOError):
            while self._descriptor >= 0:
                events = _EVENT.iter_unpack(os.read(self._descriptor, 4096 * _EVENT.size))
                self._opened |= {self._watched[watch] for watch, mask, _, _ in events if mask & _IN_OPEN}
        return self._opened

    def close(self) -> None:
        """Stop watching."""
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
