"""Answering an agent's hook: a checkpoint, and at the end of a turn perhaps feedback.

It must never block or fail the agent. Exit status 2 would block the agent's tool, and any output
but an answer that we mean would steer it.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from contextlib import suppress

from git_trim.hooks.agents import sender_of
from git_trim.trajectory.checkpoints.storage import (
    BEFORE_TEST,
    START,
    TEST,
    TURN_END,
    Checkpoint,
    read_checkpoints,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim.hooks.agents.agent import Agent, HookEvent, Payload
    from git_trim.trajectory.checkpoints.recorder import Recorder

_FEEDBACK_OPENING = "git trim looked at the lines that you wrote in this turn."
_OUR_COMMAND = r"\bgit[- ]trim(-slop)?(\s(?!checkpoint)|$)"
_MARKS = "trim/marks"  # What one hook leaves for a later one, in the git directory.
_MARK_LIFETIME_SECONDS = 24 * 3600


def answer_hook(with_feedback: bool) -> None:
    try:
        payload = json.loads(sys.stdin.buffer.read())
        agent = sender_of(payload)
        event = agent.read(payload)
        if event.kind in (BEFORE_TEST, TEST):
            _record_test(agent, payload, event)
            _record_before_trim(event)
        elif event.kind == START:
            _start_turn(event)
        elif event.kind == TURN_END:
            message = _end_turn(event, with_feedback)
            if message:
                print(json.dumps(agent.send_back(payload, message)))
    except Exception as error:
        print(f"git trim: the hook did not finish: {error!r}", file=sys.stderr)


def _recorder(event: HookEvent) -> Recorder:
    from git_trim.trajectory.checkpoints.recorder import Recorder  # Most commands need none.

    return Recorder(event.directory)


def _start_turn(event: HookEvent) -> None:
    # Some agents submit our feedback as a prompt. It belongs to the turn that it is about.
    if _FEEDBACK_OPENING not in event.prompt[:500]:
        _recorder(event).record(Checkpoint(event=START, session=event.session))


def _end_turn(event: HookEvent, with_feedback: bool) -> str:
    """The feedback, if there is any."""
    recorder = _recorder(event)
    end = Checkpoint(event=TURN_END, session=event.session)
    recorder.record(end)
    _forget_old_marks(recorder.git_dir)
    if not (with_feedback and event.takes_feedback):
        return ""
    turn = _turn_ending_in(end, read_checkpoints(recorder.git, recorder.current, recorder.previous))
    if not turn or turn[0].tree == end.tree:
        return ""  # Many turns only answer a question, and need not wait for the rules.
    # One answer to a turn, however many hooks ask. So it cannot loop, whatever the agent does.
    if not _leave_mark(recorder.git_dir, turn[0].commit):
        return ""
    from git_trim.hooks.agents.feedback import feedback_on

    lines = feedback_on(turn, recorder.root, event.directory)
    return "\n".join([_FEEDBACK_OPENING, *lines]) if lines else ""


def _turn_ending_in(end: Checkpoint, checkpoints: list[Checkpoint]) -> list[Checkpoint]:
    """The checkpoints from the prompt on. Empty if someone else may have written since."""
    turn: list[Checkpoint] = []
    for checkpoint in reversed(checkpoints):
        turn.append(checkpoint)
        if checkpoint.event == START:
            return turn[::-1] if checkpoint.session == end.session else []
        if checkpoint.event == TURN_END and checkpoint.tree != end.tree:
            break
    return []


def _record_before_trim(event: HookEvent) -> None:
    """So the trim knows the agent's latest files. In a sandbox it could not record them itself."""
    if event.kind == BEFORE_TEST and re.search(_OUR_COMMAND, event.command):
        _recorder(event).record(Checkpoint(session=event.session))


def _record_test(agent: Agent, payload: Payload, event: HookEvent) -> None:
    from git_trim.trajectory.checks import may_check, test_part

    if not may_check(event.command):
        return
    recorder = _recorder(event)
    directory = _starting_directory(event, recorder.git_dir)
    command = test_part(event.command, recorder.root, directory)
    if command is None:
        return
    checkpoint = Checkpoint(event=event.kind, session=event.session)
    if event.kind == TEST:
        from git_trim.trajectory.outcomes import read_outcome

        checkpoint.command = command
        checkpoint.passed, checkpoint.failure = read_outcome(event.command, *agent.ending(payload))
    recorder.record(checkpoint)


def _starting_directory(event: HookEvent, git_dir: str) -> str:
    """The event before a command leaves its directory for the event after it."""
    directory = os.path.realpath(event.directory)
    if not event.call_id:
        return directory
    name = (event.session + event.call_id).replace("/", "-")[-100:]
    if event.kind == BEFORE_TEST:
        _leave_mark(git_dir, name, directory)
        return directory
    mark = os.path.join(git_dir, _MARKS, name)
    with suppress(FileNotFoundError), open(mark, "rb") as file:
        return os.fsdecode(file.read()) or directory
    return directory


def _leave_mark(git_dir: str, name: str, value: str = "") -> bool:
    """False if another hook has left it already."""
    os.makedirs(os.path.join(git_dir, _MARKS), exist_ok=True)
    try:
        with open(os.path.join(git_dir, _MARKS, name), "xb") as file:
            file.write(os.fsencode(value))
    except FileExistsError:
        return False
    return True


def _forget_old_marks(git_dir: str) -> None:
    with suppress(FileNotFoundError), os.scandir(os.path.join(git_dir, _MARKS)) as marks:
        for mark in marks:
            if time.time() - mark.stat().st_mtime > _MARK_LIFETIME_SECONDS:
                os.unlink(mark.path)
