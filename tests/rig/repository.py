"""A user's repository on Gitea, whose workflows act runs with `uses: org/speed-gate@v1`."""

import itertools
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.action import payloads
from tests.rig.server import URL, run

STAND_INS = {"checkout": "v7", "upload-artifact": "v7", "download-artifact": "v8"}
# Prints speeds.json as results, all of it or one named part. A harness must never see a token.
BENCH = """#!/usr/bin/env python3
import json, os, sys
assert not [name for name in os.environ if "TOKEN" in name], "a token reached the harness"
speeds = json.load(open("speeds.json"))
cases = [
    {"name": name, "unit": "ms", "samples": [speeds[name] * (1 + step / 500) for step in range(-3, 4)]}
    for name in sys.argv[1:] or speeds
]
print(json.dumps({"cases": cases}))
"""
_run_ids = itertools.count(100)


@dataclass
class Finished:
    passed: bool
    log: str
    id: int

    def __repr__(self):
        return f"run {self.id}"


class Repository:
    def __init__(self, server, rig, name):
        self.server, self.rig = server, rig
        self.name, self.work = f"acme/{name}", rig / name
        server.api("/orgs/acme/repos", {"name": name})
        self.api("/collaborators/speed-bot", {"permission": "write"}, method="PUT")
        for label in ("automerge", "accept-slowdown", "docs-only"):
            self.api("/labels", {"name": label, "color": "#00aa00"})
        self.work.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")

    def api(self, path, body=None, **options):
        return self.server.api(f"/repos/{self.name}{path}", body, **options)

    def git(self, *arguments, user="owner"):
        settings = ["user.name=test", "user.email=test@example.invalid"]
        settings.append(f"http.extraheader=Authorization: token {self.server.tokens[user]}")
        options = [word for setting in settings for word in ("-c", setting)]
        return run([*self.server.enter, "git", *options, *arguments], cwd=self.work, env=self._environment())

    def commit(self, speeds=None, files=None):
        for name, text in ((files or {}) | ({"speeds.json": json.dumps(speeds)} if speeds else {})).items():
            (self.work / name).parent.mkdir(exist_ok=True)
            (self.work / name).write_text(text)
            (self.work / name).chmod(0o755 if text.startswith("#!") else 0o644)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", os.urandom(4).hex())
        return self.git("rev-parse", "HEAD")

    def push(self, branch, source=None):
        url = f"{URL}/{source or self.name}"
        self.git("push", "--quiet", "--force", url, f"HEAD:refs/heads/{branch}", user="guest" if source else "owner")

    def open_pull(self, branch, speeds=None, files=None, *, labels=("automerge",), source=None):
        self.git("checkout", "--quiet", "--detach", "main")
        self.commit(speeds, files)
        self.push(branch, source)
        request = {"base": "main", "head": f"guest:{branch}" if source else branch, "title": branch}
        number = self.api("/pulls", request, user="guest" if source else "owner", patient=True)["number"]
        self.label(number, *labels)
        return number

    def label(self, number, *labels):
        self.api(f"/issues/{number}/labels", {"labels": labels})

    def labels(self, number):
        return [label["name"] for label in self.api(f"/issues/{number}/labels")]

    def comments(self, number):
        return [comment["body"] for comment in self.api(f"/issues/{number}/comments")]

    def test_merge(self):
        """GitHub's merge of HEAD into main, which Gitea does not make."""
        head, base = self.git("rev-parse", "HEAD", "main").split()
        sha = self.git("commit-tree", "-p", base, "-p", head, "-m", f"Merge {head} into {base}", "HEAD^{tree}")
        self.git("push", "--quiet", f"{URL}/{self.name}", f"{sha}:refs/heads/merge-{sha}")
        return sha

    def on_push(self, workflow, branch="main"):
        self.push(branch)
        sha = self.git("rev-parse", "HEAD")
        return self.act(workflow, "push", payloads.push_event(sha, branch), sha)

    def on_pull(self, workflow, number, *, token="speed-bot", **event):
        """For the pull request whose head is checked out."""
        head, merge = self.git("rev-parse", "HEAD"), self.test_merge()
        deadline = time.monotonic() + 60
        while (pull := self.api(f"/pulls/{number}"))["head"]["sha"] != head:
            assert time.monotonic() < deadline, "Gitea never saw the push"
            time.sleep(0.5)
        event = {"action": "synchronize", "number": number, "pull_request": pull} | event
        return self.act(workflow, "pull_request", event, merge, token)

    def act(self, workflow, name, event, sha, token="speed-bot"):
        run_id = next(_run_ids)
        folder = self.rig / f"run-{run_id}"
        folder.mkdir()
        (folder / "workflow.yml").write_text(workflow)
        (folder / "event.json").write_text(json.dumps(event | {"repository": self.api("")}))
        (folder / "secrets").write_text(f"GITHUB_TOKEN={self.server.tokens[token]}\n")
        variables = {
            "GITHUB_SERVER_URL": URL,
            "GITHUB_API_URL": f"{URL}/api/v1",
            "GITHUB_GRAPHQL_URL": f"{URL}/api/graphql",
            "GITHUB_REPOSITORY": self.name,
            "GITHUB_RUN_ID": run_id,
            "SHA_REF": sha,
            "RIG_ARTIFACTS": self.rig / "artifacts",
        }
        actions = {f"actions/{k}@{v}": Path(__file__).parent / "actions" / k for k, v in STAND_INS.items()}
        command = ["act", name, "-W", "workflow.yml", "-e", "event.json", "--secret-file", "secrets"]
        command += ["-P", "ubuntu-latest=-self-hosted", "-P", "self-hosted=-self-hosted", "--defaultbranch", "main"]
        command += ["--no-cache-server", "--no-skip-checkout", "--action-cache-path", folder / "cache"]
        command += [f"--env={key}={value}" for key, value in variables.items()]
        for uses, path in (actions | {"org/speed-gate@v1": self.rig / "action"}).items():
            command.append(f"--local-repository={uses}={path}")
        done = subprocess.run(
            [*self.server.enter, *command],
            cwd=folder,
            env=self._environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
            check=False,
        )
        print(done.stdout)
        run(["rm", "-rf", folder])
        return Finished(done.returncode == 0, done.stdout, run_id)

    def _environment(self):
        """Steps inherit act's environment, so it holds only what a runner's would."""
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.rig / "home"),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{self.rig}/none",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.rig / "wheels"),
        }
