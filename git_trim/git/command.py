"""Running the git command."""

from __future__ import annotations

import os
import subprocess

from git_trim.errors import TrimError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from pathlib import Path

# With the two below, what `git rev-parse --local-env-vars` lists. Hooks inherit these, and they
# would point a command in another directory at the user's repository and index.
LOCATION_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
_SETTING_VARIABLES = frozenset(
    {
        "GIT_CONFIG",
        "GIT_CONFIG_COUNT",
        "GIT_CONFIG_PARAMETERS",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_REPLACE_REF_BASE",
    }
)
# The forge's tokens and our own. Tests have no business with them.
_TOKENS = frozenset(
    {
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
        "ACTIONS_RUNTIME_TOKEN",
        "CI_JOB_TOKEN",
        "GH_ENTERPRISE_TOKEN",
        "GH_TOKEN",
        "GIT_TRIM_LLM_KEY",
        "GIT_TRIM_TOKEN",
        "GITHUB_TOKEN",
        "GITLAB_TOKEN",
    }
)
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def clean_variables() -> dict[str, str]:
    """This process's variables, fit for tests: none that leads to the repository or its forge."""
    dropped = LOCATION_VARIABLES | _SETTING_VARIABLES | _TOKENS
    # A token is often repeated, as in GitLab's CI_REPOSITORY_URL.
    tokens = [os.environ[name] for name in _TOKENS if len(os.environ.get(name, "")) >= 8]
    return {
        name: value
        for name, value in os.environ.items()
        if name not in dropped and not any(token in value for token in tokens)
    }


class Git:
    """Git in one directory, with fixed variables and leading options."""

    def __init__(
        self,
        directory: str | Path,
        variables: Mapping[str, str] | None = None,
        options: tuple[str, ...] = (),
        takes_locks: bool = False,
    ) -> None:
        self.directory = directory
        self.variables = clean_variables() if variables is None else variables
        self.options = options
        self._takes_locks = takes_locks

    def using(self, *options: str, **variables: str) -> Git:
        variables = {**self.variables, **variables}
        return Git(self.directory, variables, self.options + options, self._takes_locks)

    @property
    def locking(self) -> Git:
        """For commands that lock the user's index or refs. Killing us must not leave the lock."""
        return Git(self.directory, self.variables, self.options, takes_locks=True)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            with subprocess.Popen(
                ("git", *self.options, *args),
                cwd=self.directory,
                env=self.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=self._takes_locks,
            ) as git:
                try:
                    stdout, stderr = git.communicate(stdin)
                finally:
                    git.terminate()  # If we were interrupted. Git then removes its locks.
            return subprocess.CompletedProcess(git.args, git.returncode, stdout, stderr)
        except OSError as error:
            raise TrimError(
                f"Cannot run git in {self.directory}: {error.strerror}.",
                "Check that git is on PATH and that the directory exists.",
            ) from error

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            raise TrimError(
                f"git {args[0]} failed.",
                "Mend what git reports, then run the command again.",
                os.fsdecode(done.stderr),
            )
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def optional(self, *args: str) -> str | None:
        """The output, or None if git says no."""
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def delete_refs(self, refs: Collection[str]) -> None:
        """Our own refs. The user's hooks are not for these."""
        if refs:
            orders = os.fsencode("".join(f"delete {ref}\n" for ref in refs))
            self.locking.using(*NO_HOOKS).run("update-ref", "--stdin", stdin=orders)

    def run_to_the_end(self, script: str) -> str | None:
        """Run shell lines that no signal to git trim can cut short. Returns the error, if any."""
        import tempfile

        with tempfile.TemporaryFile() as lines, tempfile.TemporaryFile() as errors:
            lines.write(os.fsencode(f"{{\n{script}\n}} </dev/null\n"))
            lines.seek(0)
            shell = subprocess.Popen(
                "sh",
                cwd=self.directory,
                env=self.variables,
                stdin=lines,
                stdout=errors,
                stderr=errors,
                start_new_session=True,
            )
            try:
                shell.wait()
            finally:
                shell.wait()  # After Ctrl-C too: it needs files that are cleaned up next.
            errors.seek(0)
            return os.fsdecode(errors.read()) if shell.returncode else None

    def paths(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The records of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\0")[:-1]
