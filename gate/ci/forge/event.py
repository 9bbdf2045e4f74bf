"""What started this job, from the runner's variables and the event's payload."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import jmespath

from gate.model import GateError

BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch")
# Their token can write, even where the pull request is a fork's.
_WRITING_EVENTS = ("pull_request_target", "issue_comment")
_QUEUED = re.compile(r"/pr-([0-9]{1,10})-[0-9a-f]+$")


@dataclass(frozen=True)
class Trigger:
    """The finished run that a `workflow_run` event follows."""

    event: str
    conclusion: str
    workflow: str
    url: str
    head: str
    branch: str
    repository: str
    """Where the head lives: a fork, or this repository."""


@dataclass(frozen=True)
class Event:
    """The parts of the event that stay true on a re-run. Labels do not, so they come from the API."""

    name: str
    repository: str
    server_url: str
    api_url: str
    run_url: str | None = None
    rerun: bool = False
    workflow: str = ""
    job: str = ""
    sha: str | None = None
    ref: str = ""
    default_branch: str | None = None
    action: str = ""
    deleted: bool = False
    pull: int | None = None
    pull_node: str | None = None
    """The pull request's id for GraphQL."""
    queued_pull: int | None = None
    """The pull request at the tip of a merge group."""
    head: str | None = None
    base: str | None = None
    base_branch: str | None = None
    fork: bool = False
    restricted: bool = False
    """The run is a fork's or Dependabot's, whose token is read-only."""
    trigger: Trigger | None = None

    @classmethod
    def from_environment(cls, env: Mapping[str, str]) -> Self:
        """Read the `GITHUB_*` variables and the file that `GITHUB_EVENT_PATH` names."""
        if not (name := env.get("GITHUB_EVENT_NAME")):
            raise GateError("GITHUB_EVENT_NAME is not set; outside a workflow, use `speed-gate check`")
        payload = _payload(env.get("GITHUB_EVENT_PATH"))
        repository = env.get("GITHUB_REPOSITORY", "")
        server = _address(env, "GITHUB_SERVER_URL", "https://github.com")
        run, attempt = env.get("GITHUB_RUN_ID"), env.get("GITHUB_RUN_ATTEMPT") or "1"
        run_path = f"{run}" if attempt == "1" else f"{run}/attempts/{attempt}"
        pull = _pull_number(name, payload)
        source = _text(payload, "pull_request.head.repo.full_name")
        fork = bool(payload.get("pull_request")) and source.casefold() != repository.casefold()
        dependabot = env.get("GITHUB_ACTOR") == "dependabot[bot]"
        return cls(
            name,
            repository,
            server,
            _address(env, "GITHUB_API_URL", "https://api.github.com"),
            run_url=f"{server}/{repository}/actions/runs/{run_path}" if run else None,
            rerun=attempt != "1",
            workflow=env.get("GITHUB_WORKFLOW", ""),
            job=env.get("GITHUB_JOB", ""),
            sha=env.get("GITHUB_SHA") or None,
            ref=env.get("GITHUB_REF", ""),
            default_branch=_text(payload, "repository.default_branch") or None,
            action=_text(payload, "action"),
            deleted=payload.get("deleted") is True,
            pull=pull,
            pull_node=_text(payload, "pull_request.node_id || issue.node_id") or None,
            queued_pull=queued_pull(_text(payload, "merge_group.head_ref")),
            head=_text(payload, "pull_request.head.sha || merge_group.head_sha") or None,
            base=_text(payload, "pull_request.base.sha || merge_group.base_sha") or None,
            base_branch=_text(payload, "pull_request.base.ref || merge_group.base_ref").removeprefix("refs/heads/")
            or None,
            fork=fork,
            restricted=bool(pull) and name not in _WRITING_EVENTS and (fork or dependabot),
            trigger=_trigger(payload) if name == "workflow_run" else None,
        )

    @property
    def is_merging(self) -> bool:
        """Whether the run is about a change that waits to merge, and not about a branch."""
        return bool(self.pull or self.trigger or self.name == "merge_group")

    @property
    def repository_url(self) -> str:
        """The repository's web page."""
        return f"{self.server_url}/{self.repository}"


def queued_pull(ref: str) -> int | None:
    """The pull request for which the merge queue made a branch."""
    found = _QUEUED.search(ref)
    return int(found[1]) if found else None


def _pull_number(name: str, payload: Mapping[str, Any]) -> int | None:
    # A comment's event calls a pull request an issue.
    path = "pull_request.number || (pull_request && number) || (issue.pull_request != `null` && issue.number)"
    number = jmespath.search(path, payload)
    if number and isinstance(number, int):
        return number
    if name.startswith("pull_request"):
        raise GateError(f"the {name} event names no pull request; check the file in GITHUB_EVENT_PATH")
    return None


def _address(env: Mapping[str, str], name: str, default: str) -> str:
    address = env.get(name) or default
    parts = urlsplit(address)
    if parts.scheme not in ("https", "http") or not parts.netloc:
        raise GateError(f"{name} is not a web address; write it as in {default}")
    return address.rstrip("/")


def _payload(path: str | None) -> Mapping[str, Any]:
    try:
        payload = json.loads(Path(path).read_bytes()) if path else {}
    except (OSError, ValueError) as error:
        raise GateError(f"{path}: the event cannot be read ({error}); check GITHUB_EVENT_PATH") from None
    return payload if isinstance(payload, dict) else {}


def _trigger(payload: Mapping[str, Any]) -> Trigger:
    return Trigger(
        event=_text(payload, "workflow_run.event"),
        conclusion=_text(payload, "workflow_run.conclusion"),
        workflow=_text(payload, "workflow.name || workflow_run.name"),
        url=_text(payload, "workflow_run.html_url"),
        head=_text(payload, "workflow_run.head_sha"),
        branch=_text(payload, "workflow_run.head_branch"),
        repository=_text(payload, "workflow_run.head_repository.full_name"),
    )


def _text(payload: Mapping[str, Any], path: str) -> str:
    """Almost any object in a payload may be null: the repository of a deleted fork, for one."""
    value = jmespath.search(path, payload)
    return value if isinstance(value, str) else ""
