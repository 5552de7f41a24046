"""Completion in the real shells. Bash and zsh complete only at a terminal, so they get one."""

import os
import pty
import select
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
LINES = {
    "git trim --aggr": "git trim --aggressive",
    "git -C . trim unin": "git -C . trim uninstall",
    "git trim main..ag": "git trim main..agent",
    "git trim --format=ht": "git trim --format=html",
    "git trim --log rep": "git trim --log repro.py",
    "git-trim-slop comment --forge gitl": "git-trim-slop comment --forge gitlab",
    "git-trim-slop --format=ma": "git-trim-slop --format=markdown",
    "git trim --review gem": "git trim --review gemini",
    "git trim --env=dry": "git trim --env=dry-run",
    "git trim --drop sugg": "git trim --drop suggested",
    "git trim main -- rep": "git trim main -- repro.py",
    "git-trim-slop --log che": "git-trim-slop --log check.py",
}


@pytest.fixture
def script(sloppy, tmp_path):
    def write(shell):
        if not shutil.which(shell):
            pytest.skip(f"needs {shell}")
        (tmp_path / shell).write_text(sloppy.cli("completion", shell).stdout)
        return tmp_path / shell

    return write


def completed(argv, directory, setup):
    """Type each line and a tab, then have the shell write the line down instead of running it."""
    written = directory.parent / "lines"
    keys = "".join(f"{line}\t\x01echo >>../lines \n" for line in LINES)
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    variables = {**os.environ, "TERM": "vt100"}
    shell = subprocess.Popen(argv, cwd=directory, env=variables, start_new_session=True, **streams)
    os.close(theirs)
    with shell, open(ours, "r+b", buffering=0) as terminal:
        terminal.write(f"{setup}\n{keys}exit\n".encode())
        with suppress(OSError):  # Linux reports a closed terminal as an error.
            while select.select([terminal], [], [], 60)[0] and terminal.read(4096):
                pass
        shell.kill()
    return written.read_text().splitlines()


@pytest.mark.skipif(not BASH_COMPLETION.exists(), reason="needs bash-completion")
def test_bash(sloppy, script):
    setup = f". {BASH_COMPLETION}; . {script('bash')}"
    assert completed(["bash", "--norc", "-i"], sloppy.path, setup) == list(LINES.values())


def test_zsh(sloppy, script):
    setup = f"bindkey -e; autoload compinit; compinit -u; . {script('zsh')}"
    assert completed(["zsh", "-f", "-i"], sloppy.path, setup) == list(LINES.values())


def test_fish(sloppy, script):
    asks = "".join(f"; complete -C '{line}'" for line in LINES)
    done = sloppy.run("fish", "-c", f"source {script('fish')}{asks}")
    offers = [line.split("\t")[0] for line in done.stdout.splitlines()]
    assert offers == [line.split()[-1] for line in LINES.values()], done.stderr
