import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from environments import shell_project as project
from environments.images import containers_of, import_swebench_image
from git_trim import TrimError
from git_trim_swebench import grading
from git_trim_swebench.environment import SweBenchEnvironment
from support import Repo

needs_swebench = pytest.mark.skipif(not find_spec("swebench"), reason="swebench is not installed")
EDIT = "sed -i.bak 's/ - / + /' calc.sh"


@pytest.fixture
def task(repo, tmp_path, image_name):
    """An image under its published name, a log that leaves a backup copy, and an empty folder."""
    repo.commit({**project.FILES, "run_tests.sh": "python tests/check.sh\n", "tox.ini": "[tox]\n"})
    repo.commit({"tox.ini": "[tox]\n# set up\n"}, "SWE-bench")
    image = image_name("swebench/sweb.eval.x86_64.demo_1776_calc{}-1:latest")
    instance = image.split(".")[-1].removesuffix(":latest").replace("_1776_", "__").title()
    repo.write(
        {".git/hooks/post-checkout": "#!/bin/sh\n", ".git/info/exclude": "*.so\n", "x.so": ""}
    )
    import_swebench_image(image, repo.path)
    head = repo.git("rev-parse", "HEAD")
    repo.commit(project.SLOP)
    task = SimpleNamespace(
        image=image, instance=instance, head=head, folder=Repo(tmp_path / "away")
    )
    task.fix = repo.git("diff", "HEAD~", "HEAD", "calc.sh") + "\n"
    task.patch = repo.git("diff", "HEAD~2", "HEAD") + "\n"  # It repeats the image's own edit.
    task.log = f"trajs/{instance}/{instance}.traj.json"
    log = project.mini_swe_agent_log(task.patch, EDIT, "cd /testbed && bash run_tests.sh")
    row = project.dataset_row(instance, image, task.fix)
    task.folder.write({task.log: log, "rows.json": json.dumps([row])})
    task.flags = ["--env", "swebench", "--env-option", f"instance={instance}", "--log", task.log]
    return task


def test_a_log_is_trimmed_with_no_clone_and_with_the_agents_own_commands(task):
    result = task.folder.trim(*task.flags, test=None)
    assert (result["base"], result["patch"].count("diff --git")) == (task.head, 1)
    assert "+    echo $(($1 + $2))" in result["patch"]
    assert containers_of(task.image) == []


def test_only_the_heads_objects_leave_the_image(task, tmp_path):
    environment = SweBenchEnvironment({"instance": task.instance})
    checkout = Repo(environment.supply_repository(tmp_path))
    environment.close()
    assert checkout.git("rev-list", "--all") == task.head
    assert checkout.show("HEAD", "calc.sh") == project.BROKEN
    assert not (checkout.path / ".git/hooks").exists()


def test_extra_assertions_run_in_conda_beside_the_images_ignored_files(task):
    check = "test $CONDA_DEFAULT_ENV = testbed && test -e x.so && test -e calc.sh.bak\n"
    task.folder.write({f"asserts/{task.instance}.sh": check, "asserts/other__one-2.sh": "false"})
    result = task.folder.trim(*task.flags, "--env-option", "asserts=asserts", test=None)
    assert "calc.sh.bak" in result["patch"]


@needs_swebench
def test_a_grade_comes_from_the_hidden_tests(task):
    options = {"instance": task.instance, "dataset": str(task.folder.path / "rows.json")}
    environment = SweBenchEnvironment(options)
    patches = [task.patch, "", task.fix.replace("+ $2", "* $2"), task.fix.replace("calc", "gone")]
    assert [environment.grade(patch.encode()) for patch in patches] == [True, False, False, False]
    environment.close()
    with pytest.raises(TrimError, match="Cannot read demo__other-1 from the data set"):
        SweBenchEnvironment({**options, "instance": "demo__other-1"}).developer_patch()


@needs_swebench
def test_a_batch_is_graded_and_the_harness_reads_its_predictions(task):
    from swebench.harness.utils import get_predictions_from_file

    flags = ["--env", "swebench", "--env-option", "dataset=rows.json", "--grade", "--output", "out"]
    done = task.folder.cli("batch", "trajs", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    summary = json.loads((task.folder.path / "out/summary.json").read_text())
    assert summary["resolved"] == {"before": 1, "after": 1, "graded": 1, "broken": []}
    assert summary["equal_to_developer_patch"] == {"before": 0, "after": 1}
    assert summary["lines"]["scratch"] == {"before": 3, "after": 0}
    [row] = get_predictions_from_file(str(task.folder.path / "out/predictions.jsonl"), "", "")
    assert (row["instance_id"], row["model_patch"].count("diff --git")) == (task.instance, 1)


@needs_swebench
def test_binary_assets_enter_the_tree_just_before_the_tests(tmp_path):
    (tmp_path / "expected.png").write_bytes(b"\x89PNG")
    script = "git apply tests.diff\n: '>>>>> Start Test Output'\nnpm test\n"
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        threading.Thread(target=http.handle_request).start()
        asset = {"path": "test/a b.png", "url": f"http://127.0.0.1:{http.server_port}/expected.png"}
        spec = SimpleNamespace(eval_script=script, image_assets={"test_patch": [asset]})
        files = grading.evaluation_files(spec)
    assert files["image_assets/0"] == b"\x89PNG"
    assert files["eval.sh"].splitlines()[1].endswith(b"/image_assets/0 'test/a b.png'")


def test_a_missing_harness_is_reported_before_any_search(monkeypatch):
    monkeypatch.setattr(grading, "find_spec", lambda name: None)
    SweBenchEnvironment().check_batch(grades=False)
    with pytest.raises(TrimError, match="needs the swebench package"):
        SweBenchEnvironment().check_batch(grades=True)
