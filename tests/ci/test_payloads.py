"""The stand-in forge and the events, held against GitHub's published description, which npm has.

The stand-ins leave out the keys that nothing reads. Every key that they do have must exist, with the right type.
"""

import json
import shutil
import subprocess
import tarfile

import pytest
from jsonschema import Draft202012Validator

from gate.ci.forge import issues, repository
from gate.ci.forge.api import Api
from gate.ci.forge.event import Trigger
from gate.ci.forge.pull import Pull
from tests.ci import payloads
from tests.ci.forge import ROUTES

pytestmark = pytest.mark.install

HEAD, BASE = "a" * 40, "b" * 40


def description(package, folder):
    subprocess.run([shutil.which("npm") or "npm", "pack", "--silent", package], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        return json.load(archive.extractfile("package/generated/api.github.com.json"))


def cut_down(schema):
    """The schema of objects that may lack keys and may not invent any, in plain JSON Schema."""
    if isinstance(schema, list):
        return [cut_down(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    loose = {"anyOf" if k in ("oneOf", "allOf") else k: cut_down(v) for k, v in schema.items() if k != "required"}
    if isinstance(schema.get("properties"), dict) and "type" in schema:
        loose["additionalProperties"] = False
    return {"anyOf": [{"type": "null"}, loose]} if schema.get("nullable") is True else loose


def faults(data, schema, components):
    validator = Draft202012Validator(cut_down(schema) | {"components": components})
    return [f"{error.json_path}: {error.message[:300]}" for error in validator.iter_errors(data)]


def test_every_request_and_answer_fits_the_rest_api(forge, tmp_path):
    rest = description("@octokit/openapi@24.0.0", tmp_path)
    components = {"schemas": cut_down(rest["components"]["schemas"])}
    remote = forge.open(HEAD, BASE, labels=["other"], auto_merge=True)
    forge.open(HEAD, BASE, state="closed", into=BASE)
    forge.login, forge.merge_base = "machine-user", BASE
    remote.add_label("automerge")
    remote.add_comment(None, "from a deleted account")
    api = Api(payloads.API, payloads.REPOSITORY, "token")
    pull = Pull(api, remote.number)
    pull.remove_label(pull.state().label("automerge"))
    pull.labelled("automerge")
    pull.post("text")
    pull.is_ours(pull.comments[0])
    pull.edit(pull.comments[0], "text")
    repository.default_branch(api)
    repository.merge_base(api, BASE, HEAD)
    repository.merged_lately(api)
    forge.rebased[HEAD] = forge.pulls[2]
    repository.merged_with(api, HEAD)
    issues.update(api, issues.create(api, "title", "text"), body="text", state="closed")
    issues.own(api)
    repository.pulls_of(api, Trigger("pull_request", "", "", "", HEAD, "change", payloads.REPOSITORY))
    assert set(forge.calls) == set(ROUTES) - {"graphql"}

    for route, query, body, status, answer in forge.exchanges:
        method, path = ROUTES[route]
        operation = rest["paths"][path][method.lower()]
        shared = rest["components"]["parameters"]
        listed = [shared[p["$ref"].rpartition("/")[2]] if "$ref" in p else p for p in operation.get("parameters", ())]
        assert set(query) <= {parameter["name"] for parameter in listed}, route
        if body:
            assert not faults(body, operation["requestBody"]["content"]["application/json"]["schema"], components)
        schema = operation["responses"][str(status)]["content"]["application/json"]["schema"]
        assert not faults(answer, schema, components), route
    assert faults({"labelz": []}, {"$ref": "#/components/schemas/pull-request"}, components)


def test_every_event_fits_its_webhook(tmp_path):
    components = {
        "schemas": cut_down(description("@octokit/openapi-webhooks@12.1.0", tmp_path)["components"]["schemas"])
    }
    pull = payloads.pull(1, HEAD, BASE, source=payloads.FORK, labels=["automerge"], auto_merge=True)
    events = {
        "pull-request-synchronize": payloads.pull_request_event(pull),
        "pull-request-labeled": payloads.pull_request_event(pull, "labeled"),
        "issue-comment-created": payloads.issue_comment_event(1),
        "push": payloads.push_event(HEAD),
        "merge-group-checks-requested": payloads.merge_group_event(HEAD, BASE, 1),
        "workflow-run-completed": payloads.workflow_run_event(HEAD, "timed_out"),
    }
    for name, event in events.items():
        assert not faults(event, {"$ref": f"#/components/schemas/webhook-{name}"}, components), name
