"""What is sent, and what an answer can do. The model is a chat endpoint on loopback."""

import json
import re

import pytest

from git_trim import TrimError
from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.picks import Pick
from git_trim.plan import make_plan
from git_trim.review.reviewing import review
from git_trim.settings import Settings
from git_trim.suite import Suite
from scripted_model import ScriptedModel
from support import BROKEN, CHECK, FIXED, TEST, pieces

NO_PICKS = '{"picks": []}'


@pytest.fixture
def model(monkeypatch):
    model = ScriptedModel(NO_PICKS)
    with model.serving() as address:
        monkeypatch.setenv("GIT_TRIM_LLM_URL", address)
        yield model


def picks_for(repo, options=(), **settings):
    settings = Settings(review="llm", env_option={"model": "small", **dict(options)}, **settings)
    with open_branch(Repository(repo.path), "main..agent") as branch:
        return review(branch, make_plan(branch, settings, Suite([], "")), settings)


def messages(model):
    return [request.body["messages"][1]["content"] for request in model.requests]


def answer(*picks, sure=False):
    entries = [{"path": p, "from": a, "to": b, "sure": sure} for p, a, b in picks]
    return json.dumps({"picks": entries})


def test_the_model_sees_the_numbered_diff_the_messages_and_our_findings(sloppy, model):
    assert picks_for(sloppy) == []
    (message,) = messages(model)
    assert '1  def add(a, b):\n-     return a - b\n2+     print("DEBUG add", a, b)\n' in message
    assert "* Fix add\n" in message
    assert "* calc.py:2-2 " in message.partition("# Hints")[2]


@pytest.mark.parametrize(
    "wrapping",
    ["%s", "Here [1] it is:\n```json\n%s\n```\nDone.", '<think>{"picks": []}</think>%s'],
)
def test_picks_come_with_their_reasons(sloppy, model, wrapping):
    pick = {"path": "calc.py", "from": 2, "to": 2, "kind": "debug", "why": "A trace.", "sure": True}
    model.replies = [wrapping % json.dumps({"picks": [pick]})]
    assert picks_for(sloppy) == [Pick("calc.py", 2, 2, "debug", "A trace.", True)]


def test_a_pick_reaches_no_further_than_the_added_lines(sloppy, model):
    outside = [("check.py", 1, 3), ("../calc.py", 2, 2), ("calc.py", 1, 1), ("calc.py", 4, 9)]
    model.replies = [answer(*outside, ("calc.py", 1, 10**12), ("calc.py", 2, 3))]
    assert picks_for(sloppy) == [Pick("calc.py", 2, 3)]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that [].",
        '{"picks": null}',
        '{"picks": [{"path": "calc.py", "from": 2',
        '{"picks": [{"path": "calc.py", "code": "rm -r"}]}',
        '<think>{"picks": []}',
    ],
)
def test_an_unreadable_answer_is_an_error_and_is_not_cached(sloppy, model, reply):
    model.replies = [reply, NO_PICKS]
    with pytest.raises(TrimError, match="It said"):
        picks_for(sloppy)
    assert picks_for(sloppy) == []


def test_an_answer_is_reused_until_the_content_or_the_model_changes(sloppy, model):
    model.replies = [answer(("calc.py", 2, 2))]
    first = picks_for(sloppy)
    sloppy.git("commit", "--amend", "--no-edit", "--date=2001-01-01T00:00")
    assert picks_for(sloppy) == first == [Pick("calc.py", 2, 2)]
    assert len(model.requests) == 1
    picks_for(sloppy, no_cache=True)
    picks_for(sloppy, {"model": "large"})
    sloppy.commit({"more.py": "x = 1\n"})
    picks_for(sloppy)
    assert len(model.requests) == 4


def test_a_large_change_is_sent_once_in_parts_that_fit(repo, model):
    repo.start({})
    files = {f"m{n}.py": "".join(f"v{n}_{i} = {i}\n" for i in range(n * 90)) for n in (1, 2, 5)}
    repo.commit(files, "Add tables\n\n" + "and more " * 900)
    model.replies = [answer(("m5.py", 1, 450), sure=True)]
    picks = picks_for(repo, {"max_chars": "3000"})
    assert max(map(len, messages(model))) <= 3000
    sent = re.findall(r"(?m)^\d+\+ (.*)", "".join(messages(model)))
    assert sent == "".join(files.values()).splitlines()
    assert len(picks) > 1
    assert [n for pick in picks for n in range(pick.first, pick.last + 1)] == [*range(1, 451)]


