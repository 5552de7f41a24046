import pytest

from environments.images import containers_of, docker, import_image
from git_trim import Answer, Command, TrimError


@pytest.fixture(autouse=True)
def project(repo):
    repo.start({"a.txt": "one\n", "pkg/b.txt": "two\n"})
    repo.commit({"a.txt": "uno\n", "new/c.py": "three\n"})


@pytest.fixture(params=["busybox_image", "gnu_image"])
def box(request, drive):
    return drive("docker", image=request.getfixturevalue(request.param))


def test_the_container_stays_warm_and_only_differing_files_are_written(box):
    marks = "stat -c '%n %i %z' a.txt pkg/b.txt"
    first = box.run(marks).output.splitlines()
    containers = containers_of(box.environment.options["image"])
    second = box.run(marks, {"a.txt": "eins\n"}).output.splitlines()
    assert (first[0] != second[0], first[1] == second[1]) == (True, True)
    assert containers_of(box.environment.options["image"]) == containers != []


MESSES = [
    "echo x > made; mkdir -p made.d/e; echo x > pkg/made; echo x > /tmp/x; echo x > /dev/shm/x",
    "echo ONE > a.txt; rm -r pkg; mv new/c.py new/d.py",
    "rm a.txt; mkdir a.txt; rm -r new; ln -s /tmp new",
    "echo x > /marker; echo x > /srv/deep/down/here/marker",
    "echo changed! > /srv/deep/down/here/kept",
    "rm built.so",
    "rm -rf /dev/shm/.[a-z]*",
]


def test_nothing_that_a_command_does_reaches_the_next_candidate(box):
    look = (
        "find . /tmp /srv /marker /dev/shm/x 2>&1 | sort; "
        "cat a.txt pkg/b.txt new/c.py built.so /srv/deep/down/here/kept"
    )
    clean = box.run(look)
    assert clean.answer is Answer.PASS
    for mess in MESSES:
        assert box.run(mess).answer is Answer.PASS
        assert box.run(look).output == clean.output, mess


def test_a_place_that_was_written_to_once_stays_watched(box):
    line = "! test -e /srv/deep/down/here/m && touch /srv/deep/down/here/m"
    assert [box.run(line).answer for _ in range(4)] == [Answer.PASS] * 4


def test_files_that_a_later_candidate_brings_are_watched_too(box):
    files, line = {"late/deep/f": "x"}, "test $(cat late/deep/*) = x && echo y > late/deep/f"
    box.run(line)
    assert [box.run(line, files).answer for _ in range(3)] == [Answer.PASS] * 3


def test_bytecode_stays_except_that_of_rewritten_files(box):
    box.run("mkdir new/__pycache__; touch new/__pycache__/c.cpython-311.pyc new/__pycache__/z.pyc")
    assert len(box.run("ls new/__pycache__").output.split()) == 2
    assert box.run("ls new/__pycache__", {"new/c.py": "drei!\n"}).output.split() == ["z.pyc"]
    assert box.run("test -e new", {"new/c.py": None}).answer is Answer.FAIL


def test_odd_names_are_written_and_removed(box):
    names = ["it's $(here)", "two\nlines", "-rf", "caf\udce9", "star*", "long/" * 60 + "x"]
    count = "find . -type f -exec echo x {} ';' | grep -ac '^x'"
    before = int(box.run(count).output)
    assert int(box.run(count, dict.fromkeys(names, "x")).output) == before + len(names)
    box.run("touch 'made\nby a test' \"it's\"")
    assert int(box.run(count).output) == before


def test_reused_paths_survive_until_a_fresh_load(drive, busybox_image):
    box = drive("docker", image=busybox_image, reuse="target")
    box.run("mkdir target; touch target/x other")
    assert box.run("test -e target/x && ! test -e other").answer is Answer.PASS
    assert box.run("test -e target", fresh=True).answer is Answer.FAIL


def test_no_process_outlives_its_command(drive, busybox_image):
    box = drive("docker", image=busybox_image)
    box.run("setsid sleep 987 & sleep 987 &")
    assert "987" not in box.run("ps").output


