"""Gitea, in a network namespace of its own that holds nothing but loopback. It needs Linux and root.

Everything that talks to it joins that namespace. act must never run outside it: on every start it opens a socket
toward a public address, and no flag stops that.
"""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

URL = "http://127.0.0.1:3000"
PATIENCE = 300
"""Seconds for what takes a few, so that a busy machine fails no test."""
_SETTINGS = f"""
[server]
HTTP_ADDR = 127.0.0.1
ROOT_URL = {URL}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
; By default a request fails when a background task holds the database for half a second.
SQLITE_TIMEOUT = {PATIENCE}000
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""
USERS = ("owner", "guest", "speed-bot")


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENCE, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


class Server:
    def __init__(self, enter, tokens):
        self.enter = enter
        """What to put before a command to run it inside the namespace."""
        self.tokens = tokens

    def api(self, path, body=None, *, method=None, user="owner", patient=False):
        """`patient` is for what Gitea refuses until it has digested a push."""
        command = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", f"{URL}/api/v1{path}"]
        command += ["--header", f"Authorization: token {self.tokens[user]}"]
        command += ["--json", json.dumps(body)] if body is not None else []
        command += ["--request", method] if method else []
        command += ["--retry", str(PATIENCE), "--retry-delay", "1", "--retry-all-errors"] if patient else []
        return json.loads(run([*self.enter, *command]) or "null")


@contextmanager
def started(folder):
    folder.mkdir()
    (folder / "app.ini").write_text(_SETTINGS)
    for path in (folder, folder / "app.ini"):
        shutil.chown(path, "nobody")
    # Gitea refuses to run as root.
    gitea = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "env", "-i", f"HOME={folder}"]
    gitea += ["USER=nobody", "PATH=/usr/bin:/bin", shutil.which("gitea"), "-w", folder, "-c", folder / "app.ini"]
    holding = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "up\n", "a network namespace could not be made"
        namespace = f"/proc/{holder.pid}/ns/net"
        assert os.stat(namespace).st_ino != os.stat("/proc/self/ns/net").st_ino  # noqa: PTH116
        enter = ["nsenter", f"--net={namespace}"]

        def admin(*arguments):
            return run([*enter, *gitea, *arguments], cwd=folder)

        def token(user, name, scopes):
            return admin("admin", "user", "generate-access-token", "-u", user, "-t", name, "--scopes", scopes, "--raw")

        admin("migrate")
        for user in USERS:
            details = ["--email", f"{user}@example.invalid", "--random-password", "--must-change-password=false"]
            admin("admin", "user", "create", "--username", user, *details)
        tokens = {user: token(user, "all", "all") for user in USERS}
        tokens["read-only"] = token("speed-bot", "read-only", "read:repository,read:issue")
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen([*enter, *gitea, "web"], cwd=folder, stdout=log, stderr=log) as web,
        ):
            try:
                server = Server(enter, tokens)
                server.api("/orgs", {"username": "acme"}, patient=True)
                yield server
            finally:
                web.kill()
