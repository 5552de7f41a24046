"""A SWE-bench instance's image: its repository, its conda environment, and its grade."""

from __future__ import annotations

import hashlib
import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from git_trim import Command, Context
from git_trim_docker.environment import DockerEnvironment
from git_trim_docker.shell import Shell
from git_trim_swebench import grading
from git_trim_swebench.repository import export_repository

_ASSERTS = "/git-trim-asserts"
_RUNNERS = {".py": "python", ".sh": "bash"}
# Only /root/.bashrc does this in the image. Images of other languages have no conda.
_ACTIVATE = """
if [ -e /opt/miniconda3/bin/activate ]; then
    command=("$@"); set --
    source /opt/miniconda3/bin/activate && conda activate testbed || exit 125
    set -- "${command[@]}"
fi
exec "$@"
"""


class SweBenchEnvironment(DockerEnvironment):
    name = "swebench"
    option_names = DockerEnvironment.option_names - {"workdir"} | {
        *("instance", "asserts", "dataset", "split", "grade_timeout")
    }
    image_holds_base = True
    workdir = "/testbed"

    def supply_repository(self, cache: Path) -> Path:
        checkout = cache / f"swebench-1-{self.image['Id'].rpartition(':')[2][:16]}"
        if not checkout.exists():
            try:
                export_repository(super().open_shell(), checkout)
            finally:
                self.close()  # The call may end before this environment is started.
        return checkout

    def start(self, context: Context) -> None:
        self.asserts  # noqa: B018 - refuses a missing folder.
        super().start(context)

    def identity(self) -> str:
        return f"{super().identity()} {hashlib.sha256(repr(self.asserts).encode()).hexdigest()}"

    def image_names(self) -> list[str]:
        if "image" in self.options:
            return super().image_names()
        local = f"sweb.eval.x86_64.{self.instance.lower()}:latest"
        published = f"swebench/{local.replace('__', '_1776_')}"
        return [local.replace("x86_64", "arm64", 1), local, published]

    def argv(self, command: Command) -> list[str]:
        return ["bash", "-c", _ACTIVATE, "bash", *command.argv]

    def extra_commands(self) -> Sequence[str]:
        # A script outside /testbed would otherwise import an installed, unpatched copy.
        return [
            f"PYTHONPATH=/testbed${{PYTHONPATH:+:$PYTHONPATH}} {_RUNNERS[Path(name).suffix]} "
            + shlex.quote(f"{_ASSERTS}/{name}")
            for name in self.asserts
            if Path(name).suffix in _RUNNERS and "/" not in name
        ]

    def open_shell(self, **limits: Any) -> Shell:
        shell = super().open_shell(**limits)
        if self.asserts:
            shell.put(self.asserts, _ASSERTS)
        return shell

    def check_batch(self, grades: bool) -> None:
        if grades:
            grading.require_harness()

    def developer_patch(self) -> bytes | None:
        return self._row.get("patch", "").encode() or None

    def grade(self, patch: bytes) -> bool | None:
        row, timeout = self._row, self.number("grade_timeout", 1800)
        self.options["user"] = "root"  # As in the harness, whatever user the image names.
        shell = super().open_shell()
        try:
            return grading.grade(shell, row, patch, timeout)
        finally:
            shell.close()

    @cached_property
    def instance(self) -> str:
        if not re.fullmatch(r"\w[\w.-]*", instance := self.required("instance"), re.ASCII):
            raise self.bad_option("instance", "an instance id such as django__django-11099")
        return instance

    @cached_property
    def asserts(self) -> dict[str, bytes]:
        """The files of ASSERTS/INSTANCE/, and those named ASSERTS/INSTANCE.py or .sh."""
        if "asserts" not in self.options:
            return {}
        folder = Path(self.options["asserts"]).expanduser()
        if not folder.is_dir():
            raise self.bad_option("asserts", "a folder that exists")
        own = folder / self.instance
        files = {str(path.relative_to(own)): path for path in sorted(own.rglob("*"))}
        files |= {name: folder / name for name in (self.instance + end for end in _RUNNERS)}
        return {name: path.read_bytes() for name, path in files.items() if path.is_file()}

    @cached_property
    def _row(self) -> dict[str, Any]:
        """The instance's row, which holds the hidden tests. Nothing in a search reads it."""
        dataset = self.options.get("dataset", "SWE-bench/SWE-bench_Verified")
        return grading.load_row(dataset, self.options.get("split", "test"), self.instance)
