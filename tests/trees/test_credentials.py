"""A checkout that kept no credentials still gets a whole base, from a server that demands the action's token."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gate import trees
from gate.git import Repository
from gate.measure.plan import Plan
from gate.model import GateError
from tests.support import commit, git
from tests.trees.support import change, posix, save

pytestmark = posix
TOKEN = "basic c2VjcmV0LXRva2Vu"


class Forge(BaseHTTPRequestHandler):
    """git's own HTTP back end, and as much of LFS as a download needs."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        if self.headers.get("Authorization") != TOKEN:
            self.answer(b"\r\n", 403)
        elif path.endswith("/objects/batch"):
            objects = json.loads(body)["objects"]
            for each in objects:
                link = {"href": f"{self.server.url}/lfs/{each['oid']}", "header": {"Authorization": TOKEN}}
                each["actions"] = {"download": link}
            self.answer(
                b"Content-Type: application/vnd.git-lfs+json\r\n\r\n" + json.dumps({"objects": objects}).encode()
            )
        elif path.startswith("/lfs/"):
            stored = next((self.server.root / "origin.git/lfs").rglob(path.removeprefix("/lfs/")))
            self.answer(b"Content-Type: application/octet-stream\r\n\r\n" + stored.read_bytes())
        else:
            env = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(self.server.root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "REQUEST_METHOD": self.command,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            self.answer(subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True).stdout)

    do_GET = do_POST

    def answer(self, response, status=200):
        self.wfile.write(f"HTTP/1.0 {status} -\r\n".encode() + response)


@pytest.fixture
def job(origin, tmp_path, monkeypatch):
    """Clones the pushed project as actions/checkout does, and returns the git setting that holds the token."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Forge)
    server.root, server.url = tmp_path, f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    key, value = f"http.{server.url}/.extraheader", f"AUTHORIZATION: {TOKEN}"

    def check_out(*afterwards):
        git("push", "--quiet", "origin", "main")
        git("-c", f"{key}={value}", "clone", "--depth=1", f"{server.url}/origin.git", tmp_path / "job")
        monkeypatch.chdir(tmp_path / "job")
        for command in afterwards:
            git("-c", f"{key}={value}", *command.split())
        return {key: value}

    yield check_out
    server.shutdown()
    server.server_close()


def in_base(name, credentials):
    with trees.checked_out(Repository.find(Path.cwd(), credentials), "HEAD^", Plan("true")) as base:
        files = (path for path in base.root.rglob("*") if path.is_file())
        assert not any(TOKEN.encode() in path.read_bytes() for path in files)
        return (base.root / name).read_text()


def test_submodules(job, tmp_path):
    git("init", "--quiet", "--initial-branch=main", tmp_path / "corpus")
    old = save({"file": "old"}, tmp_path / "corpus")
    new = save({"file": "new"}, tmp_path / "corpus")
    save({".gitmodules": '[submodule "corpus"]\npath = corpus\nurl = ../corpus\n'})
    for pinned in old, new:
        git("update-index", "--add", "--cacheinfo", f"160000,{pinned},corpus")
        commit()
    credentials = job("submodule update --init --depth=1", "fetch --deepen=1 --recurse-submodules=no")
    with pytest.raises(GateError, match=r"the submodule corpus: .*403"):
        in_base("corpus/file", {})
    assert in_base("corpus/file", credentials) == "old"


@pytest.mark.harness
def test_large_files(job):
    git("lfs", "install", "--local")
    change({"data.bin": "SIDE"}, {".gitattributes": "*.bin filter=lfs -text\n"})
    assert in_base("data.bin", job("lfs install --local", "lfs pull")) == "base"
