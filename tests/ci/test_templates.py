import json
import shutil
from pathlib import Path

import pytest
import yaml

from ci.runners import (
    GITHUB,
    PLACEHOLDER,
    PROJECT,
    Request,
    gitlab_template,
    run_pipeline,
    run_workflow,
)
from ci.stand_in import TOKEN
from scripted_model import ScriptedModel
from support import FIXED, SLOPPY, TEST, Repo


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflows_and_the_action(repo):
    shutil.copytree(GITHUB, repo.path / "hooks/github")
    for path in GITHUB.glob("git-trim*.yml"):
        text = path.read_text().replace(PLACEHOLDER, "./hooks/github")
        repo.write({f".github/workflows/{path.name}": text})
    # actionlint checks the steps of workflows only, so the action's steps pose as one.
    action = yaml.safe_load((GITHUB / "action.yml").read_text())
    posed = {
        "on": {"workflow_call": {"inputs": {key: {"type": "string"} for key in action["inputs"]}}},
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}},
    }
    repo.write({".github/workflows/steps.yml": yaml.safe_dump(posed)})
    done = repo.run("actionlint")
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_action_comments_from_a_shallow_merge_commit(pull, forge, tmp_path, spy):
    status, log = run_workflow(
        "git-trim.yml",
        pull,
        tmp_path / "job",
        test=f"{spy.script}\n\ntrue\n",
        args=f"--writable {spy.folder}",
    )
    assert status == 0, log
    [comment] = forge.comments
    assert "`repro.py:1-3`" in comment["body"]
    assert "other.py" not in comment["body"]
    assert [(c["path"], c["line"]) for c in forge.review_comments] == [("calc.py", 2)]
    assert "GITHUB_RUN_ID" in spy.seen()
    assert "tool-cache/lib" in spy.seen()
    assert "[remote" in spy.seen()
    assert TOKEN not in spy.seen() + log
    assert "extraheader" not in spy.seen()

    # The reader has the branch, but not the commit that CI made.
    artifact = tmp_path / "artifacts/git-trim"
    assert "<h1>Can remove" in (artifact / "report.html").read_text()
    pull.origin.git("checkout", "-q", "agent")
    pull.origin.git("apply", "--index", artifact / "trim.patch")
    assert pull.origin.show("", "calc.py") == FIXED


def test_the_action_fetches_the_agents_notes(pull, tmp_path):
    pull.origin.git("notes", "--ref=trim", "add", "-m", "steps", "agent")
    status, log = run_workflow("git-trim.yml", pull, tmp_path / "job", test=TEST)
    assert status == 0, log
    assert Repo(tmp_path / "job/workspace").git("notes", "--ref=trim", "show", pull.head) == "steps"


def test_a_fork_gets_a_summary_and_then_a_comment(pull, forge, tmp_path):
    forge.may_write = False
    status, log = run_workflow(
        "git-trim.yml", pull, tmp_path / "job", True, test=TEST, check="true"
    )
    assert status == 1, log
    assert "Can remove" in (tmp_path / "job/summary.md").read_text()
    assert "::warning file=calc.py,line=2,endLine=2,title=git trim%3A " in log
    assert forge.comments == []

    forge.may_write = True
    status, log = run_workflow("git-trim-forks.yml", pull, tmp_path / "second", fork=True)
    assert status == 0, log
    assert "Can remove" in forge.comments[0]["body"]
    assert list((tmp_path / "second/workspace").iterdir()) == []


def test_a_failed_upload_does_not_stop_the_comment(pull, forge, tmp_path):
    status, log = run_workflow("git-trim.yml", pull, tmp_path / "job", can_upload=False, test=TEST)
    assert status == 0, log
    assert len(forge.comments) == 1


