"""With the real tools: `init` finds and tries the benchmarks, and the line that it prints blocks a slowdown."""

import subprocess
import sys

import pytest

from tests.init.support import printed_arguments
from tests.support import commit, git
from tests.trees.support import put

pytestmark = [pytest.mark.harness, pytest.mark.skipif(sys.platform == "win32", reason="the recipes are for Linux")]
# Each project sleeps for WAIT milliseconds, which a busy machine disturbs little.
KIT = {
    "pyproject.toml": '[project]\nname = "kit"\nversion = "1"\n',
    "src/kit/__init__.py": "import time\ndef work():\n    time.sleep(WAIT / 1000)\n",
}
ASV = {
    "speed/asv.conf.json": '{"version": 1, "repo": "https://example.invalid/kit", "branches": ["gone"]} // a comment',
    "speed/benchmarks/__init__.py": "",
    "speed/benchmarks/work.py": "import kit\ndef time_work():\n    kit.work()\n",
}
CODSPEED = {
    "pytest.ini": "[pytest]\naddopts = -n auto --cov\nfilterwarnings = error\n",
    "requirements/speed.txt": "pytest-codspeed\n",
    "tests/test_benchmarks.py": "import kit\ndef test_work(benchmark):\n    benchmark(kit.work)\n",
}
PYPERF = {"speed.py": "import kit, pyperf\npyperf.Runner().bench_func('work', kit.work)\n"}


@pytest.mark.parametrize("files", [ASV, CODSPEED, PYPERF], ids=["asv", "codspeed", "pyperf"])
def test_a_slowdown_that_is_not_committed(cli, origin, files, tmp_path, monkeypatch):
    if files is ASV:
        monkeypatch.setenv("HOME", str(tmp_path))
    put({name: text.replace("WAIT", "2") for name, text in (KIT | files).items()})
    git("add", "--all")
    commit()
    git("push", "--quiet", "origin", "main")
    done = cli("init")
    assert done.code == 0, done.err
    assert not (tmp_path / ".asv-machine.json").exists()
    assert subprocess.run(["python", "-c", "import kit"], capture_output=True).returncode == 1
    put({name: text.replace("WAIT", "12") for name, text in KIT.items()})
    arguments = printed_arguments(done)
    arguments.remove("--profile")
    blocked = cli(*arguments)
    assert blocked.code == 1, blocked
