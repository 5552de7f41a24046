"""How to start each real agent program against a scripted model, and how its tools are called.

`.ci/install-agents` installs the programs. They are never looked for on PATH, where a developer's
own copy may be.
"""

import json
import os
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

from scripted_model import URL, ToolCall, can_isolate, signed_in

FOLDER = os.environ.get("GIT_TRIM_AGENTS")


class Program:
    def __init__(self, repo, home):
        self.path = Path(FOLDER or "", self.program)
        if not FOLDER or not self.path.exists():
            pytest.skip(f"{self.program} is not in GIT_TRIM_AGENTS: see .ci/install-agents")
        if not can_isolate():
            pytest.skip("unshare cannot make a network namespace here")
        self.root, self.home = repo.path, home
        # Claude Code puts sockets there, and pytest's folders are too deep for a socket's name.
        self._temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.env = signed_in(home) | {"TMPDIR": self._temporary.name}
        # A login shell would otherwise get the system's PATH.
        self.save(".bash_profile", f"export PATH={shlex.quote(self.env['PATH'])}\n")
        self.set_up()

    def save(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(text if isinstance(text, str) else json.dumps(text))

    def set_up(self):
        pass

    def enter_sandbox(self):
        """For those that have one: only the working tree and TMPDIR can be written."""

    def finish(self, _request):
        return "Finished."

    def run(self, model, prompt, *options):
        done = model.run([*self.argv(prompt), *options], cwd=self.root, env=self.env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done


class ClaudeCode(Program):
    name, program, log_format = "claude-code", "claude", "claude-code"

    def enter_sandbox(self):
        if not (shutil.which("bwrap") and shutil.which("socat")):
            pytest.skip("Claude Code's sandbox needs bubblewrap and socat")
        sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
        self.save(".claude/settings.json", {"sandbox": sandbox})

    def argv(self, prompt):
        return [self.path, "-p", prompt, "--allowedTools=Bash,Edit,Write,Read,EnterWorktree"]

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def read(self, path):
        return ToolCall("Read", {"file_path": str(self.root / path)})

    def write(self, path, text):
        return ToolCall("Write", {"file_path": str(self.root / path), "content": text})

    def replace(self, path, old, new):
        given = {"file_path": str(self.root / path), "old_string": old, "new_string": new}
        return ToolCall("Edit", given)


class Codex(Program):
    """In its sandbox, where only the working tree and TMPDIR can be written."""

    name = program = log_format = "codex"

    def set_up(self):
        trusted = f'[projects."{self.root}"]\ntrust_level = "trusted"\n'
        sandbox = "[sandbox_workspace_write]\nexclude_slash_tmp = true\n"
        self.save(".codex/config.toml", trusted + sandbox)

    def argv(self, prompt):
        trust = "--dangerously-bypass-hook-trust"  # In place of /hooks, which needs a terminal.
        return [self.path, "exec", "--json", "--sandbox=workspace-write", trust, prompt]

    def shell(self, command):
        return ToolCall("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        return self._patch(f"*** Add File: {path}\n{_marked('+', text)}")

    def replace(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n{_marked('-', old)}{_marked('+', new)}")

    def _patch(self, body):
        return ToolCall("apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")


def _marked(sign, text):
    return "".join(sign + line for line in text.splitlines(keepends=True))


class Gemini(Program):
    name, program, log_format = "gemini", "gemini", "gemini-cli"

    def set_up(self):
        self.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"

    def argv(self, prompt):
        return [self.path, "--yolo", "-p", prompt]

    def shell(self, command):
        return ToolCall("run_shell_command", {"command": command})

    def read(self, path):
        return ToolCall("read_file", {"file_path": path})

    def write(self, path, text):
        return ToolCall("write_file", {"file_path": path, "content": text})

    def replace(self, path, old, new):
        given = {"file_path": path, "old_string": old, "new_string": new, "instruction": "Edit."}
        return ToolCall("replace", given)


class Copilot(Program):
    name = program = log_format = "copilot"

    def set_up(self):
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": URL,
            "COPILOT_PROVIDER_API_KEY": "scripted",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_ALLOW_ALL": "true",
        }

    def argv(self, prompt):
        return [self.path, "-p", prompt]

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run.", "initial_wait": 120})

    def read(self, path):
        return ToolCall("view", {"path": str(self.root / path)})

    def write(self, path, text):
        return ToolCall("create", {"path": str(self.root / path), "file_text": text})

    def replace(self, path, old, new):
        return ToolCall("edit", {"path": str(self.root / path), "old_str": old, "new_str": new})


class OpenCode(Program):
    """Behind a server, as in its terminal interface: a bare `run` exits before any feedback."""

    name = program = log_format = "opencode"
    _SESSION = """
        "$0" serve --port 4096 >"$HOME/server.log" 2>&1 &
        until grep -qs listening "$HOME/server.log"; do kill -0 $! || exit 1; sleep 0.1; done
        "$0" run --attach http://127.0.0.1:4096 --title Fix "$1"
        until [ -e "$HOME/finished" ]; do sleep 0.1; done
        kill $!
    """

    def set_up(self):
        self.env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
        provider = {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": "scripted"}}}
        settings = {"model": "anthropic/claude-sonnet-4-5", "autoupdate": False}
        self.save(".config/opencode/opencode.json", settings | {"provider": provider})
        # It would otherwise wait to download a package that our plugin does not use.
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        for folder in (self.home / ".config/opencode", self.root / ".opencode"):
            (folder / "node_modules").mkdir(parents=True)
            self.save(folder / "package-lock.json", lock)

    def argv(self, prompt):
        return ["sh", "-c", self._SESSION, self.path, prompt]

    def finish(self, request):
        self.save("finished", "")
        return super().finish(request)

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run."})

    def read(self, path):
        return ToolCall("read", {"filePath": str(self.root / path)})

    def write(self, path, text):
        return ToolCall("write", {"filePath": str(self.root / path), "content": text})

    def replace(self, path, old, new):
        given = {"filePath": str(self.root / path), "oldString": old, "newString": new}
        return ToolCall("edit", given)
