"""A GitHub Enterprise Server of one repository, behind `responses`, that keeps state and can be made to fail."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.ci import payloads
from tests.ci.payloads import BOT, REPOSITORY, SERVER

DENIED = "Resource not accessible by integration"
REPO = "/repos/{owner}/{repo}"
ISSUE = REPO + "/issues/{issue_number}"
# Spelled as in GitHub's description of its API.
ROUTES = {
    "user": ("GET", "/user"),
    "repository": ("GET", REPO),
    "compare": ("GET", REPO + "/compare/{basehead}"),
    "list_pulls": ("GET", REPO + "/pulls"),
    "get_pull": ("GET", REPO + "/pulls/{pull_number}"),
    "commit_pulls": ("GET", REPO + "/commits/{commit_sha}/pulls"),
    "list_issues": ("GET", REPO + "/issues"),
    "create_issue": ("POST", REPO + "/issues"),
    "edit_issue": ("PATCH", ISSUE),
    "list_events": ("GET", ISSUE + "/events"),
    "list_comments": ("GET", ISSUE + "/comments"),
    "create_comment": ("POST", ISSUE + "/comments"),
    "edit_comment": ("PATCH", REPO + "/issues/comments/{comment_id}"),
    "remove_label": ("DELETE", ISSUE + "/labels/{name}"),
    "graphql": ("POST", "/graphql"),
}


class Text(str):
    """A body that is sent as it is, with status 200."""


@dataclass
class Fault:
    answer: int | Exception | Text
    times: int
    carried_out: bool
    headers: dict
    message: str


@dataclass
class Thread:
    number: int
    comments: list = field(default_factory=list, kw_only=True)

    def add_comment(self, author, body):
        self.comments.append(payloads.comment(1000 * self.number + len(self.comments), author, body))
        return self.comments[-1]

    @property
    def bodies(self):
        return [comment["body"] for comment in self.comments]


@dataclass
class Issue(Thread):
    author: str
    title: str
    body: str
    state: str = "open"

    def payload(self):
        return payloads.issue(self.number, self.author, self.title, self.body, self.state)


@dataclass
class Pull(Thread):
    head: str
    base: str
    labels: list = field(default_factory=list)
    auto_merge: bool = False
    source: str = REPOSITORY
    branch: str = "change"
    state: str = "open"
    into: str | None = None
    events: list = field(default_factory=list)

    def payload(self):
        return payloads.pull(**{k: v for k, v in vars(self).items() if k not in ("comments", "events")})

    def add_label(self, name, actor="owner"):
        self.labels.append(name)
        self.events.append(payloads.labeled(len(self.events) + 1, name) | {"actor": payloads.user(actor)})


class Forge:
    def __init__(self, mock):
        self.pulls = {}
        self.issues = {}
        self.rebased = {}
        self.versions = set()
        self.login = BOT
        self.read_only = False
        self.merge_base = None
        self.calls = []
        self.exchanges = []
        self.unknown = []
        self._faults = {}
        for method in ("GET", "POST", "PATCH", "PUT", "DELETE"):
            mock.add_callback(method, re.compile(".*"), self._serve, content_type="application/json")

    def open(self, head, base, **settings):
        pull = Pull(len(self._threads) + 1, head, base, **settings)
        self.pulls[pull.number] = pull
        return pull

    def open_issue(self, author, title, body):
        issue = Issue(len(self._threads) + 1, author, title, body)
        self.issues[issue.number] = issue
        return issue

    @property
    def _threads(self):
        return self.pulls | self.issues

    def fail(self, route, answer, *, times=99, carried_out=False, headers=None, message="Failed"):
        self._faults[route] = Fault(answer, times, carried_out, headers or {}, message)

    def mend(self):
        self._faults.clear()

    @property
    def writes(self):
        return [route for route in self.calls if route != "viewer" and ROUTES[route][0] != "GET"]

    def _serve(self, request):
        url = urlsplit(request.url)
        path = url.path.removeprefix("/api/v3").removeprefix("/api")
        for route, (method, template) in ROUTES.items():
            pattern = re.sub(r"{\w+}", "([^/]+)", template.replace(REPO, f"/repos/{REPOSITORY}"))
            if method == request.method and url.hostname in SERVER and (match := re.fullmatch(pattern, path)):
                self._url, self._query = url.path, dict(parse_qsl(url.query))
                self._body = json.loads(request.body) if request.body else None
                self.calls.append("viewer" if route == "graphql" and "viewer" in self._body["query"] else route)
                self.versions.add(request.headers.get("X-GitHub-Api-Version"))
                status, headers, data = self._answer(route, [unquote(part) for part in match.groups()])
                self.exchanges.append((route, self._query, self._body, status, data))
                return status, headers, data if isinstance(data, Text) else json.dumps(data)
        self.unknown.append(f"{request.method} {request.url}")
        return 404, {}, "{}"

    def _answer(self, route, arguments):
        self._headers = {}
        fault = self._faults.get(route)
        if fault and fault.times:
            fault.times -= 1
            if fault.carried_out:
                getattr(self, f"_{route}")(*arguments)
            if isinstance(fault.answer, Exception):
                raise fault.answer
            if isinstance(fault.answer, Text):
                return 200, fault.headers, fault.answer
            return fault.answer, fault.headers, {"message": fault.message}
        if self.read_only and ROUTES[route][0] != "GET" and route != "graphql":
            return 403, {}, {"message": DENIED}
        status, data = getattr(self, f"_{route}")(*arguments)
        return status, self._headers, data

    def _page(self, items):
        size, page = min(int(self._query.get("per_page", 30)), 100), int(self._query.get("page", 1))
        if len(items) > page * size:
            self._headers["Link"] = f'<{SERVER}{self._url}?{urlencode(self._query | {"page": page + 1})}>; rel="next"'
        return 200, items[(page - 1) * size : page * size]

    def _user(self):
        return (403, {"message": DENIED}) if self.login.endswith("[bot]") else (200, payloads.user(self.login))

    def _repository(self):
        return 200, payloads.repository()

    def _compare(self, _):
        return 200, {"merge_base_commit": {"sha": self.merge_base}}

    def _list_pulls(self):
        def wanted(pull):
            head = f"{pull.source.partition('/')[0]}:{pull.branch}"
            return pull.state == self._query["state"] and self._query.get("head", head) == head

        return self._page([pull.payload() for pull in self.pulls.values() if wanted(pull)])

    def _get_pull(self, number):
        return 200, self.pulls[int(number)].payload()

    def _commit_pulls(self, commit):
        return 200, [self.rebased[commit].payload()] if commit in self.rebased else []

    def _list_issues(self):
        wanted = self._query["state"], self._query["creator"]
        return self._page([issue.payload() for issue in self.issues.values() if (issue.state, issue.author) == wanted])

    def _create_issue(self):
        if len(self._body["body"]) > 65_536:
            return 422, {"message": "Validation Failed"}
        return 201, self.open_issue(self.login, **self._body).payload()

    def _edit_issue(self, number):
        vars(self.issues[int(number)]).update(self._body)
        return 200, self.issues[int(number)].payload()

    def _list_events(self, number):
        return self._page(self.pulls[int(number)].events)

    def _list_comments(self, number):
        return self._page(self._threads[int(number)].comments)

    def _create_comment(self, number):
        if len(self._body["body"]) > 65_536:
            return 422, {"message": "Validation Failed"}
        return 201, self._threads[int(number)].add_comment(self.login, self._body["body"])

    def _edit_comment(self, number):
        if len(self._body["body"]) > 65_536:
            return 422, {"message": "Validation Failed"}
        for comment in self.pulls[int(number) // 1000].comments:
            if comment["id"] == int(number):
                comment["body"] = self._body["body"]
                return 200, comment
        return 404, {"message": "Not Found"}

    def _remove_label(self, number, name):
        labels = self.pulls[int(number)].labels
        if name not in labels:
            return 404, {"message": "Label does not exist"}
        labels.remove(name)
        return 200, [payloads.label(name) for name in labels]

    def _graphql(self):
        if "viewer" in self._body["query"]:
            return 200, {"data": {"viewer": {"login": self.login}}}
        assert "disablePullRequestAutoMerge(input: $input)" in self._body["query"]
        if self.read_only:
            return 200, {"data": None, "errors": [{"type": "FORBIDDEN", "message": DENIED}]}
        self.pulls[int(self._body["variables"]["input"]["pullRequestId"].removeprefix("PR_"))].auto_merge = False
        return 200, {"data": {"disablePullRequestAutoMerge": {"clientMutationId": None}}}
