"""The Docker engine, and the containers that one call has on it."""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import docker
from docker.errors import DockerException, ImageNotFound, NotFound

from git_trim import TrimError

LABEL = "git-trim"


@contextmanager
def explained(cause: str, next_step: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        detail = getattr(error, "explanation", None) or error
        raise TrimError(cause, next_step, str(detail)) from None


class Engine:
    def __init__(self) -> None:
        with explained("No Docker engine answers.", "Start Docker, or set DOCKER_HOST."):
            self.api: Any = docker.from_env(timeout=300).api
        self._names: set[str] = set()
        self._closed = False
        self._lock = threading.Lock()

    def find_image(self, names: list[str], pull: bool, platform: str | None) -> dict[str, Any]:
        """The first of `names` that the engine has. Only the last is ever pulled."""
        with explained(
            f"Docker cannot supply the image {names[-1]}.", "Check the name, and the registry."
        ):
            for name in names:
                with suppress(ImageNotFound):
                    return dict(self.api.inspect_image(name))
            if pull:
                self.api.pull(names[-1], platform=platform)
                return dict(self.api.inspect_image(names[-1]))
        raise TrimError(
            f"Docker has no image named {' or '.join(names)}.",
            f"Run `docker pull {names[-1]}`, or pass --env-option pull=true.",
        )

    def create(self, limits: Mapping[str, Any], **config: Any) -> str:
        """Create a container that goes when its input closes, as it does if we are killed."""
        name = f"{LABEL}-{uuid.uuid4().hex[:12]}"
        with self._lock:
            if self._closed:
                raise TrimError("The Docker environment has been closed.")
            self._names.add(name)
            host_config = self.api.create_host_config(
                auto_remove=True, log_config={"Type": "none"}, **limits
            )
            self.api.create_container(
                name=name,
                stdin_open=True,
                labels={LABEL: str(os.getpid())},
                host_config=host_config,
                healthcheck={"Test": ["NONE"]},
                use_config_proxy=False,  # Proxy addresses often hold a password.
                **config,
            )
        return name

    def remove(self, name: str) -> None:
        with suppress(DockerException, OSError):
            with suppress(NotFound):
                try:
                    self.api.remove_container(name, force=True, v=True)
                except docker.errors.APIError as error:
                    if error.status_code != 409:
                        raise
                    self.api.wait(name, timeout=60, condition="removed")  # It is on its way.
            self._names.discard(name)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for name in list(self._names):
            self.remove(name)
        self.api.close()
