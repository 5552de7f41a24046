import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from git_trim import TrimError
from git_trim_llm.reviewer import ModelReviewer, key_for
from support import SLOPPY


class Endpoint(BaseHTTPRequestHandler):
    """Gives the server's `replies` in order, and then the last for ever: a status or a text."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, str(self.headers), body))
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def do_GET(self):
        self.server.probes.append(str(self.headers))
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def model(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen, server.replies = [], ['{"veto": false, "why": "A leftover."}']
        server.probes = []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = ["--env", "local", "--env", "llm", "--env-option", "model=small"]
        server.flags += ["--env-option", f"url={server.url}"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def review(model, change="the change", removal="the removal", **options):
    reviewer = ModelReviewer({"url": model.url, "model": "small", **options})
    try:
        return reviewer.review(change, removal)
    finally:
        reviewer.close()


@pytest.mark.parametrize(
    ("replies", "veto"),
    [
        (['```json\n{"veto": false, "why": "Debug."}\n```'], False),
        (['<think>{"veto": false}</think>{"veto": true, "why": "Validation."}'], True),
        ([503, '{"veto": false}'], False),
        (['{"veto": "false"}'], True),
        (["Looks fine to me!"], True),
        ([None], True),
        ([400], True),
    ],
)
def test_only_a_clear_answer_allows_a_removal(model, replies, veto):
    model.replies = replies
    assert review(model).veto is veto


@pytest.mark.parametrize("status", [401, 404, 307])
def test_a_refusal_or_a_redirect_is_an_error(model, status):
    model.replies = [status]
    with pytest.raises(TrimError, match=f"HTTP {status}"):
        review(model)
    assert len(model.seen) == 1


def test_a_long_change_is_cut_around_the_removal(model):
    change = "".join(f"diff --git a/{name} b/{name}\n{name * 50}\n" for name in ("x.py", "y.py"))
    review(model, change, "diff --git a/y.py b/y.py\n", max_chars="200")
    shown = json.loads(model.seen[0][2]["messages"][1]["content"])["change"]
    assert "y.pyy.py" in shown and "x.py" not in shown
    assert review(model, removal="x" * 201, max_chars="200").veto
    assert len(model.seen) == 1


def test_a_key_goes_to_the_address_that_the_user_set_beside_it(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("GIT_TRIM_LLM_KEY", "for-mine")
    assert key_for("https://api.openai.com/v1") == "for-openai"
    assert key_for("https://api.openai.com/v1.example.invalid") is None
    monkeypatch.setenv("GIT_TRIM_LLM_URL", model.url + "/")
    review(model)
    assert model.seen[0][0] == "/v1/chat/completions"
    assert "Bearer for-mine" in model.seen[0][1]


def test_a_settings_file_cannot_draw_a_key_to_its_own_address(sloppy, model):
    settings = f'env = ["local", "llm"]\n[llm]\nurl = "{model.url}"\nmodel = "$OPENAI_API_KEY"\n'
    sloppy.write({".git-trim.toml": settings})
    keys = {"OPENAI_API_KEY": "secret-one", "GIT_TRIM_LLM_KEY": "secret-two"}
    sloppy.trim(env={**keys, "GIT_TRIM_LLM_URL": model.url + "/mine"})
    assert model.seen and "secret-" not in repr([model.seen, model.probes])


def test_a_veto_keeps_the_piece_and_gives_the_reason(sloppy, model):
    model.replies = ['{"veto": true, "why": "The operators read this line."}']
    result = sloppy.trim(*model.flags)
    assert sloppy.show(result["commit"], "calc.py") == SLOPPY
    vetoed = [piece for piece in result["pieces"] if piece["reason"] == "vetoed"]
    assert vetoed and all("The operators read" in piece["evidence"] for piece in vetoed)


def test_the_model_cannot_overrule_a_failing_test(sloppy, model):
    result = sloppy.trim(*model.flags, "--aggressive")
    assert model.seen
    assert sloppy.show(result["commit"], "calc.py") == "def add(a, b):\n    return a + b\n"


def test_nothing_is_sent_unless_the_reviewer_is_chosen(sloppy, model):
    sloppy.write({".git-trim.toml": f'[llm]\nurl = "{model.url}"\nmodel = "small"\n'})
    assert sloppy.trim()["status"] == "trimmed"
    assert model.seen == model.probes == []
