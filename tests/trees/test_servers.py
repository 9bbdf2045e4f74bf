"""One server with a side's code in it must not answer both sides."""

import subprocess
import sys
from pathlib import Path

import pytest

from gate.trees import WrongCodeError
from tests.trees.support import change, eventually, linux, printed

pytestmark = [linux, pytest.mark.usefixtures("origin")]
# It listens on the port in the file that it is given, or on a free one, which it writes there.
SERVER = """
import os, socket, sys
wanted = int(open(sys.argv[1]).read()) if os.path.exists(sys.argv[1]) else 0
try:
    server = socket.create_server(("127.0.0.1", wanted), reuse_port="share" in sys.argv)
except OSError:
    sys.exit()
with open(sys.argv[1], "w") as file:
    file.write(str(server.getsockname()[1]))
if "stay" not in sys.argv and (child := os.fork()):
    os.setpgid(child, child)
    sys.exit()
while True:
    with server.accept()[0] as client:
        client.sendall(b"SIDE")
"""
ASK = "cat < /dev/tcp/127.0.0.1/$(cat {})".format


@pytest.mark.parametrize("how", ["", "share"])
def test_a_daemon_on_a_fixed_port_is_refused(tmp_path, how):
    change({"server": SERVER})
    with pytest.raises(WrongCodeError, match=r"one server would answer both sides: the one on port \d+"):
        printed(ASK(tmp_path / "port"), setup=f"{sys.executable} server {tmp_path}/port {how} &> /dev/null")


def test_a_daemon_on_a_free_port_serves_its_own_side():
    change({"server": SERVER})
    assert printed(ASK("port"), setup=f"{sys.executable} server port &> /dev/null") == ["head", "base"]


def test_a_server_from_before_the_gate_is_refused_only_if_it_is_used(tmp_path, monkeypatch):
    change({"server": SERVER})
    monkeypatch.setenv("PWD", str(Path.cwd()))
    port = tmp_path / "port"
    with subprocess.Popen([sys.executable, "server", port, "stay"]) as server:
        try:
            assert eventually(lambda: port.exists() and port.read_text())
            assert printed("echo unused") == ["unused"] * 2
            with pytest.raises(WrongCodeError, match="started from the checkout before the gate"):
                printed(ASK(port))
        finally:
            server.kill()
