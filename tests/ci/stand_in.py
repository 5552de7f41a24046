"""GitHub's and GitLab's APIs on loopback, as far as comments go. Written from their documents."""

import json
import os
import re
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import run
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "stand-in-token-0123456789"
BOT = {"id": 1, "type": "Bot"}
PERSON = {"id": 2, "type": "User"}
GITHUB = "/repos/acme/calc"
GITLAB_REQUESTS = "/api/v4/projects/(?:42|acme%2Fcalc)/merge_requests"
GITLAB = f"{GITLAB_REQUESTS}/7"


class StandIn:
    """Holds request 7 of acme/calc, and serves the repository `origin` to the token."""

    def __init__(self):
        self.head = "b" * 40
        self.origin = None
        self.account = BOT
        self.may_write = True
        self.comments, self.review_comments, self.reviews = [], [], []
        self.requests = []  # (method, path)
        self.calls = []  # (method, path, query, body, answer), of the calls that succeeded
        self.faults = []  # (method, status, headers, whether the request still takes effect)
        self._ids = iter(range(1000, 10**6))
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.link_origin = self.url
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def add(self, to, author, **fields):
        to.append({"id": next(self._ids), "user": author, **fields})
        return to[-1]

    def fail(self, method, status, headers=None, takes_effect=False):
        self.faults.append((method, status, headers or {}, takes_effect))

    @property
    def writes(self):
        return [method for method, path in self.requests if method != "GET" and ".git" not in path]

    def answer(self, method, target, token, body):
        if fault := next((fault for fault in self.faults if fault[0] == method), None):
            self.faults.remove(fault)
            if fault[3]:
                self.answer(method, target, token, body)
            return fault[1], {"message": f"Trouble with {token}"}, fault[2]
        if token != f"Bearer {TOKEN}":
            return 401, {"message": f"Bad credentials: {token}"}, {}
        if method != "GET" and not self.may_write:
            return 403, {"message": "Resource not accessible by integration"}, {}
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        status, content = self._route(f"{method} {path}", query, body)
        if status < 300:
            self.calls.append((method, path, query, body, content))
        if not isinstance(content, list):
            return status, content, {}
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = f'<{self.link_origin}{path}?{urlencode({**query, "page": page + 1})}>; rel="next"'
        headers = {"Link": link} if content[page * size :] else {}
        return status, content[(page - 1) * size : page * size], headers

    def _route(self, call, query, body):
        def matches(pattern):
            return re.fullmatch(pattern, call)

        pull = {"number": 7, "head": {"sha": self.head}}
        if len(body.get("body", "")) > (65_536 if GITHUB in call else 1_000_000):
            return 422, {"message": "Body is too long"}
        if call == "GET /user" and self.account is BOT:
            return 403, {"message": "Resource not accessible by integration"}
        if matches("GET (/api/v4)?/user"):
            return 200, self.account
        if matches(f"GET {GITHUB}/pulls"):
            return 200, [pull] if query.get("head") == "someone:agent" else []
        if matches(f"GET {GITHUB}/pulls/7"):
            return 200, pull
        if matches(f"GET {GITLAB_REQUESTS}"):
            return 200, [{"iid": 7, "sha": self.head}] if query["source_branch"] == "agent" else []
        if matches(f"GET {GITLAB}"):
            return 200, {"sha": self.head}
        if matches(f"GET {GITHUB}/issues/7/comments"):
            return 200, self.comments
        if matches(f"GET {GITLAB}/notes"):
            return 200, [{**comment, "author": comment["user"]} for comment in self.comments]
        if matches(f"POST ({GITHUB}/issues/7/comments|{GITLAB}/notes)"):
            return 201, self.add(self.comments, self.account, body=body["body"])
        if found := matches(rf"(?:PATCH {GITHUB}/issues/comments|PUT {GITLAB}/notes)/(\d+)"):
            [comment] = [c for c in self.comments if c["id"] == int(found[1])]
            comment["body"] = body["body"]
            return 200, comment
        if matches(f"GET {GITHUB}/pulls/7/comments"):
            return 200, self.review_comments
        if found := matches(rf"DELETE {GITHUB}/pulls/comments/(\d+)"):
            self.review_comments = [c for c in self.review_comments if c["id"] != int(found[1])]
            return 204, None
        if matches(f"POST {GITHUB}/pulls/7/reviews"):
            if any(c.get("start_line", 0) >= c["line"] for c in body["comments"]):
                return 422, {"message": "Start line must precede the end line."}
            for comment in body["comments"]:
                self.add(self.review_comments, self.account, **comment)
            return 200, self.add(self.reviews, self.account, **body)
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        stand_in = self.server.stand_in
        stand_in.requests.append((self.command, self.path))
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.startswith("/acme/calc.git/"):
            return self._serve_git(stand_in.origin, data)
        status, content, headers = stand_in.answer(
            self.command, self.path, self.headers["Authorization"], json.loads(data or "{}")
        )
        if status is None:  # The connection drops.
            return None
        data = b"" if content is None else json.dumps(content).encode()
        return self._reply(status, {"Content-Type": "application/json", **headers}, data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def _serve_git(self, origin, data):
        users = ("x-access-token", "gitlab-ci-token")
        allowed = [f"Basic {b64encode(f'{user}:{TOKEN}'.encode()).decode()}" for user in users]
        if self.headers.get_all("Authorization") not in ([allowed[0]], [allowed[1]]):
            return self._reply(401, {"WWW-Authenticate": "Basic"}, b"")
        protocol = {"GIT_PROTOCOL": self.headers.get("Git-Protocol", "")}
        kind, options = ("result", []) if data else ("advertisement", ["--advertise-refs"])
        argv = ["git", "upload-pack", "--stateless-rpc", *options, origin]
        env = {**os.environ, **protocol}
        output = run(argv, input=data, env=env, capture_output=True, check=True).stdout
        return self._reply(200, {"Content-Type": f"application/x-git-upload-pack-{kind}"}, output)

    def _reply(self, status, headers, data):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
