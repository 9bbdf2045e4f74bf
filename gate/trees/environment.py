"""The one rule for which variables a harness gets, in `run` and in the action."""

from collections.abc import Mapping
from pathlib import Path

PASS_ENV = "SPEED_GATE_PASS_ENV"
"""Names variables, separated by commas or spaces, that reach the harness as they are."""

# Each CI system's credentials for the job, and the variables in which its command line tool looks for one.
_TOKENS = (
    *("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_RUNTIME_TOKEN", "INPUT_TOKEN"),
    *("GH_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN"),
    *("GITEA_TOKEN", "FORGEJO_TOKEN"),
    *("CI_JOB_TOKEN", "CI_BUILD_TOKEN", "CI_JOB_JWT", "CI_JOB_JWT_V1", "CI_JOB_JWT_V2", "GITLAB_TOKEN"),
    *("CI_DEPENDENCY_PROXY_PASSWORD", "CI_DEPLOY_PASSWORD", "CI_REGISTRY_PASSWORD"),
    *("CIRCLE_OIDC_TOKEN", "CIRCLE_OIDC_TOKEN_V2", "CIRCLE_TOKEN"),
    *("SYSTEM_ACCESSTOKEN", "AZURE_DEVOPS_EXT_PAT"),
    *("BUILDKITE_AGENT_ACCESS_TOKEN", "BUILDKITE_AGENT_JOB_API_TOKEN", "BUILDKITE_AGENT_TOKEN", "BUILDKITE_API_TOKEN"),
    *("JENKINS_API_TOKEN", "JENKINS_SECRET"),
    *("BITBUCKET_STEP_OIDC_TOKEN", "PIPELINES_JWT_TOKEN", "REPOSITORY_OAUTH_ACCESS_TOKEN"),
    *("DRONE_NETRC_PASSWORD", "CI_NETRC_PASSWORD"),
    *("CIRRUS_OIDC_TOKEN", "CIRRUS_REPO_CLONE_TOKEN", "SEMAPHORE_OIDC_TOKEN"),
)
_PREFIXES = ("ACTIONS_ID_TOKEN_", "SPEED_GATE_")
# Through these files a process could set this step's outputs or a later step's environment.
_STEP_FILES = {
    f"{forge}_{file}" for forge in ("GITHUB", "FORGEJO") for file in ("ENV", "OUTPUT", "PATH", "STATE", "STEP_SUMMARY")
}
# A shorter token is some forge's placeholder, and would match harmless values.
_SHORTEST_TOKEN = 8


def harness_environment(env: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """`env` without the job's tokens and every copy of them. The step's files are replaced by ones in `scratch`."""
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
