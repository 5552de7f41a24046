"""Just enough of the two CI services to run the templates' own steps.

Every `run` and `script` goes to a real shell. Other people's actions are imitated.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from ci.stand_in import TOKEN
from support import Repo

PROJECT = Path(__file__).parents[2]
GITHUB = PROJECT / "hooks/github"
PLACEHOLDER = "OWNER/REPO/hooks/github@REF"


class Request:
    """The sloppy branch as a request: `main` has moved on, and the forge has merged the two."""

    def __init__(self, origin, forge):
        self.origin, self.forge = origin, forge
        self.head = forge.head = origin.git("rev-parse", "agent")
        self.fork_point = origin.git("rev-parse", "main")
        origin.git("checkout", "-q", "main")
        self.base = origin.commit({"other.py": "UNUSED = 1\n"}, "Someone else's work")
        origin.git("checkout", "-q", "--detach")
        origin.git("merge", "-q", "--no-ff", "-m", "Merge", "agent")
        self.merge = origin.git("rev-parse", "HEAD")
        origin.git("update-ref", "refs/pull/7/merge", self.merge)
        forge.origin = origin.path

    def check_out(self, path, url):
        """One commit deep, detached at the merge, with no branch."""
        clone = Repo.create(path)
        clone.git("fetch", "-q", "--depth=1", self.origin.path.as_uri(), "refs/pull/7/merge")
        clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
        clone.git("remote", "add", "origin", url)
        return clone

    def event(self, fork=False):
        source = {
            "full_name": "someone/calc" if fork else "acme/calc",
            "owner": {"login": "someone"},
        }
        return {
            "pull_request": {
                "number": 7,
                "base": {"sha": self.base},
                "head": {"sha": self.head, "repo": source},
            },
            "workflow_run": {
                "head_sha": self.head,
                "head_branch": "agent",
                "head_repository": source,
                "html_url": f"{self.forge.url}/acme/calc/actions/runs/5",
                "pull_requests": [],
            },
        }

    def github_variables(self, folder, name="pull_request", fork=False):
        key = name.removesuffix("_target")
        (folder / "temp").mkdir(parents=True)
        (folder / "event.json").write_text(json.dumps({key: self.event(fork)[key]}))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(GITHUB),
            "GITHUB_API_URL": self.forge.url,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_REPOSITORY": "acme/calc",
            "GITHUB_RUN_ID": "5",
            "GITHUB_SERVER_URL": self.forge.url,
            "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
            "RUNNER_TEMP": str(folder / "temp"),
        }


def shell(script, directory, variables):
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        cwd=directory,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


def moved_python(folder):
    """Like setup-python's on a self-hosted runner, it starts only if told where its library is."""
    python = folder / "tool-cache/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        f'#!/bin/sh\ncase "$LD_LIBRARY_PATH" in *{folder}/tool-cache/lib) ;; *) exit 127 ;; esac\n'
        f'exec {sys.executable} "$@"\n'
    )
    python.chmod(0o755)
    return python


def run_workflow(name, request, folder, fork=False, installed=True, can_upload=True, **inputs):
    """The exit status and the log. Artifacts are shared through `folder`'s parent."""
    workflow = yaml.safe_load((GITHUB / name).read_text())
    trigger = workflow[True]  # YAML reads `on` as a truth value.
    event = trigger if isinstance(trigger, str) else next(iter(trigger))
    variables = request.github_variables(folder, event, fork)
    context = {"github.token": TOKEN, "runner.temp": variables["RUNNER_TEMP"]}
    workspace, artifacts, log = folder / "workspace", folder.parent / "artifacts", ""
    if installed:
        (folder / "temp/git-trim").symlink_to(sys.prefix)

    def fill(values):
        def value(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda m: context.get(m[1], ""), text)

        return {k: value(v if isinstance(v, str) else json.dumps(v)) for k, v in values.items()}

    [job] = workflow["jobs"].values()
    steps = list(job["steps"])
    while steps:
        step = steps.pop(0)
        if "if" in step and context[re.fullmatch(r"(\S+) == ''", step["if"])[1]]:
            continue
        given = fill(step.get("with", {}))
        match step.get("uses", "").partition("@")[0]:
            case "actions/checkout":
                clone = request.check_out(workspace, f"{request.forge.url}/acme/calc.git")
                if given.get("persist-credentials") != "false":
                    clone.git("config", "http.extraheader", f"AUTHORIZATION: basic {TOKEN}")
            case "actions/setup-python":
                context[f"steps.{step['id']}.outputs.python-path"] = str(moved_python(folder))
            case "actions/upload-artifact" if not can_upload:
                if not step.get("continue-on-error"):
                    return 1, log
            case "actions/upload-artifact":
                shutil.copytree(given["path"], artifacts / given["name"])
            case "actions/download-artifact":
                shutil.copytree(artifacts / given["name"], given["path"])
            case "OWNER/REPO/hooks/github":
                action = yaml.safe_load((GITHUB / "action.yml").read_text())
                defaults = fill({key: spec["default"] for key, spec in action["inputs"].items()})
                context |= {f"inputs.{k}": v for k, v in (defaults | given | inputs).items()}
                steps = action["runs"]["steps"] + steps
            case _:
                workspace.mkdir(exist_ok=True)
                done = shell(step["run"], workspace, variables | fill(step.get("env", {})))
                log += done.stdout
                if done.returncode:
                    return done.returncode, log
    return 0, log


def gitlab_template():
    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("!reference", lambda loader, node: loader.construct_sequence(node))
    return yaml.load((PROJECT / "hooks/gitlab/git-trim.gitlab-ci.yml").read_text(), Loader)


def run_pipeline(request, folder, **project_variables):
    """The last job's exit status, and the log. Every job receives every project variable."""
    jobs = gitlab_template()
    url = request.forge.url
    remote = url.replace("//", f"//gitlab-ci-token:{TOKEN}@") + "/acme/calc.git"
    variables = {
        "GITLAB_CI": "true",
        "CI_API_V4_URL": f"{url}/api/v4",
        "CI_COMMIT_SHA": request.merge,
        "CI_JOB_TOKEN": TOKEN,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": request.fork_point,
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_ID": "42",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": request.head,
        "CI_PROJECT_URL": f"{url}/acme/calc",
        "CI_REPOSITORY_URL": remote,
        "TMPDIR": str(folder),
        **project_variables,
    }
    log = ""
    for name in ("git-trim", "git-trim-comment"):
        job, workspace = jobs[name], folder / name
        if job.get("variables", {}).get("GIT_STRATEGY") != "empty":
            request.check_out(workspace, remote)
        for needed in job.get("needs", ()):
            for path in jobs[needed]["artifacts"]["paths"]:
                shutil.copytree(folder / needed / path, workspace / path)
        parts = ([s] if isinstance(s, str) else jobs[s[0]][s[1]] for s in job["script"])
        done = shell("\n".join(line for part in parts for line in part), workspace, variables)
        log += done.stdout
        if done.returncode:
            break
    return done.returncode, log