def test_a_reviewers_pick_is_a_suggestion_that_a_reader_takes_with_no_reviewer(
    sloppy, forge, tmp_path, monkeypatch
):
    sloppy.commit({"calc.py": f"{SLOPPY}\n\nassert add\n"}, "Check it")
    pull = Request(sloppy, forge)
    pick = {"path": "calc.py", "from": 6, "to": 6, "why": "It cannot fail."}
    with ScriptedModel(json.dumps({"picks": [pick]})).serving() as address:
        monkeypatch.setenv("GIT_TRIM_LLM_URL", address)
        inputs = {"test": TEST, "review": "llm", "args": "--env-option model=small"}
        status, log = run_workflow("git-trim.yml", pull, tmp_path / "job", **inputs)
    assert status == 0, log
    assert "::notice file=calc.py," in log
    assert "It cannot fail." in forge.review_comments[-1]["body"]
    assert "```suggestion" in forge.review_comments[-1]["body"]

    command = forge.comments[0]["body"].split("```sh\n")[-1].split("\n")[0]
    sloppy.git("checkout", "-q", "agent")
    done = sloppy.run("sh", "-c", command)
    assert done.returncode == 0, done.stderr
    assert sloppy.show("agent", "calc.py") == FIXED
    assert sloppy.git("rev-parse", "agent~1") == pull.head


def test_with_no_answer_the_action_says_why_and_fails(pull, forge, tmp_path):
    test = "echo $((6 * 7))-in-the-output; false"
    status, log = run_workflow("git-trim.yml", pull, tmp_path / "job", test=test)
    assert status == 2
    assert "42-in-the-output" in log
    assert "No answer" in (tmp_path / "job/summary.md").read_text()
    assert "42-in-the" not in (tmp_path / "artifacts/git-trim/result.json").read_text()
    assert forge.comments == []


@pytest.fixture
def offline_pip(monkeypatch):
    """pip really installs this project, but borrows its dependencies from this environment."""
    monkeypatch.setenv("PYTHONPATH", str(Path(pytest.__file__).parents[1]))
    for name in ("NO_INDEX", "NO_DEPS", "IGNORE_INSTALLED"):
        monkeypatch.setenv(f"PIP_{name}", "1")
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # pip reads this one backwards.


def test_the_action_installs_from_its_own_checkout(pull, forge, tmp_path, offline_pip):
    status, log = run_workflow("git-trim.yml", pull, tmp_path / "job", installed=False, test=TEST)
    assert status == 0, log
    assert len(forge.comments) == 1
    assert list((tmp_path / "job/temp/git-trim/lib").glob("*/site-packages/git_trim/forge"))


def test_the_gitlab_pipeline_comments_from_a_shallow_merge_commit(
    pull, forge, tmp_path, spy, offline_pip
):
    (tmp_path / "pipeline").mkdir()
    status, log = run_pipeline(
        pull,
        tmp_path / "pipeline",
        GIT_TRIM_SOURCE=str(PROJECT),
        GIT_TRIM_TOKEN=TOKEN,
        GIT_TRIM_ARGS=f"--test {spy.script} --writable {spy.folder} --keep *.md",
        GIT_TRIM_CHECK="true",
    )
    assert status == 1, log
    [note] = forge.comments
    assert "`repro.py:1-3`" in note["body"]
    assert "CI_PROJECT_URL" in spy.seen()
    assert "[remote" in spy.seen()
    assert TOKEN not in spy.seen() + log
    report = gitlab_template()["git-trim"]["artifacts"]["reports"]["codequality"]
    issues = json.loads((tmp_path / "pipeline/git-trim" / report).read_text())
    assert {issue["location"]["path"] for issue in issues} == {"calc.py", "repro.py"}


def test_the_gitlab_template_can_neither_start_a_pipeline_nor_change_the_projects_own():
    """GitLab makes no pipeline whose jobs are all in `.post`, so none is green without tests."""
    template = gitlab_template()
    assert not {"workflow", "stages", "default", "variables"} & template.keys()
    for job in template.values():
        assert (template.get(job.get("extends"), {}) | job)["stage"] == ".post"
