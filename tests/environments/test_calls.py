"""Whole calls that go wrong: refusals, interrupts and kills."""

import json
import signal
import socket
import subprocess
import sys

import pytest

from environments import kgym_server, shell_project
from environments.images import containers_of
from environments.waiting import wait_until


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def flags(name, **options):
    return ["--env", name, *(f"--env-option={key}={value}" for key, value in options.items())]


def refusal(repo, *args, **options):
    return repo.trim(*args, status=2, **options)["error"]["cause"]


def test_a_missing_engine_is_named(sloppy, closed_port):
    variables = {"DOCKER_HOST": f"tcp://{closed_port}"}
    assert "No Docker engine" in refusal(sloppy, *flags("docker", image="any"), env=variables)


def test_a_missing_image_is_named(sloppy, image_name):
    assert "no image named" in refusal(sloppy, *flags("docker", image=image_name()))
    assert "needs the option 'image'" in refusal(sloppy, *flags("docker"))
    names = "sweb.eval.x86_64.no__such-1:latest or swebench/sweb.eval.x86_64.no_1776_such-1:latest"
    assert names in refusal(sloppy, *flags("swebench", instance="No__Such-1"))


def test_a_pull_that_fails_is_named(sloppy, image_name, closed_port):
    options = flags("docker", image=image_name(f"{closed_port}/absent:{{}}"), pull="true")
    assert "cannot supply the image" in refusal(sloppy, *options)


def test_an_image_without_a_repository_is_refused(sloppy, busybox_image):
    options = flags("swebench", instance="a__b-1", image=busybox_image)
    assert "no git repository at /testbed" in refusal(sloppy, *options)
    assert containers_of(busybox_image) == []


def test_a_missing_server_is_named(sloppy, kgym, closed_port):
    options = {**kgym.options(), "url": f"http://user:hunter2@{closed_port}"}
    cause = refusal(sloppy, *flags("kgym", **options), test=None)
    assert f"No kGymSuite scheduler answers at http://{closed_port}" in cause
    assert "hunter2" not in cause
    model = flags("llm", url=f"http://{closed_port}", model="small")
    assert "cannot be reached" in refusal(sloppy, "--env", "local", *model)


def test_a_missing_scheduler_is_named(sloppy, closed_port):
    variables = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    done = sloppy.cli("batch", "agent", "--scheduler", closed_port, env=variables)
    assert (done.returncode, "No Dask scheduler" in done.stderr) == (2, True)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_container_outlives_the_call(repo, busybox_image, how):
    repo.start(shell_project.FILES)
    repo.commit(shell_project.SLOP)
    argv = ["git-trim", "--test", "sleep 987", *flags("docker", image=busybox_image)]

    def sleeping():
        top = ["docker", "top", *containers_of(busybox_image)[:1]]
        return b"sleep 987" in subprocess.run(top, capture_output=True).stdout

    with subprocess.Popen(argv, cwd=repo.path) as call:
        wait_until(sleeping)
        call.send_signal(how)
    if how is signal.SIGKILL:
        wait_until(lambda: not containers_of(busybox_image))
    assert containers_of(busybox_image) == []


def test_a_restart_picks_up_the_kgym_job_of_a_killed_call(repo, kgym):
    repo.start(kgym_server.KERNEL)
    repo.commit({"peek.c": kgym_server.SLOPPY})
    options = [*flags("kgym", **kgym.options()), "--jobs", "1"]
    kgym.gate.clear()
    with subprocess.Popen(["git-trim", *options], cwd=repo.path) as call:
        wait_until(lambda: len(kgym.requests) == 2)
        call.kill()
    running = kgym.patches()[1]
    kgym.gate.set()
    result = repo.trim(*options, test=None)
    assert repo.show(result["commit"], "peek.c") == kgym_server.FIXED
    assert (kgym.patches().count(""), kgym.patches().count(running)) == (1, 1)


def test_kgym_candidates_run_side_by_side(repo, kgym):
    names = ("ONE", "TWO", "THREE")
    includes = "".join(f'#include "{name}.h"\n' for name in names)
    peek = includes + kgym_server.FIXED.replace("!p", " && ".join(("!p", *names)))
    off, on = ({f"{name}.h": f"#define {name} {value}\n" for name in names} for value in (0, 1))
    repo.start({**kgym_server.KERNEL, "peek.c": peek, **off})
    repo.commit(on)
    kgym.queue_seconds = 0.3
    repo.trim(*flags("kgym", **kgym.options()), "--aggressive", test=None)
    assert kgym.most_at_once > 1


def test_environments_combine(repo, busybox_image):
    repo.start(shell_project.FILES)
    repo.commit({**shell_project.SLOP, "tests.bak": "x\n", "unused.bak": "x\n"})
    here_or_there = "if test -e built.so; then cat calc.sh.*; else cat tests.*; fi >/dev/null"
    options = ["--env", "local", *flags("docker", image=busybox_image)]
    result = repo.trim(*options, test=f"{shell_project.TEST} && {here_or_there}")
    assert [piece["path"] for piece in result["pieces"] if piece["removed"]] == ["unused.bak"]


def test_plugins_that_are_not_chosen_import_nothing_heavy():
    script = (
        "import json, sys; from git_trim.hookspecs import plugin_manager\n"
        "plugin_manager().hook.git_trim_environments(); print(json.dumps(list(sys.modules)))"
    )
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", script])))
    assert "git_trim_kgym" in loaded
    assert not loaded & {"docker", "httpx", "swebench", "distributed"}
