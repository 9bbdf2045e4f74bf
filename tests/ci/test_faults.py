"""Odd answers and crashes. None of them may skip the attempt to stop the merge."""

import datetime
import ipaddress
import json
import os
import shutil
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from gate.ci.forge.api import Api, ApiError
from gate.ci.forge.pull import Pull
from tests.ci import payloads, workflows
from tests.ci.forge import Text
from tests.ci.project import FINE, NOTICE, SLOW, TOKEN
from tests.support import ROOT

ODD = [Text(body) for body in ("<html>Sign in</html>", "", "{}", "[1]", "null", '{"head": 5}', '{"head": {"sh')]
RATE_LIMITED = Text(json.dumps({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}))


@pytest.fixture
def pull(project):
    return project.open_pull(auto_merge=True)


@pytest.mark.parametrize("answer", ODD)
def test_an_odd_answer_is_asked_for_again(project, pull, answer):
    for route in ("get_pull", "graphql", "list_comments", "create_comment"):
        project.forge.fail(route, answer, times=1)
    ended = project.check(pull, SLOW)
    assert (ended.code, pull.labels, pull.auto_merge, pull.bodies[1:]) == (1, [], False, [NOTICE])
    assert "could not" not in ended.summary


@pytest.mark.parametrize("answer", ODD[:3])
def test_a_pull_request_that_never_reads_still_loses_its_label_and_auto_merge(project, pull, answer):
    project.forge.fail("get_pull", answer)
    ended = project.check(pull, SLOW)
    assert (ended.code, pull.labels, pull.auto_merge, "Traceback" in ended.log) == (1, [], False, False)


def test_a_web_page_in_answer_to_removing_the_label_is_no_success(project, pull):
    project.forge.fail("remove_label", ODD[0])
    assert "`automerge` is still on" in project.check(pull, SLOW).summary


def test_the_rate_limit_of_graphql_is_waited_out(project, pull, waits):
    project.forge.fail("graphql", RATE_LIMITED, times=1)
    project.check(pull, SLOW)
    assert (pull.auto_merge, waits) == (False, [60])


def test_every_request_states_the_version_that_has_merge_commit_sha(project, pull):
    project.check(pull, SLOW)
    assert project.forge.versions == {"2022-11-28"}


@pytest.mark.parametrize("values", [SLOW, FINE], ids=["slow", "fine"])
@pytest.mark.parametrize("broken", ["comment.VerdictComment.excuse", "show.text", "memo.of", "step.Step.output"])
def test_a_crash_after_the_verdict_fails_the_step_and_stops_the_merge(project, pull, monkeypatch, broken, values):
    monkeypatch.setattr(f"gate.ci.{broken}", lambda *_, **__: 1 / 0)
    ended = project.check(pull, values)
    assert (ended.code, pull.labels, pull.auto_merge) == (2, [], False)
    assert "ZeroDivisionError" in ended.annotations("error")[0]


def test_a_crash_while_publishing_stops_the_merge(project, pull, monkeypatch):
    monkeypatch.setattr("gate.ci.files.find", lambda *_: 1 / 0)
    event = payloads.workflow_run_event(pull.head, "success", source=payloads.REPOSITORY)
    assert (project.run("workflow_run", event, mode="publish").code, pull.labels) == (2, [])


@contextmanager
def served(answer, context=None):
    """A server on loopback that gives one answer to everything, and the list of its requests."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append((self.command, self.path, self.headers["Authorization"], body.decode()))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_POST = do_DELETE = respond

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def private_authority(folder):
    """A certificate for loopback that is its own authority, and a server's context with it."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "ca.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.pem", folder / "key")
    return context


def test_a_private_authority_in_ssl_cert_file_is_trusted(tmp_path, monkeypatch, waits):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with served(payloads.pull(1, "a" * 40, "b" * 40), private_authority(tmp_path)) as (url, _):
        with pytest.raises(ApiError, match="SSL_CERT_FILE"):
            Pull(Api(url, payloads.REPOSITORY, TOKEN), 1).state()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert Pull(Api(url, payloads.REPOSITORY, TOKEN), 1).state().head == "a" * 40


@pytest.mark.install
def test_the_docs_recipe_stops_the_merge_without_the_action():
    documented = map(yaml.safe_load, workflows.printed(ROOT / "docs/workflows.md"))
    steps = (step for workflow in documented for job in workflow["jobs"].values() for step in job["steps"])
    (recipe,) = (step for step in steps if step.get("name") == "Stop the merge without the gate")
    with served([]) as (url, seen):
        env = {"GITHUB_API_URL": url, "GITHUB_GRAPHQL_URL": f"{url}/graphql", "GITHUB_REPOSITORY": "acme/app"}
        env |= dict(zip(recipe["env"], ("7", "PR_7", TOKEN), strict=True)) | {"PATH": os.environ["PATH"]}
        subprocess.run([shutil.which("bash"), "-ec", recipe["run"]], env=env, check=True)
    label, auto_merge = seen
    assert label[:3] == ("DELETE", "/repos/acme/app/issues/7/labels/automerge", f"token {TOKEN}")
    assert 'disablePullRequestAutoMerge(input: {pullRequestId: "PR_7"})' in json.loads(auto_merge[3])["query"]
