"""What every mode of the action starts from."""

import base64
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from gate.action import inputs
from gate.commands.project import Options, Project
from gate.github import repository, runner
from gate.github.api import Api
from gate.github.event import BRANCH_EVENTS, Event
from gate.model import GateError

# Credentials, and the files through which a process could set this step's outputs or a later step's environment.
_WITHHELD = (
    "INPUT_",
    "SPEED_GATE_",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_",
    "GH_TOKEN",
    "GITEA_TOKEN",
    "GITHUB_TOKEN",
    "GITHUB_ENV",
    "GITHUB_OUTPUT",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
)


class Step:
    """One use of the action: its inputs, its event and its ways out."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.inputs, self.mistakes = inputs.read(env)
        self.event = Event.from_environment(env)

    @cached_property
    def api(self) -> Api:
        """The repository's API, with the step's token."""
        return Api(self.event.api_url, self.event.repository, self.inputs.token)

    @cached_property
    def records(self) -> bool:
        """Whether this run belongs in the history at once."""
        # By the event's name first: a fork's branch may be called main, and a merged pull request has main's ref.
        if self.event.name not in BRANCH_EVENTS or self.inputs.mode != "auto":
            return self.inputs.mode == "record"
        if self.event.name == "schedule":
            return True
        return self.event.ref == f"refs/heads/{self.event.default_branch or repository.default_branch(self.api)}"

    def validate(self) -> None:
        """Refuse wrong inputs, and those that this event would make unsafe."""
        event = self.event
        if self.mistakes:
            raise GateError(self.mistakes[0])
        if event.trigger:
            raise GateError("a workflow_run job sees only the default branch; set 'mode' to publish or ci-failed")
        if self.inputs.mode == "record" and (event.pull or event.name == "merge_group"):
            raise GateError("'mode: record' would put a change that has not merged into the history; use 'mode: auto'")
        if self.inputs.run and event.name == "pull_request_target":
            raise GateError("'run' is refused on pull_request_target, whose token can write; use pull_request")

    def project(self, *, partial: bool = False) -> Project:
        """A Project on the workspace. The token serves git only where the checkout kept no credentials."""
        given = self.inputs
        basic = base64.b64encode(f"x-access-token:{given.token}".encode()).decode()
        header = {f"http.{self.event.server_url}/.extraheader": f"AUTHORIZATION: basic {basic}"}
        return Project(
            Options(
                thresholds=given.thresholds,
                history=given.history,
                format=given.format,
                suite=given.suite,
                machine=given.machine,
                partial=partial,
                git_config=header if given.token else {},
                base_branch=self.event.base_branch or self.event.default_branch,
            )
        )

    def harness_environment(self) -> dict[str, str]:
        """The job's environment, less every copy of the token."""
        token = self.inputs.token
        return {
            name: value
            for name, value in self.env.items()
            # A short token is some test's or forge's placeholder, and would match harmless values.
            if not name.upper().startswith(_WITHHELD) and not (len(token) >= 8 and token in value)
        }

    def output(self, name: str, value: str) -> None:
        """Set one of the action's outputs."""
        runner.set_output(self.env, name, value)

    def output_file(self, name: str, filename: str, text: str) -> None:
        """Write a file outside the workspace, and make its path an output."""
        path = Path(tempfile.mkdtemp(prefix="speed-gate-", dir=self.env.get("RUNNER_TEMP") or None), filename)
        path.write_text(text, encoding="utf-8")
        self.output(name, str(path))
