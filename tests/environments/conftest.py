import os
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from environments.driver import Driver
from environments.images import GNU_PROGRAMS, docker, import_image
from environments.kgym_server import KGymServer

REQUIRE_DOCKER = os.environ.get("GIT_TRIM_REQUIRE_DOCKER") == "1"
DATA = os.environ.get("GIT_TRIM_DATA")


def _why_docker_is_unusable():
    if (
        not shutil.which("docker")
        or subprocess.run(["docker", "ps"], capture_output=True).returncode
    ):
        return "no Docker engine answers"
    if sys.platform != "linux" or not shutil.which("busybox"):
        return "the test images are made from a Linux machine's busybox"
    return None


@pytest.fixture(scope="session")
def image_name():
    """Makes names for images, and removes those images at the end."""
    if why := _why_docker_is_unusable():
        (pytest.fail if REQUIRE_DOCKER else pytest.skip)(why)
    names = []

    def name(pattern="git-trim-test:{}"):
        names.append(pattern.format(uuid.uuid4().hex[:8]))
        return names[-1]

    yield name
    for made in names:
        subprocess.run(["docker", "rmi", "--force", made], capture_output=True)


IMAGE_FILES = {"srv/deep/down/here/kept": "original\n", "workspace/built.so": "ignored\n"}


@pytest.fixture(scope="session")
def busybox_image(image_name):
    return import_image(image_name(), files=IMAGE_FILES)


@pytest.fixture(scope="session")
def gnu_image(image_name):
    name = import_image(image_name(), GNU_PROGRAMS, IMAGE_FILES)
    assert "GNU" in docker("run", "--rm", name, "find", "--version")
    return name


@pytest.fixture
def drive(repo, tmp_path):
    """Starts an environment by name on `repo`, and closes it after the test."""
    with ExitStack() as stack:
        folders = (tmp_path / f"driver-{number}" for number in range(100))
        yield lambda *args, **options: stack.enter_context(
            Driver(repo, next(folders), *args, **options)
        )


@pytest.fixture
def kgym(repo, tmp_path):
    """A stand-in kGym, whose kernel is the branch `main` of `repo`."""
    with KGymServer(repo, tmp_path / "kgym") as server:
        yield server


@pytest.fixture
def kgym_samples():
    if not DATA:
        pytest.skip("GIT_TRIM_DATA is not set")
    return Path(DATA, "samples/kgym")
