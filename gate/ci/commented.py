"""A run that a comment such as `/benchmark` started. Its event names the pull request, and none of its commits."""

from dataclasses import replace
from pathlib import Path

from gate.ci.forge.api import Api
from gate.ci.forge.event import Event
from gate.ci.forge.pull import Pull
from gate.git import Repository
from gate.git.lineage import parents
from gate.model import GateError


def completed(event: Event, number: int, api: Api, *, measures: bool) -> Event:
    """The event as a pull request's own would be. `measures` says that the workspace's code is about to run."""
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
