"""mini-swe-agent, versions 1 and 2. Every edit is a shell command."""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_trim import Event, LogFile, Record, ShellCall, Submission

FORMAT = "mini-swe-agent"
_BLOCK = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d{1,4})</returncode>")
_SUBMIT = re.compile(r"COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT")


def recognises(log: LogFile) -> bool:
    return any(
        record["trajectory_format"].text.startswith(FORMAT)
        or ("role" in record and _RETURN_CODE.match(record["content"].text))
        for record in log.head
    )


def read(log: LogFile) -> Iterator[Event]:
    info = log.head[0]["info"]
    directory = info["config"]["environment"]["cwd"].text
    waiting: list[str] = []
    text = ""
    for message in log.head[0]["messages"] or log.records():
        text, extra = (message["content"] or message["output"]).text, message["extra"]
        if "actions" in extra:
            waiting = [action["command"].text for action in extra["actions"]]
        elif message["role"].text == "assistant":
            blocks = _BLOCK.findall(text)
            waiting = blocks if len(blocks) == 1 else []
        elif waiting:
            command, status = waiting.pop(0), _status(text, extra)
            if status is not None or _SUBMIT.search(command) or "timed out" in text:
                output = extra["raw_output"].text or text.partition("</returncode>")[2]
                yield ShellCall(command, status, output, directory)
    yield Submission(info["submission"].text if info else text)


def _status(text: str, extra: Record) -> int | None:
    found = _RETURN_CODE.match(text)
    status = int(found[1]) if found else extra["returncode"].number
    return None if status == -1 else status
