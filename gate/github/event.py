"""What started this job, from the runner's variables and the event's payload."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gate.model import GateError

BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch")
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
    queued_pull: int | None = None
    """The pull request at the tip of a merge group."""
    head: str | None = None
    base: str | None = None
    base_branch: str | None = None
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
        pull = _at(payload, "pull_request.number") or (payload.get("pull_request") and payload.get("number"))
        if name.startswith("pull_request") and not isinstance(pull, int):
            raise GateError(f"the {name} event names no pull request; check the file in GITHUB_EVENT_PATH")
        queued = _QUEUED.search(_text(payload, "merge_group.head_ref"))
        fork = _text(payload, "pull_request.head.repo.full_name").casefold() != repository.casefold()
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
            pull=pull if isinstance(pull, int) else None,
            queued_pull=int(queued[1]) if queued else None,
            head=_text(payload, "pull_request.head.sha") or _text(payload, "merge_group.head_sha") or None,
            base=_text(payload, "pull_request.base.sha") or _text(payload, "merge_group.base_sha") or None,
            base_branch=_text(payload, "pull_request.base.ref")
            or _text(payload, "merge_group.base_ref").removeprefix("refs/heads/")
            or None,
            restricted=bool(pull) and name != "pull_request_target" and (fork or dependabot),
            trigger=_trigger(payload) if name == "workflow_run" else None,
        )

    @property
    def repository_url(self) -> str:
        """The repository's web page."""
        return f"{self.server_url}/{self.repository}"


def _address(env: Mapping[str, str], name: str, default: str) -> str:
    address = env.get(name) or default
    if not address.startswith(("https://", "http://")):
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
        workflow=_text(payload, "workflow.name") or _text(payload, "workflow_run.name"),
        url=_text(payload, "workflow_run.html_url"),
        head=_text(payload, "workflow_run.head_sha"),
        branch=_text(payload, "workflow_run.head_branch"),
        repository=_text(payload, "workflow_run.head_repository.full_name"),
    )


def _at(data: object, path: str) -> object:
    """Almost any object in a payload may be null: the repository of a deleted fork, for one."""
    for key in path.split("."):
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def _text(data: object, path: str) -> str:
    return value if isinstance(value := _at(data, path), str) else ""
