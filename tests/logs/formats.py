"""One list of calls, written down as each agent would log it."""

import difflib
import json
import shlex
from typing import NamedTuple

ROOT = "/home/dev/project"


class Write(NamedTuple):
    path: str
    text: str


class Replace(NamedTuple):
    path: str
    old: str
    new: str
    ok: bool = True


class Shell(NamedTuple):
    command: str
    status: int = 0
    output: str = ""


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def absolute(path):
    return path if path.startswith("/") else f"{ROOT}/{path}"


def claude_records(calls, root=ROOT, prefix="call", minute=0):
    yield {"type": "summary", "summary": "A session"}
    for number, call in enumerate(calls):
        common = {
            "parentUuid": None,
            "sessionId": "session",
            "cwd": root,
            "timestamp": f"2026-01-01T10:{minute + 2 * number:02}:00Z",
        }
        if isinstance(call, Shell):
            name, given, failed = "Bash", {"command": call.command}, bool(call.status)
            text = f"Exit code {call.status}\n{call.output}" if failed else call.output
        else:
            path = call.path if call.path.startswith("/") else f"{root}/{call.path}"
            given, text, failed = {"file_path": path}, "", False
            if isinstance(call, Write):
                name, given["content"] = "Write", call.text
            else:
                name, failed = "Edit", not call.ok
                given |= {"old_string": call.old, "new_string": call.new}
        use = {"type": "tool_use", "id": f"{prefix}{number}", "name": name, "input": given}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": text}
        yield common | {"type": "assistant", "message": {"content": [use]}}
        yield common | {"type": "user", "message": {"content": [result | {"is_error": failed}]}}


def claude_code(calls, **options):
    return json_lines(claude_records(calls, **options))


def codex_call(call):
    """The tool's name, its arguments and its answer."""
    if isinstance(call, Shell):
        answer = f"Process exited with code {call.status}\nOutput:\n{call.output}"
        return "exec_command", {"cmd": call.command}, answer
    if isinstance(call, Write):
        body = f"*** Add File: {call.path}\n{signed('+', call.text)}"
    else:
        body = f"*** Update File: {call.path}\n@@\n{signed('-', call.old)}{signed('+', call.new)}"
    ok = isinstance(call, Write) or call.ok
    answer = "Success. Updated the following files:" if ok else "apply_patch verification failed"
    return "apply_patch", {"input": f"*** Begin Patch\n{body}*** End Patch"}, answer


def signed(sign, text):
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


def codex(calls, root=ROOT, meta=None, prefix="call"):
    payloads = []
    for number, (name, given, answer) in enumerate(map(codex_call, calls)):
        common = {"call_id": f"{prefix}{number}", "name": name}
        if name == "apply_patch":
            payloads.append(common | {"type": "custom_tool_call", **given})
        else:
            payloads.append(common | {"type": "function_call", "arguments": json.dumps(given)})
        payloads.append(common | {"type": payloads[-1]["type"] + "_output", "output": answer})
    return codex_log([("response_item", payload) for payload in payloads], root, meta)


def codex_log(records, root=ROOT, meta=None):
    opening = ("session_meta", {"id": "main", "cwd": root, **(meta or {})})
    return json_lines({"type": kind, "payload": payload} for kind, payload in [opening, *records])


def atif(calls):
    steps = [
        {
            "source": "agent",
            "tool_calls": [{"tool_call_id": "c", "function_name": name, "arguments": given}],
            "observation": {"results": [{"source_call_id": "c", "content": answer}]},
        }
        for name, given, answer in map(codex_call, calls)
    ]
    document = {"schema_version": "ATIF-v1.7", "agent": {"extra": {"cwd": ROOT}}, "steps": steps}
    return json.dumps(document, indent=1)


