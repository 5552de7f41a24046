"""Real repositories for tests, and the installed command."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

BROKEN = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
SLOPPY = 'def add(a, b):\n    print("DEBUG add", a, b)\n    return a + b\n'
CHECK = "from calc import add\n\nassert add(2, 3) == 5\n"
TEST = "python check.py"


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.flags = []  # For every call of `trim`.

    @classmethod
    def create(cls, path, *init_options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", *init_options)
        return repo

    def run(self, *argv, cwd="", env=None, stdin="", timeout=180):
        return subprocess.run(
            [str(argument) for argument in argv],
            cwd=self.path / cwd,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
        )

    def git(self, *args, **options):
        done = self.run("git", *args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.removesuffix("\n")

    def write(self, files):
        """Write text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="checkpoint"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def start(self, files):
        """Commit the base on `main`, then switch to a new branch, `agent`."""
        self.commit({".gitignore": "__pycache__/\n", **files}, "base")
        self.git("checkout", "-q", "-b", "agent")

    def start_sloppy_branch(self):
        self.start({"calc.py": BROKEN, "check.py": CHECK})
        self.commit({"repro.py": "from calc import add\n\nprint(add(2, 3))\n"})
        self.commit({"calc.py": SLOPPY}, "Fix add")

    def show(self, revision, path):
        """A file's text in a commit, or None."""
        done = self.run("git", "show", f"{revision}:{path}")
        return None if done.returncode else done.stdout

    def cli(self, *args, **options):
        done = self.run("git-trim", *args, **options)
        assert "Traceback (most recent call last)" not in done.stderr or done.returncode == 2
        assert "git_trim/cli/" not in done.stderr, done.stderr
        return done

    def trim(self, *args, test=TEST, status=0, **options):
        """Run with --json, expect the exit status, and return the document."""
        done = self.cli(
            "--json", *(("--test", test) if test else ()), *self.flags, *args, **options
        )
        assert done.returncode == status, done.stderr or done.stdout
        return json.loads(done.stdout)

    def state(self):
        """All that a proposal must leave alone: branches, index and files."""
        files = {
            path: os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in self.path.rglob("*")
            if ".git" not in path.parts and (path.is_symlink() or path.is_file())
        }
        refs = self.git("for-each-ref", "refs/heads", "refs/tags")
        return refs, self.git("ls-files", "--stage"), files


def pieces(document, **wanted):
    """The document's pieces that have the given field values."""
    return [p for p in document["pieces"] if all(p[key] == value for key, value in wanted.items())]


def notes(document, kind):
    return [note["text"] for note in document["notes"] if note["kind"] == kind]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")