def test_limits_apply_and_there_is_no_network_unless_asked(drive, busybox_image):
    box = drive("docker", image=busybox_image, memory="64m", cpus="0.5", pids="50")
    assert "eth0" not in box.run("cat /proc/net/dev").output
    fields = "{{.HostConfig.Memory}} {{.HostConfig.NanoCpus}} {{.HostConfig.PidsLimit}}"
    shown = docker("inspect", "--format", fields, *containers_of(busybox_image))
    assert shown == f"{64 << 20} 500000000 50"
    online = drive("docker", image=busybox_image, network="bridge")
    assert "eth0" in online.run("cat /proc/net/dev").output


def test_setup_runs_once_and_its_files_stay(drive, busybox_image):
    box = drive("docker", image=busybox_image, setup="echo ran >> /opt-log", subdirectory="pkg")
    outputs = [box.run("cat /opt-log b.txt", {"a.txt": text}).output for text in "xy"]
    assert outputs == ["ran\ntwo\n"] * 2
    with pytest.raises(TrimError, match=r"(?s)setup command failed.*sorry"):
        drive("docker", image=busybox_image, setup="echo sorry; false").run("true")


def test_an_image_with_a_user_an_entry_point_and_a_copy_of_the_tip(drive, image_name):
    changes = ["USER 1234", "WORKDIR /app", 'ENTRYPOINT ["false"]', 'CMD ["x"]']
    files = {"app/new/c.py": "three\n", "app/a.txt": "uno\n"}
    box = drive("docker", image=import_image(image_name(), files=files, changes=changes))
    outcome = box.run("id -u; pwd; cat a.txt; ! test -e new", {"new/c.py": None, "a.txt": "1"})
    assert (outcome.answer, outcome.output) == (Answer.PASS, "1234\n/app\n1")


def test_a_lost_container_is_undecided_and_is_replaced(drive, busybox_image):
    box = drive("docker", image=busybox_image)
    box.run("true")
    docker("kill", *containers_of(busybox_image))
    assert box.worker.run(Command("true", 60)).answer is Answer.UNDECIDED
    assert box.run("true").answer is Answer.PASS


def test_a_report_that_pytest_is_asked_for_comes_back(drive, busybox_image):
    box = drive("docker", image=busybox_image)
    assert box.run('echo "<testsuite/>" > ${PYTEST_ADDOPTS#*=}').junit == [b"<testsuite/>\n"]
    assert not box.run("true").junit


def test_the_first_run_says_whether_later_commands_may_need_its_files(drive, gnu_image):
    box = drive("docker", image=gnu_image)
    lines = [
        "mkdir .pytest_cache",
        "touch /tmp/m",
        "echo > a.txt",
    ]
    assert [box.run(line, is_baseline=True).left_files for line in lines] == [False, True, True]
    assert box.run("cat a.txt; ls -A /tmp").output == "uno\n"


def test_a_submodule_is_filled_from_the_checkout(drive, repo, busybox_image):
    inner = type(repo).create(repo.path / "vendor")
    inner.commit({"lib.txt": "library\n"})
    repo.commit({})
    assert drive("docker", image=busybox_image).run("cat vendor/lib.txt").output == "library\n"


def test_endless_output_is_cut(drive, busybox_image):
    line = "echo start; head -c 40000000 /dev/zero; echo end"
    output = drive("docker", image=busybox_image).run(line).output
    assert (output[:5], output[-4:], len(output) <= 16 << 20) == ("start", "end\n", True)


def test_closing_the_environment_alone_leaves_no_container(drive, busybox_image):
    box = drive("docker", image=busybox_image)
    box.run("true")
    box.environment.close()
    assert containers_of(busybox_image) == []


@pytest.mark.parametrize(
    "option", [{"memory": "lots"}, {"cpus": "nan"}, {"workdir": "/"}, {"pull": "maybe"}]
)
def test_a_bad_option_is_named(drive, busybox_image, option):
    with pytest.raises(TrimError, match=f"option '{next(iter(option))}' must be"):
        drive("docker", image=busybox_image, **option)
