"""`git trim comment` as people run it."""

import json

import pytest

from ci.stand_in import TOKEN
from git_trim.report.document import to_document
from reports.made_results import bare_result
from support import FIXED, TEST


@pytest.fixture
def post(repo, forge):
    """Posts a saved file from outside CI."""

    def run(content, *flags):
        repo.write({"result.json": content})
        return repo.cli(
            *("comment", "--result", "result.json", "--forge", "github", "--api-url", forge.url),
            *("--repo", "acme/calc", "--number", "7", *flags),
            env={"GH_TOKEN": f"{TOKEN}\n"},
        )

    return run


@pytest.fixture
def clone(pull, forge, tmp_path):
    return pull.check_out(tmp_path / "job/workspace", f"{forge.url}/acme/calc.git")


def in_job(pull, tmp_path, *event):
    return pull.github_variables(tmp_path / "job", *event) | {"GITHUB_TOKEN": TOKEN}


def saved(**fields):
    return json.dumps(to_document(bare_result()) | fields)


def test_one_command_fetches_trims_and_posts(pull, forge, clone, tmp_path, spy):
    variables = in_job(pull, tmp_path) | {"COPY_OF_IT": f"https://x:{TOKEN}@example.invalid"}
    done = clone.cli("comment", "--test", spy.script, "--writable", spy.folder, env=variables)
    assert done.returncode == 0, done.stderr
    assert "GITHUB_RUN_ID" in spy.seen()
    assert TOKEN not in spy.seen() + done.stdout + done.stderr

    # The comment's command works in a clone that has never seen CI's commit.
    command = forge.comments[0]["body"].split("```sh\n")[1].split("\n")[0]
    pull.origin.git("checkout", "-q", "agent")
    assert pull.origin.run("sh", "-c", command).returncode == 0
    assert pull.origin.show("agent", "calc.py") == FIXED


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run"])
def test_a_forks_code_never_runs_beside_a_write_token(pull, clone, tmp_path, event):
    variables = in_job(pull, tmp_path, event, True)
    done = clone.cli("comment", "--no-sandbox", "--test", f"touch {tmp_path}/ran", env=variables)
    assert done.returncode == 2
    assert "fork's code" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_tests_never_run_beside_a_stored_token(pull, clone, tmp_path):
    (tmp_path / "credentials").write_text("[http]\nextraheader = AUTHORIZATION: basic c2VjcmV0\n")
    clone.git("config", "include.path", tmp_path / "credentials")
    done = clone.cli(
        "comment", "--no-sandbox", "--test", f"touch {tmp_path}/ran", env=in_job(pull, tmp_path)
    )
    assert done.returncode == 2
    assert "persist-credentials: false" in done.stderr
    assert "c2VjcmV0" not in done.stderr
    assert not (tmp_path / "ran").exists()


def test_a_forks_file_cannot_choose_the_request(pull, forge, repo, tmp_path):
    repo.write({"result.json": saved(number=8)})
    variables = in_job(pull, tmp_path, "workflow_run", True)
    forge.head = "b" * 40  # The file names the tip of a request that the run was not for.
    done = repo.cli("comment", "--result", "result.json", env=variables)
    assert done.returncode == 0, done.stderr
    assert forge.writes == []


@pytest.mark.parametrize(
    "test",
    [
        f"{TEST} || (echo Error: $((6 * 7))-printed; false)",
        f"{TEST} || (echo Error $((6 * 7))-printed; exit 125)",
        "grep -q 'a + b' calc.py && echo fixed || echo $((6 * 7))-printed",
    ],
    ids=["fails", "gives no answer", "prints"],
)
def test_what_the_tests_print_stays_out_of_the_saved_files(sloppy, tmp_path, test):
    flags = ("main", "--test", test, "--aggressive")
    assert "42-printed" in sloppy.cli(*flags, "--json").stdout
    done = sloppy.cli("comment", *flags, "--save", tmp_path / "saved")
    assert done.returncode == 0, done.stderr
    texts = [path.read_text() for path in (tmp_path / "saved").iterdir()]
    assert len(texts) == 5
    assert "42-printed" not in "".join(texts)


