"""An image laid out like SWE-bench's around a corpus case, with its log and its data set row."""

from __future__ import annotations

import json
import lzma
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.downloads import built_once
from bench.processes import git, run

_BASE_IMAGE = "git-trim-bench-base"
_ENVIRONMENT = "opt/miniconda3/envs/testbed"
_ACTIVATE = "conda() { export PATH=/opt/miniconda3/envs/$2/bin:$PATH; }\n"


@contextmanager
def case_images(sources: list[Path], work: Path) -> Iterator[Path]:
    """Yields a folder with `trajs/`, `dataset.json` and a repository per instance."""
    cases = [json.loads((source / "case.json").read_text()) for source in sources]
    archive = built_once(work / "debian", lambda folder: _bootstrap(folder, cases[0]["deps"]))
    folder, made = work / "run", [_BASE_IMAGE]
    (folder / "trajs").mkdir(parents=True, exist_ok=True)
    for stale in (folder / "trajs").iterdir():
        stale.unlink()
    try:
        run("docker", "import", archive / "root.tar", _BASE_IMAGE)
        rows, predictions = [], []
        for source, case in zip(sources, cases, strict=True):
            instance = case["instance_id"]
            repo = built_once(work / case["id"], lambda f, s=source: _materialize(s, f)) / "repo"
            made.append(f"sweb.eval.x86_64.{instance}:latest")
            _commit_image(repo, made[-1])
            log = lzma.decompress(next(source.glob("trajectory.*.xz")).read_bytes())
            (folder / "trajs" / f"{instance}.traj").write_bytes(log)
            rows.append(_row(source, case, made[-1]))
            # The log's own diff is against the agent's checkout; the image holds a release.
            patch = git(repo, "diff", "--binary", "main", "agent")
            predictions.append({"instance_id": instance, "model_patch": patch})
        (folder / "dataset.json").write_text(json.dumps(rows))
        (folder / "preds.json").write_text(json.dumps(predictions))
        yield folder
    finally:
        run("docker", "rmi", "--force", *reversed(made))


def _bootstrap(folder: Path, dependencies: list[str]) -> None:
    root = folder / "root"
    packages = "--include=python3,python3-venv,git,patch"
    run("debootstrap", "--variant=minbase", packages, "bookworm", root)
    _lay_out(folder, dependencies)


def _lay_out(folder: Path, dependencies: list[str]) -> None:
    root = folder / "root"
    run("chroot", root, "python3", "-m", "venv", "--without-pip", f"/{_ENVIRONMENT}")
    packages = root / _ENVIRONMENT / "lib/python3.11/site-packages"
    run(sys.executable, "-m", "pip", "install", "--quiet", "--target", packages, *dependencies)
    (packages / "testbed.pth").write_text("/testbed\n")
    (root / "opt/miniconda3/bin").mkdir()
    (root / "opt/miniconda3/bin/activate").write_text(_ACTIVATE)
    run("tar", "-cf", folder / "root.tar", "--exclude=./var/cache/apt", "-C", root, ".")


def _materialize(source: Path, folder: Path) -> None:
    run(sys.executable, source.parents[1] / "materialize.py", source, folder / "repo")
    git(folder / "repo", "checkout", "--quiet", "main")


def _commit_image(repo: Path, name: str) -> None:
    container = run("docker", "create", _BASE_IMAGE, "bash").strip()
    try:
        run("docker", "cp", repo, f"{container}:/testbed")
        run("docker", "commit", container, name)
    finally:
        run("docker", "rm", container)


def _row(source: Path, case: dict, image: str) -> dict:
    """The hidden tests count as one, since the corpus does not name them as their logs do."""
    hidden, test_patch = case["hidden"], (source / "hidden.patch").read_text()
    tests = shlex.join(hidden["fail_to_pass"] + hidden["pass_to_pass"])
    script = [
        "#!/bin/bash",
        "set -uxo pipefail",
        "source /opt/miniconda3/bin/activate && conda activate testbed && cd /testbed",
        f"git apply --cached --whitespace=nowarn <<'END_OF_TESTS'\n{test_patch}END_OF_TESTS",
        "git diff --cached --name-only --diff-filter=d | git checkout-index --force --stdin",
        ": '>>>>> Start Test Output'",
        f"{hidden['command']} {tests} && echo PASSED hidden || echo FAILED hidden",
        ": '>>>>> End Test Output'",
    ]
    return {
        "instance_id": case["instance_id"],
        "image": image,
        "repo": case["package"],
        "version": case["version"],
        "eval_script": "\n".join(script) + "\n",
        "log_parser": "parse_log_pytest",
        "eval_type": "pass_and_fail",
        "FAIL_TO_PASS": ["hidden"],
        "PASS_TO_PASS": [],
        "patch": (source / "gold.patch").read_text(),
    }
