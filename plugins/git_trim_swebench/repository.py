"""Taking the repository out of an image."""

from __future__ import annotations

import os
import tempfile
from contextlib import closing
from pathlib import Path

from git_trim import Git, TrimError
from git_trim_docker.shell import ContainerLost, Shell


def export_repository(shell: Shell, checkout: Path) -> None:
    """Make a shallow clone of the image's HEAD, with no files checked out, and close the shell.

    Only objects cross over: the image's hooks and git settings could run code here, and its
    history may hold the developer's fix.
    """
    inside = "git -c safe.directory='*'"
    with closing(shell):
        try:
            head = shell.ask(f"{inside} rev-parse --verify HEAD").decode().strip()
            pack = shell.ask(
                f"{inside} rev-list --objects -n 1 HEAD | {inside} pack-objects -q --stdout"
            )
        except ContainerLost as error:
            raise TrimError(
                "The image has no git repository at /testbed.",
                "Name a SWE-bench image, or use --env docker.",
                error.output,
            ) from None
    checkout.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=checkout.parent) as folder:
        draft = Path(folder, "checkout")
        draft.mkdir()
        git = Git(draft).using("-c", f"core.hooksPath={os.devnull}")
        git.run("init", "-q", "--template=", "--object-format=sha1", "--initial-branch=main")
        (draft / ".git/shallow").write_text(f"{head}\n")
        git.run("index-pack", "--stdin", stdin=pack)
        git.run("update-ref", "HEAD", head)
        try:
            draft.rename(checkout)
        except OSError:
            if not checkout.exists():  # Otherwise another call was quicker.
                raise
