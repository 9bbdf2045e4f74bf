"""What every mode of the action starts from."""

import base64
import json
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from gate.ci import inputs
from gate.ci.forge import hidden, repository, runner
from gate.ci.forge.api import Api
from gate.ci.forge.event import BRANCH_EVENTS, Event
from gate.ci.forge.pull import Pull
from gate.commands.project import Options, Project
from gate.git import Repository
from gate.git.lineage import parents
from gate.harnesses import timer
from gate.measure.plan import Plan
from gate.model import GateError
from gate.model.errors import quote
from gate.redaction import Redactor
from gate.trees.environment import PASS_ENV


class Step:
    """One use of the action: its inputs, its event and its outputs."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.inputs, self.mistakes = inputs.read(env)
        self.event = Event.from_environment(env)
        self.folder = Path(self.inputs.working_directory or ".").absolute()
        if not self.folder.is_dir():
            given = quote(self.inputs.working_directory)
            self.mistakes.append(f"the input 'working-directory' is {given}; name a folder of the workspace")
            self.folder = Path.cwd()

    @cached_property
    def api(self) -> Api:
        """The repository's API, with the step's token."""
        return Api(self.event.api_url, self.event.repository, self.inputs.token)

    @cached_property
    def records(self) -> bool:
        """Whether this run belongs in the history at once."""
        # Check the event's name before the ref: a fork's branch may be called main, and the event of a merged pull
        # request has main's ref.
        if self.event.name not in BRANCH_EVENTS or self.inputs.mode != "auto":
            return self.inputs.mode == "record"
        if self.event.name == "schedule":
            return True
        return self.event.ref == f"refs/heads/{self.event.default_branch or repository.default_branch(self.api)}"

    @property
    def matrix(self) -> str | None:
        """This job's values in its matrix, as JSON."""
        values = self.env.get("SPEED_GATE_MATRIX")
        return None if values in ("", "null", "{}") else values

    @property
    def origin(self) -> str:
        """A digest that distinguishes this step from the other steps in the repository's workflows."""
        place = filter(None, (self.inputs.working_directory, self.matrix, *self.inputs.time))
        return self.digest(self.event.workflow, self.event.job, self.inputs.run, *self.inputs.results, *place)

    @property
    def run_url(self) -> str | None:
        """The page of the run that measured."""
        return self.event.trigger.url if self.event.trigger else self.event.run_url

    def digest(self, *texts: str | None) -> str:
        """A digest that is the same on every runner, though the texts may hold its folders."""
        portable = list(texts)
        for name in ("RUNNER_TEMP", "GITHUB_WORKSPACE"):
            if folder := self.env.get(name):
                portable = [text and text.replace(folder, name) for text in portable]
        return hidden.digest(*portable)

    def validate(self) -> None:
        """Refuse invalid inputs, and inputs that are unsafe for this event.

        For an `issue_comment` event, this also looks up the pull request's commits.
        """
        given = self.inputs
        if self.mistakes:
            raise GateError(self.mistakes[0])
        if self.event.name == "issue_comment" and self.event.pull:
            measures = given.measures and given.mode != "bisect"
            self.event = _with_commits(self.event, self.event.pull, self.api, measures=measures)
        event = self.event
        if event.trigger:
            raise GateError("a workflow_run job sees only the default branch; set 'mode' to publish or ci-failed")
        if given.mode == "record" and (event.pull or event.name == "merge_group"):
            raise GateError("'mode: record' would put a change that has not merged into the history; use 'mode: auto'")
        if given.measures and event.name == "pull_request_target":
            raise GateError(
                "'run' and 'time' are refused on pull_request_target, whose token can write; use pull_request"
            )
        if given.measures and event.name == "issue_comment" and event.fork:
            raise GateError("'run' and 'time' are refused for a fork on issue_comment; use pull_request")

    def project(self, *, partial: bool = False, needs_history: bool = True) -> Project:
        """A Project for the step's folder. git uses the token only if the checkout stored no credentials."""
        given = self.inputs
        basic = base64.b64encode(f"x-access-token:{given.token}".encode()).decode()
        header = {f"http.{self.event.server_url}/.extraheader": f"AUTHORIZATION: basic {basic}"}
        project = Project(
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
        if needs_history and given.history.startswith("git:") and project.repository is None:
            raise GateError(
                "this folder is in no git repository, so the history cannot be read; put actions/checkout before "
                "this step and, if it has a 'path', give that as 'working-directory'"
            )
        return project

    def plan(self, against: str | None) -> Plan:
        """How to measure the input `run` or `time`."""
        given = self.inputs
        return Plan(
            command=timer.command(given.time) if given.time else given.run or "",
            results=given.results,
            retries=given.retries,
            timeout=given.timeout,
            against=against,
            setup=given.setup,
            env={**self.env, PASS_ENV: " ".join([self.env.get(PASS_ENV, ""), *given.pass_env])},
            max_time=given.max_time,
            method=given.method,
            profile=given.profile,
            recording=self._recording,
        )

    @property
    def keeps_pull_requests(self) -> bool:
        """Whether a pull request's run is stored, to join the history when it merges."""
        trusted = not (self.event.restricted or self.event.fork)
        return self.inputs.record_pull_requests and self.inputs.mode == "auto" and trusted

    @property
    def _recording(self) -> Literal["always", "if measured"] | None:
        if self.event.pull and self.keeps_pull_requests:
            # One shard cannot know whether the others have something to measure.
            return "always" if self.inputs.shard else "if measured"
        return "always" if self.records else None

    def output(self, name: str, value: str) -> None:
        """Set one of the action's outputs."""
        runner.set_output(self.env, name, value)

    def output_file(self, name: str, filename: str, text: str) -> None:
        """Write JSON to a file outside the workspace, and make its path an output. It may be uploaded."""
        text = json.dumps(Redactor.from_environment().publishable(json.loads(text)))
        path = Path(tempfile.mkdtemp(prefix="speed-gate-", dir=self.env.get("RUNNER_TEMP") or None), filename)
        path.write_text(text, encoding="utf-8")
        self.output(name, str(path))


def _with_commits(event: Event, number: int, api: Api, *, measures: bool) -> Event:
    """Add the pull request's commits to an `issue_comment` event, which has none.

    `measures` says that the checked-out code is going to be run.
    """
    state = Pull(api, number).state()
    checkout = Repository.find(Path.cwd())
    commit = checkout.git.commit("HEAD") if checkout else None
    if checkout and commit and state.head in (commit, *parents(checkout, commit)[1:]):
        head = state.head
    elif commit not in (None, event.sha):
        head = commit  # The pull request has moved on since the checkout.
    elif measures:
        raise GateError(f"the default branch is checked out; give actions/checkout 'ref: refs/pull/{number}/head'")
    else:
        head = state.head
    fork = (state.source or "").casefold() != event.repository.casefold()
    return replace(event, head=head, base=state.base, base_branch=state.base_branch, fork=fork)
