"""No secret reaches a comment, a saved file or the history. Every secret here is made up."""

import base64
import json
from pathlib import Path

import pytest

from gate.ci.forge.marker import Marker
from gate.redaction import Redactor
from gate.trees.environment import harness_environment
from tests.ci import payloads
from tests.ci.project import FINE, TOKEN, git

KEY = "s3rv1ce-k3y-0f-acme-9f8e7d"
WORKFLOW = "env:\n  SERVICE: ${{ secrets.SERVICE }}\nrun: ./bench.sh --login ${{ secrets.LOGIN }} --size large-file\n"


@pytest.mark.parametrize(
    ("env", "secret"),
    [
        ({"SERVICE": "open sesame"}, "open sesame"),
        ({"db_password": "hunter2"}, "hunter2"),
        ({"DATABASE": "postgres://app:hunter2@db/app"}, "hunter2"),
        ({"ANYTHING": "Bearer x9Kq2mW7pL4vB8nR1tY6"}, "x9Kq2mW7pL4vB8nR1tY6"),
        ({"INPUT_RUN": "./bench.sh --login hunter2 --size large-file"}, "hunter2"),
        ({"API_TOKEN": KEY}, base64.b64encode(KEY.encode()).decode().rstrip("=")),
        ({"API_TOKEN": KEY}, KEY[3:17]),
    ],
)
def test_a_known_secret_is_hidden_also_when_it_is_encoded_or_cut(env, secret):
    (text,) = Redactor(env, WORKFLOW).hide({"warnings": [f"large-file refused {secret}!"]})["warnings"]
    assert (secret in text, text.startswith("large-file refused "), text[-1]) == (False, True, "!")


def test_a_harnesss_error_repeats_no_variable_and_a_warning_no_random_key():
    redactor = Redactor({"LOGIN": "open sesame street"})
    assert redactor.hide({"error": "refused open sesame street"}) == {"error": "refused $LOGIN"}
    assert redactor.publishable({"warnings": ["skipped x9Kq2mW7pL4vB8nR1tY6"]}) == {"warnings": ["skipped ***"]}


def test_settings_are_no_secrets():
    env = {"SORT_KEY": "timestamp", "MAX_TOKENS": "1000000", "BENCH": "BenchmarkSHA256Size1024", "REV": "a1" * 20}
    names = {"name": " ".join(env.values())}
    assert Redactor(env).hide(names) == names


def published(pull, ended):
    memos = [marker.memo for body in pull.bodies if (marker := Marker.find(body))]
    files = [Path(path).read_text("utf-8") for name, path in ended.outputs.items() if name != "outcome"]
    return " ".join([*pull.bodies, ended.summary, json.dumps(memos), *files])


@pytest.mark.parametrize("shard", ["", "one"])
@pytest.mark.parametrize("case", [{"error": f"401 for {KEY}"}, {"value": f"denied {KEY}"}])
def test_raw_text_with_an_unknown_secret_is_only_in_the_log(project, case, shard):
    pull = project.open_pull()
    ended = project.check(pull, FINE | {"parse": case}, shard=shard)
    assert KEY not in published(pull, ended)
    assert shard or (ended.code, KEY in ended.log) == (2, True)


def test_a_secret_in_a_name_is_not_stored_and_the_case_keeps_its_history(new_project):
    project, name = new_project, f"get {TOKEN}"
    assert project.merge({name: 100}).code == 0
    stored = git(project.origin, "log", "--patch", "--text", "speed-history")
    assert (TOKEN in stored, "get $INPUT_TOKEN" in stored) == (False, True)
    pull = project.open_pull()
    ended = project.check(pull, {name: 101})
    assert TOKEN not in published(pull, ended)
    assert [(case["name"], case["runs"]) for case in ended.verdict["cases"]] == [("get $INPUT_TOKEN", 1)]
    assert payloads.REPOSITORY in pull.bodies[0]


@pytest.mark.parametrize("name", ["CI_JOB_TOKEN", "CIRCLE_OIDC_TOKEN", "SYSTEM_ACCESSTOKEN", "FORGEJO_TOKEN"])
def test_other_systems_job_tokens_and_their_copies_are_withheld(tmp_path, name):
    env = {name: KEY, "CI_REPOSITORY_URL": f"https://ci:{KEY}@forge.invalid/app", "CI_DB_PASSWORD": "the user's own"}
    assert list(harness_environment(env, tmp_path)) == ["CI_DB_PASSWORD"]
    assert harness_environment(env | {"SPEED_GATE_PASS_ENV": name}, tmp_path)[name] == KEY
