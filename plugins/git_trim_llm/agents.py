"""The agent that the user has signed in to, as a plain model.

The change may be a stranger's, and may hold text that is meant for an agent. So each program
starts in an empty folder, out of reach of the project's settings, with no tools and no hooks.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_trim import ReviewModel, TrimError, clean_variables

# Agents read `@PATH` in a prompt as "attach that file", even when they have no tools.
_HARMLESS_AT_SIGN = "\N{FULLWIDTH COMMERCIAL AT}"
_SHOWN_CHARACTERS = 1000


class Agent(ReviewModel):
    """`name` is also the name of its program."""

    option_names = frozenset({"model", "timeout", "max_chars"})

    def __init__(self, options: Mapping[str, str] | None = None) -> None:
        super().__init__(options)
        self.max_chars = int(self.number("max_chars", self.max_chars))
        self._timeout = self.number("timeout", 600)
        program = shutil.which(self.name)
        if program is None:
            raise TrimError(
                f"There is no program named '{self.name}' on the PATH.",
                "Install it and sign in, or choose another reviewer.",
            )
        self._program = os.path.abspath(program)

    def ask(self, instructions: str, message: str) -> str:
        with tempfile.TemporaryDirectory(prefix="git-trim-review-") as name:
            instructions_file = Path(name, "instructions.txt")
            instructions_file.write_text(instructions, encoding="utf-8")
            try:
                answer = self._converse(instructions_file, message.replace("@", _HARMLESS_AT_SIGN))
            except (ValueError, LookupError, TypeError):
                raise self._failure("printed something unexpected") from None
        return answer.replace(_HARMLESS_AT_SIGN, "@")

    @abstractmethod
    def _converse(self, instructions_file: Path, message: str) -> str:
        """Run the program in the folder of `instructions_file`, and return its answer."""

    def _model_flags(self) -> list[str]:
        if "model" in self.options:
            return [f"--model={self.options['model']}"]
        return []

    def _run(self, arguments: list[str], folder: Path, stdin: str = "", **variables: str) -> str:
        with subprocess.Popen(
            [self._program, *arguments],
            cwd=folder,
            env=clean_variables() | {"PWD": str(folder)} | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(stdin, self._timeout)
            except subprocess.TimeoutExpired:
                raise TrimError(
                    f"{self.name} gave no answer in {self._timeout:g} seconds.",
                    "Try again, or raise the option 'timeout'.",
                ) from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            raise self._failure("failed", self._complaint(stdout) or stderr)
        return stdout

    def _complaint(self, stdout: str) -> str:
        """What went wrong, if the program says so on its standard output."""
        return ""

    def _failure(self, what: str, output: str = "") -> TrimError:
        return TrimError(
            f"There is no review: {self.name} {what}.",
            f"Check that `{self.name}` is up to date, signed in and within its limits.",
            output[-_SHOWN_CHARACTERS:],
        )


class ClaudeCode(Agent):
    name = "claude"

    def _converse(self, instructions_file: Path, message: str) -> str:
        arguments = [
            "--print",
            "--safe-mode",  # No hooks, plugins, skills or CLAUDE.md. `--bare` would also sign out.
            "--tools=",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
            "--output-format=json",
            f"--system-prompt-file={instructions_file}",
            *self._model_flags(),
        ]
        result = _claude_result(self._run(arguments, instructions_file.parent, message))
        if result["is_error"]:
            raise self._failure("failed", str(result.get("result", "")))
        return str(result["result"])

    def _complaint(self, stdout: str) -> str:
        with suppress(ValueError, LookupError, TypeError):
            return str(_claude_result(stdout)["result"])
        return stdout


def _claude_result(stdout: str) -> Any:
    printed = json.loads(stdout)
    if isinstance(printed, list):  # With the user's setting `verbose`, every message is printed.
        return printed[-1]
    return printed


_CODEX_FEATURES = (
    "apps browser_use code_mode code_mode_only computer_use goals hooks image_generation memories "
    "multi_agent multi_agent_v2 plugins shell_snapshot shell_tool skill_search sleep_tool "
    "tool_suggest unbounded_connection_retries view_image"
)
_CODEX_SETTINGS = (
    *(f"features.{feature}=false" for feature in _CODEX_FEATURES.split()),
    "agents.enabled=false",
    'approval_policy="never"',
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)
_CODEX_MODEL_WITHOUT_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}


class Codex(Agent):
    """It has no one switch for tools. They come from features, MCP servers and its model list."""

    name = "codex"

    def _converse(self, instructions_file: Path, message: str) -> str:
        folder = instructions_file.parent
        settings = [f"--config={setting}" for setting in _CODEX_SETTINGS]
        arguments = [
            "exec",
            "--json",
            "--ephemeral",
            "--skip-git-repo-check",
            "--sandbox=read-only",
            *settings,
            f"--config=mcp_servers={self._servers_turned_off(settings, folder)}",
            f"--config=model_catalog_json={self._models_without_tools(folder)}",
            f"--config=model_instructions_file={instructions_file}",
            *self._model_flags(),
            "-",
        ]
        answers = []
        for event in _codex_events(self._run(arguments, folder, message)):
            if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
                answers.append(str(event["item"]["text"]))
        return answers[-1]

    def _servers_turned_off(self, settings: list[str], folder: Path) -> str:
        """A TOML table. An empty one would not do, as it is merged with the user's."""
        servers = json.loads(self._run(["mcp", "list", "--json", *settings], folder))
        entries = [json.dumps(server["name"]) + "={enabled=false}" for server in servers]
        return "{" + ",".join(entries) + "}"

    def _models_without_tools(self, folder: Path) -> Path:
        catalog = json.loads(self._run(["debug", "models"], folder))
        for model in catalog["models"]:
            model.update(_CODEX_MODEL_WITHOUT_TOOLS)
        path = folder / "models.json"
        path.write_text(json.dumps(catalog))
        return path

    def _complaint(self, stdout: str) -> str:
        with suppress(ValueError, LookupError, TypeError):
            return str(_codex_events(stdout)[-1]["error"]["message"])
        return ""


def _codex_events(stdout: str) -> list[Any]:
    return [json.loads(line) for line in stdout.split("\n") if line]


# Gemini CLI always sends a list of tools, and Google's API has refused an empty one. So one tool
# stays, which only gives the conversation a title. It must be listed under both its names.
_GEMINI_SETTINGS = {
    "context": {"includeDirectoryTree": False},
    "experimental": {"enableAgents": False},
    "general": {"topicUpdateNarration": True},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "tools": {"core": ["update_topic", "UpdateTopicTool"], "discoveryCommand": ""},
}


class GeminiCli(Agent):
    name = "gemini"

    def _converse(self, instructions_file: Path, message: str) -> str:
        # As the settings of our own empty project, they outrank the user's, but not a company's.
        folder = instructions_file.parent
        (folder / ".gemini").mkdir()
        (folder / ".gemini/settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        arguments = [
            "--output-format=json",
            "--approval-mode=default",
            "--extensions=none",
            "--allowed-mcp-server-names=git-trim-allows-none",
            "--prompt=Answer now.",  # It is put after the message.
            *self._model_flags(),
        ]
        variables = {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_SYSTEM_MD": str(instructions_file),
        }
        return str(json.loads(self._run(arguments, folder, message, **variables))["response"])
