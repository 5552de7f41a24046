import json
import threading
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from environments.kgym_server import BROKEN, FIXED, KERNEL, TITLE, syzbot_bug
from environments.waiting import wait_until
from git_trim import Answer, TrimError
from git_trim_kgym.bug import read_bug
from git_trim_kgym.job_result import has_ended


@pytest.fixture(autouse=True)
def kernel(repo):
    repo.start(KERNEL)
    repo.commit({"peek.c": FIXED})


@pytest.fixture
def gym(drive, kgym):
    return drive("kgym", **kgym.options())


def test_one_unpatched_job_serves_as_the_reversal_and_as_the_cache(gym, kgym):
    assert gym.run(files={"peek.c": BROKEN}).answer is Answer.FAIL
    assert gym.run().answer is Answer.PASS
    unpatched, patched = (request["jobWorkers"][0] for request in kgym.requests)
    assert unpatched["kernelSource"] == {
        "gitUrl": "https://kernel.invalid/linux.git",
        "commitId": gym.base,
        "kConfig": "CONFIG_KASAN=y\n",
        "arch": "386",
        "compiler": "clang",
        "linker": "ld.lld",
    }
    assert patched["kernelSource"]["key"] == "jobs/00000009/0_kbuilder/kcache.tar.zstd"


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (BROKEN + "\n", TITLE),
        (FIXED.replace("return 0", "return 1"), "WARNING in main"),
        (FIXED + "nonsense", "does not build"),
    ],
)
def test_any_crash_or_build_failure_fails(gym, source, why):
    outcome = gym.run(files={"peek.c": source})
    assert (outcome.answer, why in outcome.output) == (Answer.FAIL, True)


@pytest.mark.parametrize(
    "fault", ["lost connection", "no boot", "kworker.YieldedException", "kbuilder.GitError"]
)
def test_a_fault_is_retried_and_never_passes(gym, kgym, fault):
    kgym.faults = [fault] * 4
    assert gym.run().answer is Answer.UNDECIDED
    assert gym.run().answer is Answer.PASS
    assert len(kgym.requests) == 1 + 5


def test_the_reproducers_own_log_exposes_vms_that_never_booted(drive, kgym, tmp_path):
    gym = drive("kgym", **kgym.options(), storage=str(tmp_path), vms="2", retries="0")
    (tmp_path / "crush.log").write_text("failed to set up instance: no ssh\n" * 2)
    assert gym.run().answer is Answer.UNDECIDED


def test_a_lost_reply_costs_no_second_job_and_a_bad_poll_no_answer(gym, kgym):
    kgym.lose_replies, kgym.fail_polls = 1, 3
    assert gym.run().answer is Answer.PASS
    assert len(kgym.requests) == 2


def test_a_server_that_goes_away_is_undecided(gym, kgym):
    kgym.stop()
    assert gym.run().answer is Answer.UNDECIDED


def test_a_reply_of_another_form_is_undecided(gym, kgym):
    kgym._reproduce = lambda tree, fault: {"crashes": [{"name": "no title"}]}
    assert gym.run().answer is Answer.UNDECIDED


def test_a_stale_job_is_aborted(gym, kgym):
    kgym.gate.clear()
    cancelled = threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(gym.run, cancelled=cancelled)
        wait_until(lambda: len(kgym.requests) == 2)
        cancelled.set()
        assert running.result().answer is Answer.UNDECIDED
    assert [job["status"] for job in kgym.jobs.values()] == ["finished", "aborted"]


def test_a_later_call_finds_jobs_by_tag_but_a_repeat_or_final_check_gets_its_own(drive, gym, kgym):
    gym.run()
    later = drive("kgym", **kgym.options())
    assert (later.run().answer, len(kgym.requests)) == (Answer.PASS, 2)
    assert (later.run().answer, len(kgym.requests)) == (Answer.PASS, 3)
    final = drive("kgym", **kgym.options())
    assert (final.run(fresh=True).answer, len(kgym.requests)) == (Answer.PASS, 4)
    drive("kgym", **kgym.options(), resume="false")
    assert kgym.patches().count("") == 2


def test_a_bug_that_does_not_reproduce_is_refused(drive, kgym, repo):
    with pytest.raises(TrimError, match=r"(?s)did not show the crash.*No crash"):
        drive("kgym", **kgym.options(), commit=repo.git("rev-parse", "HEAD"))


def test_any_real_crash_will_do_unless_one_is_named(drive, kgym, repo):
    options = kgym.options(syzbot_bug(repo.git("rev-parse", "main"), title="KASAN: other"))
    assert drive("kgym", **options).run().answer is Answer.PASS
    with pytest.raises(TrimError, match="did not show the crash 'KASAN: other'"):
        drive("kgym", **options, title="KASAN: other")


