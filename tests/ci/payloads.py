"""GitHub's objects, cut down to the keys that matter here. test_payloads.py holds them against GitHub's description."""

SERVER = "https://forge.invalid"
API = f"{SERVER}/api/v3"
REPOSITORY = "acme/app"
FORK = "guest/app"
BOT = "github-actions[bot]"
TIME = "2026-03-01T12:00:00Z"


def user(login):
    return {"login": login, "id": len(login), "type": "Bot" if login.endswith("[bot]") else "User"}


def repository(name=REPOSITORY):
    return {"id": len(name), "full_name": name, "default_branch": "main", "url": f"{API}/repos/{name}"}


def label(name):
    return {"id": len(name), "name": name, "color": "00aa00", "url": f"{API}/repos/{REPOSITORY}/labels/x"}


def comment(number, author, body):
    url = f"{API}/repos/{REPOSITORY}/issues/comments/{number}"
    return {"id": number, "url": url, "body": body, "user": author and user(author), "created_at": TIME}


def labeled(number, name):
    return {"id": number, "event": "labeled", "label": {"name": name, "color": "00aa00"}, "created_at": TIME}


def pull(
    number, head, base, *, source=REPOSITORY, branch="change", labels=(), auto_merge=False, state="open", into=None
):
    merging = {"enabled_by": user("owner"), "merge_method": "squash", "commit_title": "", "commit_message": ""}
    return {
        "url": f"{API}/repos/{REPOSITORY}/pulls/{number}",
        "node_id": f"PR_{number}",
        "number": number,
        "state": state,
        "title": f"Change {number}",
        "body": None,
        "head": {"sha": head, "ref": branch, "repo": repository(source)},
        "base": {"sha": base, "ref": "main", "repo": repository()},
        "labels": [label(name) for name in labels],
        "auto_merge": merging if auto_merge else None,
        "merged_at": TIME if into else None,
        "merge_commit_sha": into or "e" * 40,
    }


def issue(number, author, title, body, state="open"):
    url = f"{API}/repos/{REPOSITORY}/issues/{number}"
    return {"url": url, "number": number, "user": user(author), "title": title, "body": body, "state": state}


def issue_comment_event(number):
    on = issue(number, "owner", "Change", None) | {"node_id": f"PR_{number}", "pull_request": {"merged_at": None}}
    said = comment(1, "owner", "/benchmark") | {"author_association": "OWNER"}
    return {"action": "created", "issue": on, "comment": said, "repository": repository()}


def pull_request_event(of, action="synchronize"):
    return {"action": action, "number": of["number"], "pull_request": of, "repository": repository()}


def push_event(sha, branch="main", deleted=False):
    return {"ref": f"refs/heads/{branch}", "after": sha, "deleted": deleted, "repository": repository()}


def merge_group_event(head, base, number):
    ref = f"refs/heads/gh-readonly-queue/main/pr-{number}-{base}"
    group = {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}
    return {"action": "checks_requested", "merge_group": group, "repository": repository()}


def workflow_run_event(head, conclusion, *, source=FORK, branch="change", name="speed", event="pull_request", run=41):
    finished = {
        "id": run,
        "name": name,
        "event": event,
        "conclusion": conclusion,
        "head_sha": head,
        "head_branch": branch,
        "head_repository": {"full_name": source},
        "html_url": f"{SERVER}/{REPOSITORY}/actions/runs/{run}",
        "pull_requests": [],
    }
    return {"action": "completed", "workflow": {"name": name}, "workflow_run": finished, "repository": repository()}
