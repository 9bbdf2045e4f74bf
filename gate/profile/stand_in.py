"""Run in place of a harness's executable: notes how it was called, in the folder that is its first argument."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    folder, *words = sys.argv[1:]
    note = Path(tempfile.mkdtemp(dir=folder, prefix="call-"))
    if os.environ.pop("SPEED_GATE_KEEP_EXECUTABLE", ""):
        words[0] = str(shutil.copy(words[0], note))
    call = {"words": words, "folder": str(Path.cwd()), "environment": dict(os.environ)}
    (note / "call.json").write_text(json.dumps(call), encoding="utf-8")
