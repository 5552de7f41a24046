import json
import time
from email.utils import formatdate

import pytest

from git_trim import TrimError
from git_trim_llm.endpoint import Endpoint, key_for
from git_trim_llm.reviewer import ModelReviewer
from scripted_model import ScriptedModel, Status
from support import SLOPPY

ALLOWED = '{"veto": false, "why": "A leftover."}'


@pytest.fixture
def model(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    model = ScriptedModel(ALLOWED)
    with model.serving() as address:
        model.url = f"{address}/v1"
        model.flags = ["--env", "local", "--env", "llm", "--env-option", "model=small"]
        model.flags += ["--env-option", f"url={model.url}"]
        yield model


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def review(model, change="the change", removal="the removal", **options):
    reviewer = ModelReviewer({"url": model.url, "model": "small", **options})
    try:
        return reviewer.review(change, removal)
    finally:
        reviewer.close()


def completion(content, finish_reason="stop", **more):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}], **more}


@pytest.mark.parametrize(
    ("reply", "veto"),
    [
        ('```json\n{"veto": false, "why": "Debug."}\n```', False),
        ('<think>{"veto": false}</think>{"veto": true, "why": "Validation."}', True),
    ],
)
def test_the_answer_is_found_among_fences_and_thoughts(model, reply, veto):
    model.replies = [reply]
    assert review(model).veto is veto


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ('{"veto": "false"}', "did not say"),
        ("Looks fine to me!", "Looks fine"),
        (completion(None), "declined"),
        (completion(ALLOWED, "length"), "ran out of room"),
        ({"error": "no"}, "no chat completion"),
        (Status(400), "HTTP 400"),
        (Status(401), "HTTP 401"),
        (Status(307, {"Location": "/v1/chat/completions"}), "HTTP 307"),
        (Status(429, {"Retry-After": "3600"}), "in 3,600 seconds"),
    ],
)
def test_anything_but_a_clear_answer_is_an_error(model, waits, reply, complaint):
    model.replies = [reply]
    with pytest.raises(TrimError, match=complaint):
        review(model)
    assert len(model.requests) == 1 and not waits


def test_a_busy_endpoint_is_left_alone_for_as_long_as_it_asks(model, waits):
    past = formatdate(0, usegmt=True)
    model.replies = [Status(429, {"Retry-After": "7"}), Status(503, {"Retry-After": past}), ALLOWED]
    assert not review(model).veto
    assert waits == [7, 0]


def test_an_endpoint_that_stays_busy_is_an_error_and_no_clean_result(sloppy, model):
    model.replies = [Status(429, {"Retry-After": "0"})]
    done = sloppy.cli("--test", "python check.py", *model.flags)
    assert done.returncode == 2
    assert "HTTP 429" in done.stderr and "No slop" not in done.stdout


def test_a_server_that_drops_most_of_the_request_is_caught(model):
    model.replies = [completion(ALLOWED, usage={"prompt_tokens": 4096})]
    assert not review(model, "word " * 3000).veto
    with pytest.raises(TrimError, match="read only 4,096 tokens"):
        review(model, "word " * 11000)


def test_requests_to_ollama_fit_its_usual_context():
    options = {"url": "http://localhost:11434/v1", "model": "small"}  # Nothing is sent.
    assert Endpoint(options).max_chars == 6000
    assert Endpoint({**options, "max_chars": "90000"}).max_chars == 90000


def test_a_long_change_is_cut_around_the_removal(model):
    change = "".join(f"diff --git a/{name} b/{name}\n{name * 50}\n" for name in ("x.py", "y.py"))
    review(model, change, "diff --git a/y.py b/y.py\n", max_chars="200")
    shown = json.loads(model.requests[0].body["messages"][1]["content"])["change"]
    assert "y.pyy.py" in shown and "x.py" not in shown
    assert review(model, removal="x" * 201, max_chars="200").veto
    assert len(model.requests) == 1


def test_a_key_goes_to_the_address_that_the_user_set_beside_it(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("GIT_TRIM_LLM_KEY", "for-mine")
    assert key_for("https://api.openai.com/v1") == "for-openai"
    assert key_for("https://api.openai.com/v1.example.invalid") is None
    monkeypatch.setenv("GIT_TRIM_LLM_URL", model.url + "/")
    review(model)
    assert model.requests[0].path == "/v1/chat/completions"
    assert model.requests[0].headers["Authorization"] == "Bearer for-mine"


def test_a_settings_file_cannot_draw_a_key_to_its_own_address(sloppy, model):
    settings = f'env = ["local", "llm"]\n[llm]\nurl = "{model.url}"\nmodel = "$OPENAI_API_KEY"\n'
    sloppy.write({".git-trim.toml": settings})
    keys = {"OPENAI_API_KEY": "secret-one", "GIT_TRIM_LLM_KEY": "secret-two"}
    sloppy.trim(env={**keys, "GIT_TRIM_LLM_URL": model.url + "/mine"})
    assert model.requests and "secret-" not in repr([model.requests, model.probes])


def test_a_veto_keeps_the_piece_and_gives_the_reason(sloppy, model):
    model.replies = ['{"veto": true, "why": "The operators read this line."}']
    result = sloppy.trim(*model.flags)
    assert sloppy.show(result["commit"], "calc.py") == SLOPPY
    vetoed = [piece for piece in result["pieces"] if piece["reason"] == "vetoed"]
    assert vetoed and all("The operators read" in piece["evidence"] for piece in vetoed)


def test_the_model_cannot_overrule_a_failing_test(sloppy, model):
    result = sloppy.trim(*model.flags, "--aggressive")
    assert model.requests
    assert sloppy.show(result["commit"], "calc.py") == "def add(a, b):\n    return a + b\n"


def test_nothing_is_sent_unless_the_reviewer_is_chosen(sloppy, model):
    sloppy.write({".git-trim.toml": f'[llm]\nurl = "{model.url}"\nmodel = "small"\n'})
    assert sloppy.trim()["status"] == "trimmed"
    assert model.requests == model.probes == []
