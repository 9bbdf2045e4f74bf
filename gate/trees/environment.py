"""The one rule for which variables a harness gets, in `run` and in the action."""

from collections.abc import Mapping
from pathlib import Path

PASS_ENV = "SPEED_GATE_PASS_ENV"
"""Names variables, separated by commas or spaces, that reach the harness as they are."""

_TOKENS = (
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITEA_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "INPUT_TOKEN",
)
_PREFIXES = ("ACTIONS_ID_TOKEN_", "SPEED_GATE_")
# Through these files a process could set this step's outputs or a later step's environment.
_STEP_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
# A shorter token is some forge's placeholder, and would match harmless values.
_SHORTEST_TOKEN = 8


def harness_environment(env: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """`env` less the job's tokens and every copy of them. The step's files are replaced by ones in `scratch`."""
    let_through = env.get(PASS_ENV, "").replace(",", " ").split()
    tokens = [env[name] for name in _TOKENS if len(env.get(name, "")) >= _SHORTEST_TOKEN]
    # Outside the action, a name such as INPUT_SIZE is the user's own.
    prefixes = (*_PREFIXES, "INPUT_") if "INPUT_TOKEN" in env else _PREFIXES
    kept = {}
    for name, value in env.items():
        withheld = name.upper() in _TOKENS or name.upper().startswith(prefixes)
        if name in let_through:
            kept[name] = value
        elif name in _STEP_FILES:
            (scratch / name).touch()
            kept[name] = str(scratch / name)
        elif not withheld and not any(token in value for token in tokens):
            kept[name] = value
    return kept