@pytest.mark.parametrize(("sure", "firsts"), [(True, [1, 101, 201]), (False, [101, 201])])
def test_doubtful_picks_fill_a_tenth_of_the_change_shortest_first(repo, model, sure, firsts):
    repo.start({})
    repo.commit({"table.py": "".join(f"value_{n} = {n}\n" for n in range(300))})
    spans = [("table.py", 1, 25), ("table.py", 101, 120), ("table.py", 201, 202)]
    model.replies = [answer(*spans, sure=sure)]
    assert [pick.first for pick in picks_for(repo)] == firsts


def test_a_change_of_too_many_parts_is_refused_before_any_is_sent(repo, model):
    repo.start({})
    repo.commit({"big.py": "".join(f"value_{i} = '{'x' * 200}'\n" for i in range(500))})
    with pytest.raises(TrimError, match="the limit is 50"):
        picks_for(repo, {"max_chars": "2000"})
    assert not model.requests


def test_only_the_start_of_long_data_is_sent_but_all_of_it_can_be_picked(repo, model):
    repo.start({})
    repo.commit({"rows.csv": "".join(f"row {n}\n" for n in range(1, 1001))})
    model.replies = [answer(("rows.csv", 1, 1000), sure=True)]
    assert picks_for(repo) == [Pick("rows.csv", 1, 1000, sure=True)]
    assert "row 150\n" in messages(model)[0] and "row 151" not in messages(model)[0]


def test_kept_files_are_not_sent(sloppy, model):
    picks_for(sloppy, keep=("calc.py",))
    assert "DEBUG add" not in model.heard and "print(add(2, 3))" in model.heard


def test_secrets_are_not_sent(repo, model, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "from-a-variable")
    key = "-----BEGIN PRIVATE KEY-----\n" + f"{'K' * 64}\n" * 20 + "-----END PRIVATE KEY-----"
    repo.start({".gitignore": "local.env\n", "keys.py": f'KEY = """{key}"""\n'})
    code = 'A = "from-a-variable"\nB = "from-ignored-file"\nC = "db://me:in-an-address@host"\n'
    files = {"local.env": "PASSWORD=from-ignored-file\n", ".env": "X=in-a-secret-file\n"}
    repo.commit({**files, "keys.py": f'KEY = """{key}"""\n{code}'}, "Use API_KEY=in-a-message")
    picks_for(repo)
    assert '23+ A = "***"' in messages(model)[0]
    assert not re.search("from-a-v|from-ignored|in-an-addr|in-a-secret|in-a-mess|KKK", model.heard)


def test_an_unknown_reviewer_is_an_error_that_names_the_known_ones(sloppy):
    with open_branch(Repository(sloppy.path), None) as branch, pytest.raises(TrimError) as error:
        review(branch, None, Settings(review="clod"))
    assert "claude, codex, gemini, llm" in error.value.next_step


def test_picks_become_suggestions_and_nothing_goes_for_them(repo, model):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit({"calc.py": FIXED.replace("    return", "    a = int(a)\n    return")}, "Fix add")
    pick = {"path": "calc.py", "from": 2, "to": 2, "why": "It is a number already.", "sure": True}
    model.replies = [json.dumps([pick])]
    result = repo.trim("--review", "llm", "--env-option", "model=small")
    assert result["commit"] == result["head"]
    assert [piece["added"] for piece in pieces(result, suggested=True)] == [[2]]
    assert [finding["why"] for finding in result["findings"]] == [pick["why"]]


def test_a_refusal_is_no_clean_result(sloppy, model):
    model.replies = ["I will not review this."]
    done = sloppy.cli("--test", TEST, "--review", "llm", "--env-option", "model=small")
    assert done.returncode == 2
    assert "I will not review this." in done.stderr and not done.stdout
