"""What every environment promises, whatever it runs on."""

import threading

import pytest

from environments import kgym_server, shell_project
from environments.images import import_swebench_image
from git_trim import Answer, Command

RUN_COMMANDS = ["local", "docker", "swebench"]
TEST_BEHAVIOUR = [*RUN_COMMANDS, "kgym"]
EXECUTABLE, SYMLINK = 0o100755, 0o120000


class Subject:
    """A branch that fixes one file and leaves a backup of it, and an environment that can tell."""

    def __init__(self, name, request):
        self.name, self.options, self.line = name, {}, shell_project.TEST
        self.repo, self._drive = request.getfixturevalue("repo"), request.getfixturevalue("drive")
        files, self.path, self.fixed = shell_project.FILES, "calc.sh", shell_project.FIXED
        if name == "kgym":
            files, self.path, self.fixed = kgym_server.KERNEL, "peek.c", kgym_server.FIXED
        self.broken = {self.path: files[self.path]}
        self.repo.start(files)
        if name == "docker":
            self.options = {"image": request.getfixturevalue("busybox_image")}
        elif name == "swebench":
            image = import_swebench_image(request.getfixturevalue("image_name")(), self.repo.path)
            self.options = {"instance": "demo__calc-1", "image": image}
        elif name == "kgym":
            self.server = request.getfixturevalue("kgym")
            self.options, self.line = self.server.options(), ""
        self.repo.commit({self.path: self.fixed, f"{self.path}.orig": files[self.path]})

    def start(self):
        return self._drive(self.name, **self.options)

    def endless_line(self):
        if self.name == "kgym":
            self.server.gate.clear()
            return ""
        return "sleep 600"


@pytest.fixture
def subject(request):
    return Subject(request.param, request)


def of(names):
    return pytest.mark.parametrize("subject", names, indirect=True)


@of([*TEST_BEHAVIOUR, "dry-run"])
def test_the_tip_passes_and_the_checkout_is_left_alone(subject):
    before = subject.repo.state()
    driver = subject.start()
    assert driver.run(subject.line).answer is Answer.PASS
    assert driver.environment.identity() == subject.start().environment.identity()
    assert subject.repo.state() == before


@of(TEST_BEHAVIOUR)
def test_each_worker_judges_the_tree_that_it_last_loaded(subject):
    driver = subject.start()
    workers = [driver.worker, driver.another_worker()]
    trees = {Answer.PASS: driver.tree(), Answer.FAIL: driver.tree(subject.broken)}
    for fresh, order in enumerate([list(trees), list(trees)[::-1], list(trees)]):
        for worker, answer in zip(workers, order, strict=True):
            worker.load(trees[answer], fresh=fresh == 2)
        assert [worker.run(Command(subject.line, 60)).answer for worker in workers] == order


@of(TEST_BEHAVIOUR)
def test_a_run_that_is_cut_short_is_undecided_and_the_worker_goes_on(subject):
    driver, cancelled = subject.start(), threading.Event()
    line = subject.endless_line()
    assert driver.run(line, timeout=0.2).answer is Answer.UNDECIDED
    threading.Timer(0.2, cancelled.set).start()
    assert driver.run(line, timeout=600, cancelled=cancelled).answer is Answer.UNDECIDED
    if subject.name == "kgym":
        subject.server.gate.set()
    assert driver.run(subject.line).answer is Answer.PASS


@of(RUN_COMMANDS)
def test_commands_report_their_status_and_both_streams(subject):
    driver = subject.start()
    outcome = driver.run("echo one; echo 'tw\no' >&2; cat; exit 3")
    assert (outcome.answer, outcome.exit_code, outcome.output) == ("fail", 3, "one\ntw\no\n")
    assert driver.run("exit 125").answer is Answer.UNDECIDED


@of(RUN_COMMANDS)
def test_modes_links_deletions_and_changes_of_type_arrive(subject):
    driver = subject.start()
    steps = [
        ({"x": (EXECUTABLE, "#!/bin/sh\n")}, "./x"),
        ({"x": "#!/bin/sh\n"}, "test -f x && ! test -x x"),
        ({"x": (SYMLINK, "tests")}, "test -L x && test -f x/check.sh"),
        ({"x/check.sh": "inner"}, "! test -L x && grep -q inner x/check.sh && sh tests/check.sh"),
        ({"x": "flat", "tests/check.sh": None}, "test -f x && ! test -e tests"),
        ({}, "! test -e x && test -f tests/check.sh"),
    ]
    for files, line in steps:
        assert driver.run(line, files).answer is Answer.PASS, line


@of(RUN_COMMANDS)
def test_what_a_command_does_to_the_tree_is_undone(subject):
    driver = subject.start()
    line = "sh tests/check.sh && ! test -e made && touch made && echo false > tests/check.sh"
    assert [driver.run(line).answer for _ in range(2)] == [Answer.PASS] * 2


@of(TEST_BEHAVIOUR)
def test_the_command_line_trims_through_it(subject, tmp_path):
    flags = [f"--env-option={key}={value}" for key, value in subject.options.items()]
    if subject.name == "swebench":
        (tmp_path / "agent.diff").write_text(subject.repo.git("diff", "main") + "\n")
        flags += ["--patch", tmp_path / "agent.diff"]
    result = subject.repo.trim("--env", subject.name, *flags, test=subject.line)
    assert result["patch"] == subject.repo.git("diff", "main", "--", subject.path) + "\n"
