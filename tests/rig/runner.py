"""act, which runs a workflow's steps on this machine, inside the server's network namespace."""

import itertools
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.rig.server import PATIENCE, URL

# The public actions cannot be fetched here.
STAND_INS = {
    f"actions/{name}@{version}": Path(__file__).parent / "actions" / name
    for name, version in (
        ("checkout", "v7"),
        ("setup-python", "v7"),
        ("upload-artifact", "v7"),
        ("download-artifact", "v8"),
    )
}


@dataclass
class Finished:
    passed: bool
    log: str
    id: int

    def __repr__(self):
        return f"run {self.id}"


class Runner:
    def __init__(self, server, rig):
        self._server, self._rig = server, rig
        self._ids = itertools.count(100)
        # Steps inherit act's environment, so it holds only what a runner's would.
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(rig / "home"),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{rig}/none",
            "npm_config_offline": "true",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(rig / "wheels"),
        }

    def run(self, workflow, name, event, sha, token):
        run_id = next(self._ids)
        folder = self._rig / f"run-{run_id}"
        folder.mkdir()
        # act's jobs of one matrix share state without a lock, so they take turns.
        (folder / "workflow.yml").write_text(workflow.replace("strategy:\n", "strategy:\n      max-parallel: 1\n"))
        (folder / "event.json").write_text(json.dumps(event))
        (folder / "secrets").write_text(f"GITHUB_TOKEN={self._server.tokens[token]}\n")
        variables = {
            "GITHUB_SERVER_URL": URL,
            "GITHUB_API_URL": f"{URL}/api/v1",
            "GITHUB_GRAPHQL_URL": f"{URL}/api/graphql",
            "GITHUB_REPOSITORY": event["repository"]["full_name"],
            "GITHUB_RUN_ID": run_id,
            "SHA_REF": sha,
            "RIG_ARTIFACTS": self._rig / "artifacts",
        }
        actions = STAND_INS | {"org/speed-gate@v1": self._rig / "action"}
        command = ["act", name, "-W", "workflow.yml", "-e", "event.json", "--secret-file", "secrets"]
        command += ["-P", "ubuntu-latest=-self-hosted", "-P", "self-hosted=-self-hosted", "--defaultbranch", "main"]
        command += ["--no-cache-server", "--no-skip-checkout", "--action-cache-path", folder / "cache"]
        command += [f"--env={key}={value}" for key, value in variables.items()]
        command += [f"--local-repository={uses}={path}" for uses, path in actions.items()]
        done = subprocess.run(
            [*self._server.enter, *command],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=3 * PATIENCE,
            check=False,
        )
        print(done.stdout)
        shutil.rmtree(folder, ignore_errors=True)
        return Finished(done.returncode == 0, done.stdout, run_id)
