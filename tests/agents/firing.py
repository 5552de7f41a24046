"""Standing in for an agent: running the hook that was installed for it."""

import json

from git_trim.hooks.agents import AGENTS
from git_trim.trajectory.checkpoints.recorder import Recorder
from git_trim.trajectory.checkpoints.storage import read_checkpoints


def fire(repo, agent, event, command=None, env=None, **payload):
    """The hook's answer, if it gives one."""
    entry = json.loads((repo.path / AGENTS[agent].FILE).read_text())["hooks"][event][-1]
    hook = entry.get("hooks", [entry])[0]
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path), **payload}
    if command:
        payload["tool_input"] = {"command": command}
    line = hook.get("bash") or hook["command"]
    done = repo.run("sh", "-c", line, stdin=json.dumps(payload), env=env)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def recorded(repo):
    recorder = Recorder(repo.path)
    return read_checkpoints(recorder.git, recorder.current)
