import json
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from environments import kgym_server, shell_project
from environments.kgym_server import KGymServer
from environments.waiting import wait_until

BRANCHES = ["fix/one", "fix/two", "fix/three"]


class Project:
    """Three branches. The test notes each branch that it sees, and waits while that has a hold."""

    def __init__(self, repo, folder):
        self.repo, self.out, self.notes = repo, folder / "out", folder / "notes"
        self.notes.mkdir()
        repo.commit({**shell_project.FILES, "README.md": "main\n"})
        for branch in BRANCHES:
            repo.git("checkout", "-q", "-b", branch, "main")
            repo.commit({**shell_project.SLOP, "README.md": branch[4:]})
        test = (
            f"n={self.notes}/$(cat README.md); echo $$ >> $n; "
            f"while test -e $n.hold; do sleep 0.05; done; ! test -e $n.fail && {shell_project.TEST}"
        )
        self.args = ["batch", *BRANCHES, "--test", test, "--output", self.out, "--no-cache"]
        self.args += ["--writable", self.notes]

    def run(self, *more, status=0):
        done = self.repo.cli(*self.args, "--json", *more)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def start(self, *more):
        return subprocess.Popen(["git-trim", *self.args, *more], cwd=self.repo.path)

    def shells(self, name):
        path = self.notes / name
        return [int(line) for line in path.read_text().split()] if path.exists() else []

    def predictions(self):
        rows = map(json.loads, (self.out / "predictions.jsonl").read_text().splitlines())
        return {row["instance_id"]: row["model_patch"] for row in rows}


@pytest.fixture
def project(repo, tmp_path):
    return Project(repo, tmp_path)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_one_failure_stops_nothing_and_is_retried_only_when_asked(project):
    before = project.repo.state()
    (project.notes / "two.fail").touch()
    summary = project.run(status=2)
    assert (summary["statuses"]["trimmed"], list(summary["failed"])) == (2, ["fix/two"])
    patch = (project.out / "instances/fix%2Fone/minimized.patch").read_text()
    assert patch == project.repo.git("diff", "main", "fix/one", "README.md", "calc.sh") + "\n"
    assert project.predictions()["fix/one"] == patch
    assert project.repo.state() == before

    (project.notes / "two.fail").unlink()
    seen = project.shells("one")
    project.run(status=2)
    assert project.run("--retry-failed")["lines"]["scratch"] == {"before": 9, "after": 0}
    assert project.shells("one") == seen


