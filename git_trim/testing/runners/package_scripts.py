"""A package's `test` script, under npm, pnpm, Yarn or Bun. The shim finds the runner behind it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from git_trim.shell import program_name
from git_trim.testing.runners import bun
from git_trim.testing.runners.base import Call, Runner, is_test_task, operands, text_of
from git_trim.testing.runners.consent import ACTS
from git_trim.testing.runners.node import Node

if TYPE_CHECKING:
    from pathlib import Path

    from git_trim.testing.runners.launch import Launch

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": bun.LOCK_FILES,
    "npm": ("package-lock.json",),
}
_OPTIONS_WITH_VALUES = ("--filter", "-F", "--workspace", "--prefix", "-C", "--dir", "--cwd")
_BEFORE_THE_SCRIPT = ("run", "run-script", "recursive", "workspaces", "foreach")


class PackageScripts(Runner):
    name = "npm"
    suffixes = Node.suffixes
    manifests = Node.manifests
    selects_tests = True

    def is_started_by(self, words: Sequence[str]) -> bool:
        program = program_name(words[0])
        if program == "nx":
            return "test" in words[1:4] or "--target=test" in words
        if program not in _LOCK_FILES:
            return False
        if program == "bun" and list(words[1:2]) == ["test"]:
            return False  # That is its own runner.
        script = _script_name(words)
        return is_test_task(script) and not ACTS.search(script)

    def detect(self, folder: Path, portable: bool) -> str | None:
        script = _scripts(folder).get("test")
        if not isinstance(script, str) or "no test specified" in script:
            return None
        manager = _package_manager(folder)
        return "bun run test" if manager == "bun" else f"{manager} test"

    def is_workspace(self, folder: Path) -> bool:
        return "workspaces" in _manifest(folder) or (folder / "pnpm-workspace.yaml").exists()

    def prepare(self, launch: Launch, calls: Sequence[Call]) -> None:
        if not launch.command.fail_fast:
            for call in calls:
                is_recursive = {"-r", "--recursive", "--filter", "-F"}.intersection(call.words)
                if program_name(call.words[0]) == "pnpm" and is_recursive:
                    launch.remove_options(call, "--(no-)?bail")
                    launch.add_options(call.words[0], ["--no-bail"])

    def script_of(self, call: Call) -> str:
        from pathlib import Path

        scripts, name = _scripts(Path(call.command.directory)), _script_name(call.words)
        return " && ".join(str(scripts[one]) for one in (name, f"post{name}") if one in scripts)

    def stopped_early(self, output: str) -> bool:
        return "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL" in output


def _script_name(words: Sequence[str]) -> str:
    is_npm = program_name(words[0]) == "npm"  # For pnpm, `-w` is the workspace's root.
    names = operands(words, (*_OPTIONS_WITH_VALUES, "-w") if is_npm else _OPTIONS_WITH_VALUES)
    if names[:1] == ["workspace"]:
        del names[:2]
    name = next((name for name in names if name not in _BEFORE_THE_SCRIPT), "")
    return "test" if name == "t" else name


def _scripts(folder: Path) -> dict[str, Any]:
    scripts = _manifest(folder).get("scripts")
    return scripts if isinstance(scripts, dict) else {}


def _manifest(folder: Path) -> dict[str, Any]:
    import json

    try:
        manifest = json.loads(text_of(folder / "package.json"))
    except ValueError:
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _package_manager(folder: Path) -> str:
    """The project's own, if it is installed. npm can run most scripts in its place."""
    import shutil

    for top in (folder, *folder.parents):
        declared = str(_manifest(top).get("packageManager", "")).partition("@")[0]
        locked = [one for one in _LOCK_FILES if any((top / n).exists() for n in _LOCK_FILES[one])]
        for manager in (declared, *locked):
            if manager in _LOCK_FILES:
                return manager if shutil.which(manager) else "npm"
        if (top / ".git").exists():
            break
    return "npm"