@pytest.mark.parametrize("ending", ["", " && false"])
def test_a_secret_in_a_command_is_in_no_file_and_not_in_the_log(sloppy, tmp_path, ending):
    test = f"export DATABASE_URL=postgres://app:hunter2-x9@db/x; env | grep DATA; {TEST}{ending}"
    done = sloppy.cli("comment", "main", "--test", test, "--save", tmp_path / "saved")
    texts = [path.read_text() for path in (tmp_path / "saved").iterdir()]
    assert "DATABASE_URL" in "".join(texts)
    assert "hunter2" not in "".join(texts) + done.stdout + done.stderr


@pytest.mark.parametrize("target", ["main", "release"])
def test_a_gitlab_branch_pipeline_trims_only_the_requests_own_commits(pull, tmp_path, target):
    origin, base = pull.origin, pull.fork_point
    if target == "release":
        base = origin.git("rev-parse", "agent~1")
        merge = origin.git("commit-tree", "-p", base, "-p", "agent", "-m", "M", "agent^{tree}")
        origin.git("update-ref", "refs/merge-requests/7/merge", merge)
    clone = pull.check_out(tmp_path / "job", origin.path.as_uri())
    variables = {
        "GITLAB_CI": "true",
        "CI_COMMIT_BRANCH": "agent",
        "CI_COMMIT_SHA": pull.head,
        "CI_DEFAULT_BRANCH": "main",
        "CI_OPEN_MERGE_REQUESTS": "acme/calc!7",
    }
    assert clone.cli("comment", "--fetch-only", env=variables).returncode == 0
    clone.git("remote", "set-url", "origin", tmp_path / "out-of-reach")
    flags = ("--save", tmp_path / "saved", "--env", "dry-run", "--format", "json")
    done = clone.cli("comment", *flags, env=variables)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["base"] == base


def test_a_check_that_ran_out_of_budget_does_not_pass(post):
    partial = saved(status="partial", pieces=[])
    assert post(partial).returncode == 0
    assert post(partial, "--check").returncode == 2


def test_the_output_of_json_can_be_posted(sloppy, forge, post):
    document = sloppy.trim("main..agent")
    forge.head = document["head"]
    assert post(json.dumps(document), "--check").returncode == 1
    assert "DEBUG add" in forge.comments[0]["body"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(forge, post, encoding):
    assert post(f"{saved()}\r\n".encode(encoding)).returncode == 0
    assert len(forge.comments) == 1


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[" * 100_000,
        "[]",
        saved(schema=99),
        saved(tests=[1]),
        saved(base="--output=x"),
        saved(seconds=float("nan")),
        saved(runs=float("inf")),
        saved(lines={"before": 0, "after": -1}),
        saved(notes=[{"kind": "a", "text": []}]),
        saved(status="error", error={"cause": "a\n::error::b"}),
    ],
    ids=range(11),
)
def test_a_forged_file_is_refused_in_a_line_or_two(forge, post, content):
    done = post(content)
    assert done.returncode == 2
    assert done.stderr.count("\n") <= 2
    assert "\n::" not in done.stderr
    assert "--api-url" not in done.stderr
    assert forge.writes == []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--test", TEST], "takes no --test"),
        (["main..HEAD"], "takes no RANGE"),
        (["--save", "x"], "only one of"),
        (["--repo", "acme/calc/issues"], "OWNER/NAME"),
        (["--number", "8"], "404"),
        (["--api-url", "not an address"], "https://HOST/PATH"),
        (["--forge", "gitlab", "--suggest"], "GitHub"),
    ],
)
def test_bad_usage_names_the_cause(forge, post, flags, words):
    done = post(saved(), *flags)
    assert done.returncode == 2
    assert words in done.stderr
    assert forge.writes == []


def test_outside_ci_the_request_must_be_named_before_any_test_runs(sloppy, tmp_path):
    done = sloppy.cli("comment", "--no-sandbox", "--test", f"touch {tmp_path}/ran")
    assert done.returncode == 2
    assert "--forge, --repo and --number" in done.stderr
    assert not (tmp_path / "ran").exists()