def test_a_filter_chooses_and_a_moved_branch_or_new_setting_is_done_again(project):
    assert project.run("--instance", "*/th*")["instances"] == 1
    assert project.shells("one") == []
    project.repo.commit({"calc.sh.bak": None})
    assert project.run("--instance", "*/th*")["statuses"]["clean"] == 1
    seen = project.shells("three")
    project.run("--instance", "*/th*", "--aggressive")
    assert project.shells("three") != seen
    assert "fits" in project.run("--instance", "nothing", status=2)["error"]["cause"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_batch_leaves_no_process_and_resumes(project, how):
    (project.notes / "two.hold").touch()
    with project.start("--workers", "1") as call:
        wait_until(lambda: project.shells("two"))
        wait_until((project.out / "instances/fix%2Fone/record.json").exists)
        assert "Another batch" in project.run(status=2)["error"]["cause"]
        call.send_signal(how)
    assert call.returncode == (130 if how is signal.SIGINT else -how)
    wait_until(lambda: not any(map(is_alive, project.shells("two"))))
    (project.notes / "two.hold").unlink()
    seen = project.shells("one")
    assert project.run()["statuses"]["trimmed"] == 3
    assert project.shells("one") == seen


def test_an_instance_whose_process_dies_keeps_its_submitted_patch(project, tmp_path):
    patch = project.repo.git("diff", "HEAD", "fix/one") + "\n"
    type(project.repo)(tmp_path).write({"run/a.traj.json": shell_project.mini_swe_agent_log(patch)})
    project.args = ["batch", tmp_path / "run", "--output", project.out, "--no-sandbox"]
    project.args += ["--test", "kill -9 $(ps -o ppid= -p $PPID)"]  # Its shell's parent is ours.
    assert "status -9" in project.run(status=2)["failed"]["a"]
    assert project.predictions() == {"a": patch}


def test_a_folder_with_other_files_is_not_written_to(project):
    project.out.mkdir()
    (project.out / "summary.json").write_text("mine")
    assert "not a batch's" in project.run(status=2)["error"]["cause"]
    assert (project.out / "summary.json").read_text() == "mine"


def test_a_live_kbench_run_is_trimmed_on_each_bugs_commit_and_graded(repo, tmp_path):
    base = repo.commit(kgym_server.KERNEL)
    patches = {}
    for name, text in (("fix", kgym_server.FIXED), ("sloppy", kgym_server.SLOPPY)):
        repo.commit({"peek.c": text})
        patches[name] = repo.git("diff", base) + "\n"
    log = shell_project.mini_swe_agent_log("", "sed -i 's/a/b/' peek.c", "/KBDr/run_kernel")
    files = {
        "bugs/crash.json": json.dumps(
            kgym_server.syzbot_bug(base, id="crash", patch=patches["fix"])
        ),
        "trajs/run_1/crash/original/traj.json": log,
        "trajs/run_1/crash/original/patch.diff": patches["sloppy"],
        "trajs/run_1/unknown/original/traj.json": log,
        "trajs/run_1/unknown/original/patch.diff": patches["sloppy"],
        "trajs/run_1/gave-up/original/traj.json": log,
    }
    type(repo)(tmp_path).write(files)
    with KGymServer(repo, tmp_path / "kgym") as server:
        options = [f"url={server.url}", f"bug={tmp_path}/bugs", "poll=0.02"]
        flags = ["--env", "kgym", *(f"--env-option={option}" for option in options), "--json"]
        repo.cli("batch", tmp_path / "trajs", *flags)
        searched = len(server.requests)
        summary = json.loads(repo.cli("batch", tmp_path / "trajs", *flags, "--grade").stdout)
        assert len(server.requests) == searched + 2
    assert summary["statuses"] == {"trimmed": 1, "failed": 1, "empty": 1, "pending": 0}
    assert summary["resolved"]["after"] == summary["equal_to_developer_patch"]["after"] == 1
    rows = (repo.path / "trim-batch/predictions.run_1.jsonl").read_text().splitlines()
    expected = [patches["fix"], "", patches["sloppy"]]
    assert [json.loads(row)["model_patch"] for row in rows] == expected
    assert repo.git("status", "--porcelain") == ""


def test_a_dask_cluster_survives_the_loss_of_a_worker(project, tmp_path):
    def dask(kind, *args):
        argv = [sys.executable, "-m", f"distributed.cli.dask_{kind}", "--host", "127.0.0.1"]
        argv += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *args]
        process = stack.enter_context(subprocess.Popen(argv, cwd=tmp_path))
        stack.callback(process.kill)
        return process

    card = tmp_path / "scheduler.json"
    for branch in BRANCHES:
        (project.notes / f"{branch[4:]}.hold").touch()
    with ExitStack() as stack:
        dask("scheduler", "--port", "0", "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        call = stack.enter_context(project.start("--scheduler", address))
        stack.callback(call.kill)
        wait_until(lambda: sum(bool(project.shells(branch[4:])) for branch in BRANCHES) == 2)
        workers[0].kill()
        for hold in project.notes.glob("*.hold"):
            hold.unlink()
        assert call.wait(120) == 0
        assert ["calc.sh.bak" in patch for patch in project.predictions().values()] == [False] * 3

        (project.notes / "one.hold").touch()
        seen = len(project.shells("one"))
        again = stack.enter_context(project.start("--scheduler", address, "--aggressive"))
        stack.callback(again.kill)
        wait_until(lambda: len(project.shells("one")) > seen)
        again.send_signal(signal.SIGINT)
        assert again.wait(60) == 130
        wait_until(lambda: not any(map(is_alive, project.shells("one"))))
