"""A user's repository with a real remote, and the action run in it as a runner would."""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cmarkgfm
import pytest

from gate.ci import main
from tests import support
from tests.ci import payloads

TOKEN = "ghs_0nlyF0rTheseTests"
NOTICE = "CI failed when running job: bench. PR label automerge has been removed"
FINE = {"parse": 100, "render": 50}
SLOW = {"parse": 150, "render": 50}


def git(folder, *arguments):
    return support.git(*arguments, cwd=folder)


def markup(body):
    """The HTML that GitHub's renderer makes of a comment, less what it shows as code."""
    html = cmarkgfm.github_flavored_markdown_to_html(body, options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
    return re.sub(r"<code[^>]*>.*?</code>", "", html, flags=re.DOTALL)


@dataclass
class Ended:
    code: int
    log: str
    summary: str
    outputs: dict

    @property
    def verdict(self):
        return json.loads(Path(self.outputs["verdict"]).read_text("utf-8"))

    @property
    def cases(self):
        return {case["name"]: case for case in self.verdict["cases"]}

    def annotations(self, level):
        return re.findall(rf"^::{level} .*", self.log, re.MULTILINE)


class Project:
    def __init__(self, root, forge, capture):
        self.root, self.forge, self._capture = root, forge, capture
        self.origin, self.work = root / "origin.git", root / "work"

    @property
    def head(self):
        return git(self.work, "rev-parse", "HEAD")

    def commit(self, files=None):
        for name, text in (files or {}).items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_text(text, "utf-8")
            git(self.work, "add", name)
        git(self.work, "commit", "--allow-empty", "-qm", os.urandom(4).hex())
        return self.head

    def write(self, values, machine="box", **top):
        support.write(self.work / "results.json", values, machine=machine, **top)

    def open_pull(self, labels=("automerge",), files=None, **settings):
        base = self.head
        git(self.work, "checkout", "-q", "--detach")
        return self.forge.open(self.commit(files), base, labels=list(labels), **settings)

    def push(self, branch):
        git(self.work, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")

    def push_to(self, pull):
        pull.head = self.commit()

    def check(self, pull, values=None, *, action="synchronize", **settings):
        if values:
            self.write(values)
        event = payloads.pull_request_event(pull.payload(), action)
        return self.run("pull_request", event, ref=f"refs/pull/{pull.number}/merge", **settings)

    def merge(self, values, branch="main", **settings):
        """A new commit on a branch, and the run that its push starts."""
        self.write(values)
        sha = self.commit()
        self.push(branch)
        return self.run("push", payloads.push_event(sha, branch), ref=f"refs/heads/{branch}", **settings)

    def history_tip(self):
        return git(self.origin, "for-each-ref", "--format=%(objectname)", "refs/heads/speed-history")

    def run(self, name, event, *, ref="refs/heads/main", env=None, folder=None, **inputs):
        temp = Path(tempfile.mkdtemp(dir=self.root))
        (temp / "event.json").write_text(json.dumps(event))
        (temp / "output").touch()
        (temp / "summary").touch()
        inputs = {"results": "results.json", "token": TOKEN} | inputs
        variables = {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": temp / "event.json",
            "GITHUB_OUTPUT": temp / "output",
            "GITHUB_STEP_SUMMARY": temp / "summary",
            "GITHUB_SERVER_URL": payloads.SERVER,
            "GITHUB_API_URL": payloads.API,
            "GITHUB_REPOSITORY": payloads.REPOSITORY,
            "GITHUB_SHA": self.head,
            "GITHUB_REF": ref,
            "GITHUB_RUN_ID": 7,
            "GITHUB_WORKFLOW": "speed",
            "GITHUB_JOB": "bench",
            "RUNNER_TEMP": temp,
            **{f"INPUT_{key.upper()}": value for key, value in inputs.items()},
            **(env or {}),
        }
        self._capture.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder or self.work)
            for key, value in variables.items():
                patch.setenv(key, str(value))
            code = main()
        log, summary = "".join(self._capture.readouterr()), (temp / "summary").read_text("utf-8")
        assert TOKEN not in log + summary
        outputs = dict(line.split("=", 1) for line in (temp / "output").read_text("utf-8").splitlines())
        return Ended(code, log, summary, outputs)