def gemini_cli(calls):
    records = [{"sessionId": "session", "projectHash": "0"}]
    for number, call in enumerate(calls):
        output, status = "", "success"
        if isinstance(call, Shell):
            name, given = "run_shell_command", {"command": call.command}
            output = call.output + (f"\nExit Code: {call.status}" if call.status else "")
        elif isinstance(call, Write):
            name, given = "write_file", {"file_path": call.path, "content": call.text}
        else:
            name, status = "replace", "success" if call.ok else "error"
            given = {"file_path": call.path, "old_string": call.old, "new_string": call.new}
        use = {"id": f"call{number}", "name": name, "args": given, "status": "scheduled"}
        result = [{"functionResponse": {"response": {"output": output}}}]
        for state in (use, use | {"status": status, "result": result}):
            records.append({"id": number, "type": "gemini", "toolCalls": [state]})
    return json_lines(records)


def editor_call(call):
    """The arguments of `str_replace_editor`, and its answer."""
    path = absolute(call.path)
    if isinstance(call, Write):
        return {
            "command": "create",
            "path": path,
            "file_text": call.text,
        }, "File created successfully"
    given = {"command": "str_replace", "path": path, "old_str": call.old, "new_str": call.new}
    return given, f"The file {path} has been edited." if call.ok else "ERROR:\nNo replacement"


def swe_agent(calls, submission=""):
    steps = []
    for call in calls:
        if isinstance(call, Shell):
            action, answer = call.command, call.output
        else:
            given, answer = editor_call(call)
            words = ["str_replace_editor", given.pop("command"), given.pop("path")]
            action = shlex.join(words + [w for k, v in given.items() for w in (f"--{k}", v)])
        steps.append({"action": action, "observation": answer, "state": {"working_dir": ROOT}})
    return json.dumps({"trajectory": steps, "info": {"submission": submission}}, indent=2)


def openhands_v0(calls):
    events = []
    for call in calls:
        if isinstance(call, Shell):
            kind, given, answer = "run", {"command": call.command}, call.output
            extras = {"metadata": {"exit_code": call.status, "working_dir": ROOT}}
        else:
            kind, (given, answer), extras = "edit", editor_call(call), {}
        cause = len(events)
        events.append({"id": cause, "source": "agent", "action": kind, "args": given})
        events.append({"cause": cause, "observation": kind, "content": answer, "extras": extras})
    return json.dumps(events, indent=2)


def openhands_v1(calls):
    events = []
    for number, call in enumerate(calls):
        if isinstance(call, Shell):
            action = {"kind": "TerminalAction", "command": call.command}
            metadata = {"exit_code": call.status, "working_dir": ROOT}
            seen = {"content": [{"text": call.output}], "metadata": metadata}
        else:
            given, answer = editor_call(call)
            action, seen = {"kind": "FileEditorAction", **given}, {"is_error": "ERROR" in answer}
        events.append({"kind": "ActionEvent", "id": f"a{number}", "action": action})
        events.append({"kind": "ObservationEvent", "action_id": f"a{number}", "observation": seen})
    return json_lines([{"history": events}])


def as_shell(call):
    if isinstance(call, Write):
        return Shell(f"cat <<'EOF' > {call.path}\n{call.text}EOF")
    if isinstance(call, Replace):
        old, new = (text.rstrip("\n").replace("\n", "\\n") for text in (call.old, call.new))
        return Shell(f"sed -i {shlex.quote(f's|{old}|{new}|')} {call.path}", int(not call.ok))
    return call


def mini_v1(calls, submission=""):
    messages = []
    for call in map(as_shell, calls):
        answer = f"<returncode>{call.status}</returncode>\n<output>\n{call.output}</output>"
        messages.append({"role": "assistant", "content": f"Now:\n```bash\n{call.command}\n```"})
        messages.append({"role": "user", "content": answer})
    document = {"info": {"submission": submission}, "messages": messages}
    return json.dumps(document | {"trajectory_format": "mini-swe-agent-1"}, indent=2)


def mini_v2(calls):
    messages = []
    for call in map(as_shell, calls):
        extra = {"returncode": call.status, "raw_output": call.output}
        messages.append({"role": "assistant", "extra": {"actions": [{"command": call.command}]}})
        messages.append({"role": "tool", "content": "", "extra": extra})
    info = {"config": {"environment": {"cwd": ROOT}}}
    return json.dumps(
        {"info": info, "messages": messages, "trajectory_format": "mini-swe-agent-1.1"}
    )


