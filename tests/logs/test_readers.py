import gzip
import json
import lzma
import re

import pytest

from git_trim import EditCall, ShellCall, TextEdit, TrimError
from git_trim.trajectory.logs.reading import read_log
from git_trim.trajectory.model import OfferedCheck
from logs import formats
from logs.formats import ROOT, WRITERS, Shell, Write, claude_code, codex, codex_log
from logs.story import BASE, CALLS, TIP, save, show, tell, trajectory_of
from support import CHECK


@pytest.mark.parametrize("write", WRITERS)
def test_every_format_tells_the_same_story(repo, write):
    tell(repo)
    trajectory = trajectory_of(repo, save(repo, write(CALLS)))
    assert trajectory.format == WRITERS[write]
    counts = (0, 0, 9) if trajectory.format == "mini-swe-agent" else (3, 1, 5)
    assert (trajectory.edits, trajectory.failed_edits, trajectory.commands) == counts
    assert [s.paths for s in trajectory.steps] == [
        ["repro.py"],
        ["calc.py"],
        ["calc.py"],
        ["repro.py"],
    ]
    by = trajectory.authorship["calc.py"]
    assert (by.added, by.deleted, by.last_step) == ({1: 1, 2: 2}, {1: 2}, 2)
    assert set(trajectory.checks) == {
        OfferedCheck("python repro.py", False),
        OfferedCheck("python -m pytest -q tests", True),
    }
    assert trajectory.deleted_scripts == {"repro.py": CHECK.encode()}
    first, second = (step.runs[0] for step in trajectory.steps[:2])
    assert first.passed is second.passed is False
    assert first.failure == second.failure
    assert trajectory.steps[2].runs[1].passed