@pytest.mark.parametrize("is_a_list", [True, False])
def test_trims_folder_of_bugs_with_its_golden_subset(drive, gym, kgym, repo, is_a_list):
    bug = syzbot_bug(repo.git("rev-parse", "main"))
    built = "jobs/00000009/0_kbuilder/kcache.tar.zstd"  # By the job of `gym`.
    entry = {"id": bug["id"], "image": "bullseye.raw", "kcache": f"gs://bucket/{built}"}
    golden = {"bugs": [entry]} if is_a_list else {bug["id"]: entry}
    bug["crashes"] = json.dumps(bug["crashes"])
    (kgym.folder / f"{bug['id']}_0.json").write_text(json.dumps(bug))
    (kgym.folder / "golden_subset.json").write_text(json.dumps(golden))
    options = {**kgym.options(), "bug": str(kgym.folder), "instance": bug["id"]}
    assert drive("kgym", **options, rollback_tag="v1").run().answer is Answer.PASS
    builder, machine = kgym.requests[1]["jobWorkers"]
    assert (builder["kernelSource"]["key"], builder["userspaceImage"]) == (built, "bullseye.raw")
    assert machine["reproducer"]["syzkallerLatestTag"] == "v1"


def test_a_ready_made_build_that_the_server_lacks_is_built_anew(drive, kgym, tmp_path):
    golden = {"b" * 40: {"image": "buildroot.raw", "kcache": "gs://old/jobs/gone/kcache.tar"}}
    (tmp_path / "golden.json").write_text(json.dumps(golden))
    gym = drive("kgym", **kgym.options(), golden=str(tmp_path / "golden.json"), retries="0")
    assert gym.run().answer is Answer.PASS
    assert "commitId" in kgym.requests[1]["jobWorkers"][0]["kernelSource"]


def test_a_bug_is_picked_from_a_folder_or_a_saved_benchmark(tmp_path):
    bugs = [syzbot_bug("1" * 40, id="one"), syzbot_bug(None, id="two")]
    (tmp_path / "all.json").write_text(json.dumps({"dataset": bugs}), encoding="utf-8-sig")
    (tmp_path / "one.json").write_text(json.dumps({"syzbotData": json.dumps(bugs[0])}))
    assert read_bug(tmp_path, "one", None).commit == "1" * 40
    assert read_bug(tmp_path / "all.json", "two", None).commit == "c" * 40
    with pytest.raises(TrimError, match="holds 2 bugs"):
        read_bug(tmp_path / "all.json", None, None)


@pytest.mark.parametrize(
    "field", ["kernel-config-data", "syz-reproducer-data", "kernel-source-git"]
)
def test_a_missing_field_is_named_before_any_job(drive, kgym, field):
    bug = syzbot_bug("1" * 40)
    del bug["crashes"][0][field]
    with pytest.raises(TrimError, match=f"has no '{field}'"):
        drive("kgym", **kgym.options(bug))
    assert kgym.requests == []


def test_both_spellings_give_the_request_that_kgyms_own_client_makes(kgym_samples):
    folder = kgym_samples / "constructed"
    syzbot, camel = (
        read_bug(folder / f"bug-{k}-keys.json", None, None) for k in ("syzbot", "camelcase")
    )
    builder, machine = json.loads((folder / "request-unpatched-from-git.json").read_text())[
        "jobWorkers"
    ]
    assert syzbot == camel
    assert syzbot.source == builder["kernelSource"]
    assert syzbot.reproducer.items() <= machine["reproducer"].items()


def test_requests_fit_the_exported_schemas(gym, kgym, kgym_samples):
    gym.run()
    api = json.loads((kgym_samples / "openapi.json").read_text())
    assert len(kgym.requests) == 2
    for request in kgym.requests:
        jsonschema.validate(request, {**api, "$ref": "#/components/schemas/JobRequest"})
        for stage, name in zip(request["jobWorkers"], ("kBuilder", "kVMManager"), strict=True):
            schema = json.loads((kgym_samples / f"schemas/{name}Argument.schema.json").read_text())
            jsonschema.validate(stage, {**schema, "additionalProperties": False})


def test_each_captured_job_gets_the_right_answer(gym, kgym, kgym_samples):
    failing = {"crash-reproduced", "crash-different", "build-failure", "patch-failure"}
    failing.add("patch-without-final-newline")
    unfinished = {"in-progress", "waiting-between-workers"}
    paths = list((kgym_samples / "jobs").glob("*.json"))
    assert {path.stem for path in paths} > failing | unfinished | {"no-crash", "no-vm-booted"}
    for path in paths:
        job = json.loads(path.read_text())
        assert has_ended(job) == (path.stem not in unfinished)
        expected = "fail" if path.stem in failing else "undecided"
        # The bodies of no-crash and no-vm-booted are alike; only their logs differ.
        kgym.seconds[job["jobId"]] = 40 if path.stem == "no-vm-booted" else 605
        answer = gym.environment._read(job).answer
        assert answer == ("pass" if path.stem == "no-crash" else expected), path.stem
