"""The options of the `docker` environment, and the containers that they describe."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import Any, ClassVar

from docker.errors import DockerException
from docker.utils import parse_bytes

from git_trim import Command, Context, Environment, TrimError, Worker
from git_trim_docker.engine import Engine, explained
from git_trim_docker.shell import Shell, quote
from git_trim_docker.worker import DockerWorker


class DockerEnvironment(Environment):
    name = "docker"
    option_names = frozenset(
        {"image", "workdir", "pull", "platform", "user", "network", "reuse"}
        | {"memory", "cpus", "pids"}
    )
    isolated = True
    image_holds_base: ClassVar[bool] = False  # If so, only the changes are copied in.

    def start(self, context: Context) -> None:
        super().start(context)
        self.limits, self.workdir, self.image  # noqa: B018 - each refuses what is wrong with it.

    def identity(self) -> str:
        context = self.context
        return ascii((self.image["Id"], context.subdirectory, context.setup, super().identity()))

    def worker(self) -> Worker:
        return DockerWorker(self)

    def close(self) -> None:
        if engine := vars(self).pop("engine", None):
            engine.close()

    def image_names(self) -> list[str]:
        return [self.required("image")]

    def argv(self, command: Command) -> list[str]:
        return command.argv

    @cached_property
    def engine(self) -> Engine:
        return Engine()

    @cached_property
    def image(self) -> dict[str, Any]:
        names, pull = self.image_names(), self.flag("pull", False)
        return self.engine.find_image(names, pull, self.options.get("platform"))

    @cached_property
    def workdir(self) -> str:
        own = (self.image.get("Config") or {}).get("WorkingDir") or "/"
        chosen = self.options.get("workdir") or (own if own != "/" else "/workspace")
        if not chosen.startswith("/") or posixpath.normpath(chosen).strip("/") == "":
            raise self.bad_option("workdir", "an absolute path below /")
        return "/" + posixpath.normpath(chosen).strip("/")

    @property
    def reused_paths(self) -> list[str]:
        return self.options.get("reuse", "").split()

    @cached_property
    def limits(self) -> dict[str, Any]:
        limits: dict[str, Any] = {
            "network_mode": self.options.get("network", "none"),
            "nano_cpus": int(self.number("cpus", 0) * 1e9) or None,
            "pids_limit": int(self.number("pids", 0)) or None,
        }
        if memory := self.options.get("memory"):
            try:
                limits["mem_limit"] = limits["memswap_limit"] = parse_bytes(memory)
            except (DockerException, ValueError):
                raise self.bad_option("memory", "a size such as 512m or 4g") from None
        return limits

    def open_shell(self, **limits: Any) -> Shell:
        """A new container, in which the user can write to the working directory."""
        shell = Shell(
            self.engine,
            self.limits | limits,
            image=self.image["Id"],
            working_dir=self.workdir,
            user=self.options.get("user"),
            hostname="git-trim",  # Scripts' output is compared between containers.
            environment={"GIT_OPTIONAL_LOCKS": "0"},
        )
        owner = shell.ask(f"[ -w {quote(self.workdir)} ] || echo $(id -u):$(id -g)").decode()
        if owner:
            self._hand_over(shell, owner.strip())
        return shell

    def _hand_over(self, shell: Shell, owner: str) -> None:
        api, cause = self.engine.api, f"The image's user cannot write to {self.workdir}."
        with explained(cause, "Pass --env-option user=root."):
            call = api.exec_create(shell.name, ["chown", "-R", owner, self.workdir], user="0")
            output = api.exec_start(call)
            if api.exec_inspect(call)["ExitCode"]:
                raise TrimError(cause, "Pass --env-option user=root.", output.decode())
