"""How each API is spoken to. In this process, so that waits are recorded and not waited."""

import time
from contextlib import closing
from dataclasses import replace

import pytest

from ci.stand_in import BOT, PERSON, TOKEN, StandIn
from git_trim.errors import TrimError
from git_trim.forge import client
from git_trim.forge.job import Job
from git_trim.forge.posting import publish
from git_trim.forge.request import MARKER
from git_trim.forge.saved import portable
from git_trim.secrets import Secrets
from reports.made_results import bare_result, large_result, mixed_result, piece, sloppy_result

CLEAN = bare_result(pieces=[piece(verdict="needed", reason="tests-fail")])
on_github = pytest.mark.parametrize("job", ["github"], indirect=True)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Those of half a second or more."""
    waited = []

    class Clock:
        time, monotonic = time.time, time.monotonic

        def sleep(seconds):
            waited.extend([seconds] * (seconds >= 0.5))

    monkeypatch.setattr(client, "time", Clock)
    return waited


@pytest.fixture(params=["github", "gitlab"])
def job(request, forge, monkeypatch):
    monkeypatch.setenv("GIT_TRIM_TOKEN", TOKEN)
    api_url = forge.url + ("/api/v4" if request.param == "gitlab" else "")
    return Job(request.param, api_url, "acme/calc", 7)


def post(job, outcome=None, suggest=False):
    publish(portable(outcome or bare_result(), Secrets()), job, suggest)


def test_one_comment_is_updated_in_place(forge, job):
    post(job)
    assert "Can remove 1 of 1" in forge.comments[0]["body"]
    post(job, CLEAN)
    post(job, CLEAN)
    [comment] = forge.comments
    assert "No slop found" in comment["body"]
    assert len(forge.writes) == 2


@pytest.mark.parametrize("account", [BOT, {"id": 3, "type": "User"}])
def test_our_comment_is_found_on_a_late_page_and_copies_are_left_alone(forge, job, account):
    forge.account = account
    for _ in range(230):
        forge.add(forge.comments, PERSON, body=f"{MARKER}\nA copy")
    forge.add(forge.comments, account, body="Another tool's comment")
    ours = forge.add(forge.comments, account, body=f"{MARKER}\nOld")
    post(job)
    assert [c for c in forge.comments if "Can remove" in c["body"]] == [ours]


def test_neither_a_link_nor_a_redirect_takes_the_token_to_another_server(forge, job):
    for _ in range(101):
        forge.add(forge.comments, PERSON, body="Hello")
    with closing(StandIn()) as other:
        forge.link_origin = other.url
        post(job)
        assert len(forge.comments) == 102
        forge.fail("GET", 302, {"Location": f"{other.url}/user"})
        with pytest.raises(TrimError, match="token was not sent"):
            post(job)
    assert other.requests == []


@on_github
def test_a_redirected_write_stays_a_write(forge, job):
    forge.fail("POST", 301, {"Location": "/repos/acme/calc/issues/7/comments?moved"})
    post(job)
    assert len(forge.comments) == 1


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"Retry-After": "7"}, 7),
        (403, {"Retry-After": "9"}, 9),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": 30}, 31),
        (429, {"RateLimit-Remaining": "0", "RateLimit-Reset": 20}, 21),
        (429, {}, 60),
    ],
)
@on_github
def test_a_rate_limit_is_waited_out(forge, job, waits, status, headers, wait):
    now = int(time.time())
    forge.fail("POST", status, {k: now + v if "Reset" in k else v for k, v in headers.items()})
    post(job)
    assert len(forge.comments) == 1
    assert len(waits) == 1
    assert wait - 10 < waits[0] <= wait


def test_a_long_rate_limit_is_reported_instead(forge, job, waits):
    forge.fail("GET", 429, {"Retry-After": "3600"})
    with pytest.raises(TrimError, match="another 60 min"):
        post(job)
    assert (waits, len(forge.requests)) == ([], 1)


def test_reads_are_retried_a_few_times(forge, job, waits):
    for status in (500, None, 503):
        forge.fail("GET", status)
    post(job)
    assert waits == [0.5, 1, 2]
    for _ in range(client.ATTEMPTS):
        forge.fail("GET", 502)
    with pytest.raises(TrimError, match="502"):
        post(job)


@pytest.mark.parametrize("status", [502, None])
@pytest.mark.parametrize("takes_effect", [True, False])
def test_a_failed_post_never_makes_two_comments(forge, job, status, takes_effect):
    forge.fail("POST", status, takes_effect=takes_effect)
    post(job)
    assert len(forge.comments) == 1


@pytest.mark.parametrize("token", ["wrong-secret", "two\nlines-secret"])
def test_a_bad_token_is_an_error_that_does_not_repeat_it(forge, job, monkeypatch, token):
    monkeypatch.setenv("GIT_TRIM_TOKEN", token)
    with pytest.raises(TrimError, match="token") as error:
        post(job)
    assert "secret" not in str(error.value)


def test_an_answer_of_the_wrong_shape_is_an_error(forge, job):
    forge.fail("GET", 200)
    with pytest.raises(TrimError, match="--api-url"):
        post(job)


def test_without_write_access_the_report_is_in_the_summary(
    forge, job, monkeypatch, tmp_path, capsys
):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    forge.may_write = False
    post(job)
    assert "Can remove" in (tmp_path / "summary").read_text()
    assert "is in the job summary" in capsys.readouterr().err


def test_without_a_token_or_a_summary_the_report_is_printed(forge, job, monkeypatch, capsys):
    monkeypatch.delenv("GIT_TRIM_TOKEN")
    post(job)
    assert "Can remove" in capsys.readouterr().out
    assert forge.requests == []


def test_a_result_for_an_earlier_push_is_not_posted(forge, job):
    forge.head = "d" * 40
    post(job)
    assert forge.writes == []


def test_a_failure_withdraws_old_advice_but_starts_no_comment(forge, job):
    failure = TrimError("The tests fail for @team.", "Mend them.", "password=hunter2")
    post(job, failure)
    assert forge.comments == []
    post(job)
    post(job, failure)
    body = forge.comments[0]["body"]
    assert "The tests fail for `@team`." in body
    assert "Can remove" not in body
    assert "hunter2" not in body


def test_a_large_result_fits_the_forge(forge, job):
    post(job, large_result())
    assert ("No room here" in forge.comments[0]["body"]) == (job.forge == "github")


def test_the_command_to_run_is_ours_not_the_files(forge, job):
    untested = piece(verdict="untested", reason="tests-pass", removed=True)
    post(
        job,
        bare_result(
            pieces=[untested],
            next_command="sh install.sh",
            command="sh install.sh",
            applied_to="main",
        ),
    )
    body = forge.comments[0]["body"]
    assert "--test 'python check.py' --aggressive --commits cleanup --apply\n" in body
    assert "install.sh" not in body


def test_a_refusal_names_its_test_but_not_what_that_printed(forge, job, repo):
    result = mixed_result(repo)
    forge.head = result.head
    post(job, result)
    body = forge.comments[0]["body"]
    assert "Without it, `test_negative` fails." in body
    assert "printed-by-the-test" not in body
    assert "--commits cleanup --apply --drop id5\n" in body


def test_a_secret_is_not_posted_and_a_masked_command_is_not_offered(forge, job):
    post(job, bare_result(tests=("API_KEY=k3y-0f-0urs pytest", "mypy")))
    body = forge.comments[0]["body"]
    assert "k3y-0f-0urs" not in body
    assert "git-trim-slop aaaaaaaaaaaa --commits cleanup --apply\n" in body


@pytest.mark.parametrize("job", ["gitlab"], indirect=True)
@pytest.mark.parametrize(("branch", "comments"), [("agent", 1), ("no-request", 0)])
def test_a_branch_pipeline_finds_a_request_that_was_opened_meanwhile(forge, job, branch, comments):
    post(replace(job, number=None, source=branch, head=forge.head))
    assert len(forge.comments) == comments


@on_github
def test_suggestions_are_made_once_and_withdrawn_unless_answered(forge, job, repo):
    result = sloppy_result(repo)
    forge.head = result.head
    post(job, result, suggest=True)
    post(job, result, suggest=True)
    [review], [ours] = forge.reviews, forge.review_comments
    assert (review["commit_id"], review["event"]) == (result.head, "COMMENT")
    assert (ours["path"], ours["line"], ours["side"]) == ("calc.py", 2, "RIGHT")
    answered = forge.add(forge.review_comments, BOT, path="a", line=None, body=ours["body"])
    reply = forge.add(
        forge.review_comments, PERSON, path="a", body="Why?", in_reply_to_id=answered["id"]
    )
    post(job, replace(CLEAN, head=result.head), suggest=True)
    assert forge.review_comments == [answered, reply]


@on_github
def test_a_rejected_review_leaves_the_comment(forge, job, repo, capsys):
    result = sloppy_result(repo)
    forge.head = result.head
    post(job, result)
    forge.fail("POST", 422)
    post(job, result, suggest=True)
    assert (len(forge.comments), forge.reviews) == (1, [])
    assert "No suggestions" in capsys.readouterr().err
