"""A name for this machine that stays the same from job to job, and changes when its speed would."""

import os
import platform
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def detect() -> str:
    """The CPU's model and count, and the system. Never the host name, which is new for every hosted job."""
    model = ""
    with suppress(OSError, subprocess.SubprocessError):
        model = _cpu_model()
    words = re.sub(r"\((R|TM)\)", "", model or platform.machine()).split()
    return f"{' '.join(words)}, {os.cpu_count()} CPUs, {platform.system()}"


def _cpu_model() -> str:
    if sys.platform == "win32":
        import winreg

        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"HARDWARE\DESCRIPTION\System\CentralProcessor\0") as key:
            return str(winreg.QueryValueEx(key, "ProcessorNameString")[0])
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True, timeout=10)
    info = Path("/proc/cpuinfo").read_text(errors="replace")
    if found := re.search(r"^model name\s*:(.*)", info, re.MULTILINE):
        return found[1]
    # Arm kernels name no model, only a part number.
    found = re.search(r"^CPU part\s*:(.*)", info, re.MULTILINE)
    return f"{platform.machine()} {found[1]}" if found else ""
