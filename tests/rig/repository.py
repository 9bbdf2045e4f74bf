"""A user's repository on Gitea, whose workflows act runs with `uses: org/speed-gate@v1`."""

import json
import os
import sys
import time

from tests.ci import payloads
from tests.ci.project import FINE
from tests.rig.server import PATIENCE, URL, run
from tests.support import ROOT, write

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


class Repository:
    def __init__(self, server, runner, rig, name):
        self.server, self.runner, self.rig = server, runner, rig
        self.name, self.work = f"acme/{name}", rig / name
        server.api("/orgs/acme/repos", {"name": name})
        self.api("/collaborators/speed-bot", {"permission": "write"}, method="PUT")
        for label in ("automerge", "accept-slowdown", "docs-only"):
            self.api("/labels", {"name": label, "color": "#00aa00"})
        self.work.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("remote", "add", "origin", f"{URL}/{self.name}")

    def api(self, path, body=None, **options):
        return self.server.api(f"/repos/{self.name}{path}", body, **options)

    def git(self, *arguments, user="owner"):
        settings = ["user.name=test", "user.email=test@example.invalid"]
        settings.append(f"http.extraheader=Authorization: token {self.server.tokens[user]}")
        options = [word for setting in settings for word in ("-c", setting)]
        return run([*self.server.enter, "git", *options, *arguments], cwd=self.work, env=self.runner.environment)

    def commit(self, speeds=None, files=None):
        for name, text in ((files or {}) | ({"speeds.json": json.dumps(speeds)} if speeds else {})).items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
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

    def merge(self, branch, speeds=None):
        """A pull request that is squashed into main, and the commit that it becomes."""
        number = self.open_pull(branch, speeds, {branch: "text"})
        self.api(f"/pulls/{number}/merge", {"Do": "squash"}, patient=True)
        self.git("fetch", "--quiet", "origin", "main:main")
        return self.git("rev-parse", "main")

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
        self.git("push", "--quiet", "origin", f"{sha}:refs/heads/merge-{sha}")
        return sha

    def on_push(self, workflow, branch="main"):
        self.push(branch)
        sha = self.git("rev-parse", "HEAD")
        return self.act(workflow, "push", payloads.push_event(sha, branch), sha)

    def on_pull(self, workflow, number, *, token="speed-bot", **event):
        """For the pull request whose head is checked out."""
        head, merge = self.git("rev-parse", "HEAD"), self.test_merge()
        deadline = time.monotonic() + PATIENCE
        while (pull := self.api(f"/pulls/{number}"))["head"]["sha"] != head:
            assert time.monotonic() < deadline, "Gitea never saw the push"
            time.sleep(0.5)
        event = {"action": "synchronize", "number": number, "pull_request": pull} | event
        return self.act(workflow, "pull_request", event, merge, token)

    def act(self, workflow, name, event, sha, token="speed-bot"):
        return self.runner.run(workflow, name, event | {"repository": self.api("")}, sha, token)

    def gate(self, *arguments):
        """The command line, in the developer's clone."""
        environment = self.runner.environment | {
            "PYTHONPATH": str(ROOT),
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "http.extraheader",
            "GIT_CONFIG_VALUE_0": f"Authorization: token {self.server.tokens['owner']}",
        }
        return run([*self.server.enter, sys.executable, "-P", "-m", "gate", *arguments], cwd=self.work, env=environment)

    def recorded_runs(self):
        """How many runs a check at HEAD has as its baseline."""
        # Values of their own, since no run is its own baseline.
        speeds = {name: value + 0.01 for name, value in FINE.items()}
        verdict = self.gate("check", write(self.rig / "results.json", speeds), "--json")
        return json.loads(verdict)["parts"][0]["baseline"]["runs"]