SAVED_AS = {
    "bom.json": lambda data: b"\xef\xbb\xbf" + data,
    "crlf.json": lambda data: data.replace(b"\n", b"\r\n"),
    "floats.json": lambda data: re.sub(rb'(code|cause)(": \d+)', rb"\1\2.0", data),
    "blank.json": lambda data: b"\n" + data + b"\n\n",
    "log.json.gz": gzip.compress,
    "log.json.xz": lzma.compress,
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(repo, name):
    for write in WRITERS:
        clean = read_log(save(repo, write(CALLS)))
        assert read_log(save(repo, SAVED_AS[name](write(CALLS).encode()), name)) == clean


@pytest.mark.parametrize("write", [claude_code, codex, formats.gemini_cli, formats.copilot])
def test_damaged_and_unknown_lines_are_passed_over_with_a_remark(repo, write):
    first, *rest = write(CALLS).splitlines(keepends=True)
    noise = ['{"type": "new", "message": 3, "payload": []}\n', "[[]]\n", "null\n", "\xff\n"]
    damaged = "".join([first, *noise, *rest, '{"type": "assistant", "mess'])
    log = read_log(save(repo, damaged))
    assert log.events == read_log(save(repo, write(CALLS))).events
    assert log.remarks == ["The log has 3 damaged lines, left unread."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty", b""),
        ("notes.txt", b"Dear diary\n"),
        ("package.json", b'{"name": "x"}'),
        ("image", bytes(range(256))),
        ("deep.json", b"[" * 100_000),
        ("cut.traj", formats.swe_agent(CALLS)[:-200].encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_log_is_refused(repo, name, content):
    with pytest.raises(TrimError, match=f"{name} is not an agent's log"):
        read_log(save(repo, content, name))


@pytest.mark.parametrize("content", [b"plain", lzma.compress(claude_code(CALLS).encode())[:-40]])
def test_a_damaged_archive_is_named(repo, content):
    with pytest.raises(TrimError, match=r"Cannot read the log .*log\.xz"):
        read_log(save(repo, content, "log.xz"))


def test_several_runs_in_one_file_are_refused(repo):
    with pytest.raises(TrimError, match="several runs"):
        read_log(save(repo, formats.openhands_v1(CALLS) * 2))


def test_claude_sub_agents_are_merged_by_time_and_counted_once(repo):
    tell(repo)
    attempt, fix = CALLS[3], CALLS[5]
    helper = list(formats.claude_records([fix], prefix="sub", minute=3))
    mirror = [
        {
            "type": "progress",
            "timestamp": "2026-01-01T10:03:00Z",
            "cwd": ROOT,
            "data": {"message": r},
        }
        for r in helper
    ]
    main = list(formats.claude_records([attempt, Shell("pytest", 1), Shell("pytest")]))
    save(repo, formats.json_lines(helper), "main/subagents/agent-1.jsonl")
    for records in (main, main[:5] + mirror + main[5:]):
        trajectory = trajectory_of(repo, save(repo, formats.json_lines(records), "main.jsonl"))
        assert trajectory.edits == 2
        assert trajectory.authorship["calc.py"].added == {1: 0, 2: 1}


def test_claude_logs_that_do_not_open_with_a_message(repo):
    summaries = formats.json_lines([{"type": "summary", "leafUuid": "1"}] * 300)
    streamed = claude_code(CALLS).replace('"parentUuid": null, ', "")
    for text in (summaries + claude_code(CALLS), streamed):
        assert read_log(save(repo, text)) == read_log(save(repo, claude_code(CALLS)))


def test_a_long_log_from_a_pipe(repo):
    text = claude_code([Shell("ls")] * 500)
    assert show(repo, "--log", "/dev/stdin", stdin=text)["commands"] == 500


def test_claude_multi_edit_and_background_commands(repo):
    records = list(formats.claude_records([Write("a", ""), Shell("pytest")]))
    edits = [{"old_string": "x", "new_string": "y"}, {"old_string": "p", "new_string": "q"}]
    records[1]["message"]["content"][0] |= {
        "name": "MultiEdit",
        "input": {"file_path": "a", "edits": edits},
    }
    records[4]["toolUseResult"] = {"backgroundTaskId": "1"}
    edit, run = read_log(save(repo, formats.json_lines(records))).events
    assert edit.edits == (TextEdit("a", "x", "y"), TextEdit("a", "p", "q"))
    assert run.status is None


def test_codex_outcomes_that_come_later(repo):
    def call(name, call_id, answer, **given):
        common = {"call_id": call_id, "name": name, "arguments": json.dumps(given)}
        kinds = ("function_call", "function_call_output")
        return [("response_item", common | {"type": kind, "output": answer}) for kind in kinds]

    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: old.py\n*** End Patch\nEOF"
    change = {
        "type": "FileChange",
        "id": "d",
        "status": "completed",
        "changes": {"/b": {"type": "add", "content": "b\n"}},
    }
    records = [
        *call("exec_command", "a", "Process running with session ID 7\nOutput:\n", cmd="go test"),
        *call("write_stdin", "b", "Process exited with code 1\nOutput:\nFAIL", session_id=7),
        *call(
            "shell", "c", "Success. Updated the following files:", command=["bash", "-lc", patch]
        ),
        ("event_msg", {"type": "item_completed", "item": change}),
    ]
    assert read_log(save(repo, codex_log(records))).events == [
        ShellCall("go test", 1, "FAIL", ROOT, id="a"),
        EditCall((TextEdit("old.py", deleted=True),), True, ROOT, "c"),
        EditCall((TextEdit("/b", new="b\n", whole=True),), True, ROOT, "d"),
    ]


def test_codex_sub_agents_are_found_beside_the_log(repo):
    tell(repo)
    spawned = {
        "id": "child",
        "source": {"subagent": {"thread_spawn": {"parent_thread_id": "main"}}},
    }
    save(repo, codex([CALLS[5]], meta=spawned, prefix="sub"), "rollout-2.jsonl")
    save(repo, codex([Write("other.py", "")], meta={"id": "other"}, prefix="o"), "rollout-3.jsonl")
    assert trajectory_of(repo, save(repo, codex([CALLS[3]]), "rollout-1.jsonl")).edits == 2


def test_atif_follows_only_files_beside_it(repo):
    def continued(calls, name):
        return json.dumps(json.loads(formats.atif(calls)) | {"continued_trajectory_ref": name})

    save(repo, formats.atif([Shell("three")]), "outside.json")
    save(repo, continued([Shell("two")], "../outside.json"), "run/next.json")
    log = read_log(save(repo, continued([Shell("one")], "next.json"), "run/first.json"))
    assert [event.command for event in log.events] == ["one", "two"]


def test_swe_agent_edits_by_line_number(repo):
    tell(repo)
    state = json.dumps({"open_file": "/work/calc.py", "working_dir": "/work"})
    steps = [
        ("edit 2:2\n    a, b = int(a), int(b)\n    return a * b\nend_of_edit", "[File: calc.py]"),
        ("pytest", "1 failed"),
        ("edit 3:3\nreturn a + b\nend_of_edit", "Your proposed edit has introduced"),
        ("edit 'a * b' 'a + b'", "Text replaced"),
    ]
    document = {"trajectory": [{"action": a, "observation": o, "state": state} for a, o in steps]}
    trajectory = trajectory_of(repo, save(repo, json.dumps(document)))
    assert (trajectory.edits, trajectory.failed_edits) == (2, 1)
    assert trajectory.authorship["calc.py"].added == {1: 0, 2: 1}


def snapshots(repo):
    """The story's two edits as commits, and the diff of each against the base."""
    repo.start(BASE)
    commits = [repo.commit({"calc.py": text}) for text in (TIP.replace("+", "-"), TIP)]
    return [repo.git("diff", "main", commit) for commit in commits]


def test_a_kernel_run_with_tree_diffs_and_its_patch_beside_it(repo):
    diffs = snapshots(repo)
    repo.git("checkout", "-q", "main")
    steps = [
        {"action": action, "observation": output, "state": {"working_dir": "/linux", "diff": diff}}
        for diff, result in zip(diffs, ("Traceback: timeout", "No crash reproduced."), strict=True)
        for action, output in (("./unknown-tool", ""), ("/KBDr/run_kernel", result))
    ]
    save(repo, diffs[1], "run/patch.diff")
    trajectory = trajectory_of(repo, save(repo, json.dumps({"trajectory": steps}), "run/traj.json"))
    assert trajectory.authorship["calc.py"].added == {1: 0, 2: 1}
    assert [step.runs[0].passed for step in trajectory.steps] == [None, True]
    assert trajectory.checks == []


@pytest.mark.parametrize("cumulative", [True, False])
@pytest.mark.parametrize("branch", ["agent", "main"])
def test_a_folder_of_patches(repo, cumulative, branch):
    first, second = snapshots(repo)
    save(repo, first, "steps/9.patch")
    save(repo, second if cumulative else repo.git("diff", "HEAD^", "HEAD"), "steps/10.patch")
    repo.git("checkout", "-q", branch)
    trajectory = trajectory_of(repo, repo.path.parent / "steps")
    assert [step.title for step in trajectory.steps] == ["9.patch", "10.patch"]
    assert trajectory.authorship["calc.py"].added == {1: 0, 2: 1}


def test_a_folder_of_openhands_events(repo):
    text = formats.openhands_v0(CALLS)
    for number, event in enumerate(json.loads(text)):
        save(repo, json.dumps(event), f"session/events/{number}.json")
    assert read_log(repo.path.parent / "session") == read_log(save(repo, text))


def script(call_id, source, result):
    """A call in Codex's code mode, and what it printed."""
    if not isinstance(result, str):
        result = f"Script completed\nOutput:\n{json.dumps(result)}"
    call = {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": source}
    answer = {"type": "custom_tool_call_output", "call_id": call_id, "output": result}
    return [("response_item", call), ("response_item", answer)]


def test_codex_code_mode_outcomes_that_come_in_a_poll(repo):
    wait = script("c", "", {"exit_code": 1, "output": "FAIL"})
    wait[0][1].update(type="function_call", name="wait", arguments='{"cell_id": "4"}')
    records = [
        *script("a", 'tools.exec_command({cmd: "go test"})', {"session_id": 7, "output": ""}),
        *script("b", "tools.write_stdin({session_id: 7})", "Script running with cell ID 4\n"),
        *wait,
    ]
    events = read_log(save(repo, codex_log(records))).events
    assert events == [ShellCall("go test", 1, "FAIL", ROOT, id="a")]


@pytest.mark.parametrize("command", ['"go test"', "line"])
def test_codex_code_mode_commands_count_once(repo, command):
    item = {"type": "CommandExecution", "id": "exec-1", "command": ["sh", "-lc", "go test"]}
    end = ("event_msg", {"type": "item_completed", "item": item | {"exit_code": 1}})
    call, answer = script("a", f"tools.exec_command({{cmd: {command}}})", "Script completed\n")
    [run] = read_log(save(repo, codex_log([call, end, answer]))).events
    assert ("go test" in run.command, run.status) == (True, 1)


@pytest.mark.parametrize(
    ("report", "status"),
    [
        ("Output: ok\nProcess Group PGID: 1", 0),
        ("Command: pytest\nOutput: ok\nExit Code: 0\nSignal: (none)", 0),
        ("Output: \nSignal: 9", None),
        ("Command was automatically cancelled because it exceeded the timeout.\n1 passed", None),
        ("Command moved to background (PID: 1).", None),
    ],
)
def test_gemini_passes_only_what_ran_to_its_end(repo, report, status):
    report = f"<untrusted_context>\n{report}\n</untrusted_context>"
    [run] = read_log(save(repo, formats.gemini_cli([Shell("pytest", 0, report)]))).events
    assert run.status == status


def test_copilot_outcomes_that_come_later(repo):
    running = "<command with shellId: 2 is still running after 30 seconds.>"
    records = [
        *formats.copilot_call("a", "bash", {"command": "go test"}, f"ok\n{running}"),
        *formats.copilot_call("b", "read_bash", {"shellId": "2"}, running),
    ]
    end = "FAIL\n<shellId: 2 completed with exit code 1>"
    ending = formats.copilot_call("c", "read_bash", {"shellId": "2"}, end)
    for log, outcome in ((records, (None, "")), (records + ending, (1, "FAIL"))):
        [run] = read_log(save(repo, formats.json_lines(log))).events
        assert (run.status, run.output) == outcome


def test_a_cursor_transcript_gives_steps_and_checks_but_no_outcomes(repo):
    tell(repo)
    trajectory = trajectory_of(repo, save(repo, formats.cursor_transcript(CALLS)))
    assert trajectory.format == "cursor"
    assert trajectory.authorship["calc.py"].added == {1: 1, 2: 2}
    assert OfferedCheck("python -m pytest -q tests", True) in trajectory.checks
    assert {run.passed for step in trajectory.steps for run in step.runs} == {None}


def test_a_shell_tool_that_is_not_known_is_named(repo):
    tell(repo)
    text = claude_code(CALLS).replace('"Bash"', '"PowerShell"')
    remark = "The log's tool PowerShell is not known, so 5 commands went unread."
    assert show(repo, "--log", save(repo, text))["remarks"] == [remark]