def copilot_call(call_id, tool, arguments, answer="", success=True):
    start = {"toolCallId": call_id, "toolName": tool, "arguments": arguments}
    end = {"toolCallId": call_id, "success": success, "result": {"content": answer}}
    return [
        {"type": "tool.execution_start", "data": start},
        {"type": "tool.execution_complete", "data": end},
    ]


def copilot(calls, root=ROOT):
    records = [{"type": "session.start", "data": {"context": {"cwd": root}}}]
    for number, call in enumerate(calls):
        if isinstance(call, Shell):
            answer = f"{call.output}\n<shellId: {number} completed with exit code {call.status}>"
            records += copilot_call(str(number), "bash", {"command": call.command}, answer)
        elif isinstance(call, Write):
            given = {"path": f"{root}/{call.path}", "file_text": call.text}
            records += copilot_call(str(number), "create", given)
        else:
            given = {"path": f"{root}/{call.path}", "old_str": call.old, "new_str": call.new}
            records += copilot_call(str(number), "edit", given, success=call.ok)
    return json_lines(records)


def opencode_parts(calls):
    for number, call in enumerate(calls):
        state = {"status": "completed"}
        if isinstance(call, Shell):
            tool, given = "bash", {"command": call.command}
            state |= {"output": call.output, "metadata": {"exit": call.status}}
        elif isinstance(call, Write):
            tool, given = "write", {"filePath": call.path, "content": call.text}
        else:
            tool = "edit"
            given = {"filePath": call.path, "oldString": call.old, "newString": call.new}
            state["status"] = "completed" if call.ok else "error"
        yield {"type": "tool", "id": f"p{number}", "tool": tool, "state": state | {"input": given}}


def opencode_export(calls):
    messages = [{"info": {"role": "assistant"}, "parts": [part]} for part in opencode_parts(calls)]
    return json.dumps({"info": {"directory": ROOT}, "messages": messages}, indent=2)


def opencode_run(calls):
    return json_lines({"sessionID": "s", "part": part} for part in opencode_parts(calls))


def cursor_cli(calls):
    records = [
        {"type": "system", "subtype": "init", "cwd": ROOT},
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Looking."}]}},
    ]
    for number, call in enumerate(calls):
        if isinstance(call, Shell):
            tool, given = "shellToolCall", {"command": call.command}
            end = {"exitCode": call.status, "stdout": call.output}
            result = {"failure" if call.status else "success": end}
        elif isinstance(call, Write):
            tool, given = "editToolCall", {"path": absolute(call.path)}
            result = {"success": {"diffString": "--- /dev/null", "afterFullFileContent": call.text}}
        else:
            tool, given = "editToolCall", {"path": absolute(call.path)}
            diff = difflib.unified_diff(call.old.splitlines(True), call.new.splitlines(True))
            result = {"success": {"diffString": "".join(diff)}} if call.ok else {"error": {}}
        for state in ({"args": given}, {"result": result}):
            records.append(
                {"type": "tool_call", "call_id": str(number), "tool_call": {tool: state}}
            )
    return json_lines(records)


def cursor_transcript(calls):
    """It holds no results, so it is not among the WRITERS."""
    records = []
    for call in calls:
        if isinstance(call, Shell):
            tool, given = "Shell", {"command": call.command}
        elif isinstance(call, Write):
            tool, given = "Write", {"path": absolute(call.path), "contents": call.text}
        else:
            tool = "StrReplace"
            given = {"path": absolute(call.path), "old_string": call.old, "new_string": call.new}
        block = {"type": "tool_use", "name": tool, "input": given}
        records.append({"role": "assistant", "message": {"content": [block]}})
    return json_lines(records)


WRITERS = {
    copilot: "copilot",
    cursor_cli: "cursor",
    opencode_export: "opencode",
    opencode_run: "opencode",
    claude_code: "claude-code",
    codex: "codex",
    atif: "atif",
    gemini_cli: "gemini-cli",
    swe_agent: "swe-agent",
    openhands_v0: "openhands",
    openhands_v1: "openhands",
    mini_v1: "mini-swe-agent",
    mini_v2: "mini-swe-agent",
}
