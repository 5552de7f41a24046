"""One warm container, put back in order between candidates."""

from __future__ import annotations

import io
import posixpath
import re
import stat
import tarfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from git_trim import Answer, Candidate, Command, FileState, Git, Outcome, TrimError, Worker
from git_trim_docker.ledger import Ledger
from git_trim_docker.shell import OWN_FOLDER, ContainerLost, Shell, for_each, quote

if TYPE_CHECKING:
    from git_trim_docker.environment import DockerEnvironment

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_SUBMODULE = 0o160000
_REPORT = f"{OWN_FOLDER}/junit.xml"
_PREPARE = """
[ -d "$0" ] || mkdir -p "$0"
cd "$0" || exit 125
export GIT_TRIM_JUNIT="$1" PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} $2"
export PYTHONHASHSEED="${PYTHONHASHSEED-0}"
shift 2
exec "$@"
"""
_KILLED = 137  # As by the memory limit, which is no fault of a candidate's.
_TOOL_CACHE = re.compile(r"/(\.pytest_cache|\.hypothesis|pytest-of-[^/]*)$")
_ARCHIVE_BYTES = 16 << 20
_RAW = "surrogateescape"
# Commands that spoil this many containers in a row will spoil them all: a ledger is then a waste.
_SPOILED_LIMIT = 2


class DockerWorker(Worker):
    _candidate: Candidate

    def __init__(self, environment: DockerEnvironment) -> None:
        self._environment = environment
        self._context = environment.context
        self._workdir = environment.workdir
        self._shell: Shell | None = None
        self._ledger: Ledger | None = None
        self._tree = ""
        self._spoiled = 0
        self._seen_lines: set[str] = set()
        self._ran_a_new_line = False

    def load(self, candidate: Candidate, fresh: bool) -> None:
        self._candidate = candidate
        if self._shell and self._ledger and not fresh:
            with suppress(ContainerLost):
                if self._switch(self._shell, self._ledger):
                    self._spoiled = 0
                    return
            self._spoiled += 1
        self._replace_container(reusable=not fresh and self._spoiled < _SPOILED_LIMIT)

    def run(self, command: Command) -> Outcome:
        if self._shell is None:
            return Outcome(Answer.UNDECIDED, "The container has stopped.")
        self._ran_a_new_line |= command.line not in self._seen_lines
        self._seen_lines.add(command.line)
        try:
            return self._run(self._shell, command, self._context.subdirectory)
        except ContainerLost as error:
            self.close()
            return Outcome(Answer.UNDECIDED, str(error))

    def close(self) -> None:
        if self._shell:
            self._shell.close()
        self._shell = self._ledger = None

    def _run(self, shell: Shell, command: Command, subdirectory: str) -> Outcome:
        directory = posixpath.join(self._workdir, subdirectory)
        # Saying "no limit" too, so that a project's own -x hides no test.
        pytest_options = f"--junitxml={_REPORT} --maxfail={1 if command.fail_fast else 0}"
        prepare = [directory, _REPORT, "" if "no:junitxml" in command.line else pytest_options]
        argv = ["sh", "-c", _PREPARE, *prepare, *self._environment.argv(command)]
        status, raw = shell.run(argv, command.timeout, command.cancelled)
        output = raw.decode(errors="replace")
        report = shell.ask(f"if [ -e {_REPORT} ]; then cat {_REPORT}; rm -f {_REPORT}; fi")
        if status is None or status == _KILLED:
            return Outcome(Answer.UNDECIDED, output, directory=self._workdir)
        answer, junit = Outcome.answer_for(command, status), [report] if report else []
        left_files = not command.is_baseline or self._has_leftovers()
        return Outcome(answer, output, status, junit, self._workdir, left_files)

    def _has_leftovers(self) -> bool:
        if self._ledger is None or self._environment.reused_paths:
            return True
        new, damaged = self._ledger.strays(thorough=False)
        return bool(damaged) or not all(map(_TOOL_CACHE.search, new))

    def _replace_container(self, reusable: bool) -> None:
        if self._shell:  # The environment waits for this when it closes.
            threading.Thread(target=self._shell.close, daemon=True).start()
        self._shell = self._ledger = None
        self._shell = shell = self._environment.open_shell()
        candidate = self._candidate
        # The image may hold a copy of the base or of the tip, with files that must go.
        either = [*candidate.changes(), *candidate.changes(self._context.head)]
        self._remove_absent(shell, [file for file in either if not file.mode])
        if self._environment.image_holds_base:
            self._write(shell, candidate.changes(), [])
        else:
            self._send(shell, candidate.changes(_EMPTY_TREE))
        self._tree = candidate.tree
        if setup := self._context.setup:
            outcome = self._run(shell, Command(setup, self._environment.default_timeout), "")
            if outcome.answer is not Answer.PASS:
                raise TrimError(
                    f"The setup command failed in the container: {setup}",
                    "If it downloads anything, pass --env-option network=bridge.",
                    outcome.output,
                )
        if reusable:
            self._ledger = Ledger(shell, self._workdir, self._environment.reused_paths)
        self._ran_a_new_line = False

    def _remove_absent(self, shell: Shell, files: Sequence[FileState]) -> None:
        """With the folders that this empties: Python would import one as a package."""
        self._write(shell, files, [])
        folders = {posixpath.dirname(file.path) for file in files} - {""}
        prune = 'for f in {words}; do rmdir -- "$f/__pycache__"; rmdir -p -- "$f"; done 2>/dev/null'
        shell.ask(f"{for_each(prune, map(quote, folders))}; :")

    def _switch(self, shell: Shell, ledger: Ledger) -> bool:
        """Undo what commands did, and write the files that differ. False if that cannot be done."""
        strays = ledger.strays(thorough=self._ran_a_new_line)
        self._ran_a_new_line = False
        files = {self._place(file): file for file in self._candidate.changes(self._tree)}
        if damaged := strays.damaged - files.keys():
            tracked = {self._place(file): file for file in self._candidate.changes(_EMPTY_TREE)}
            if not damaged <= tracked.keys():
                return False
            files |= {place: tracked[place] for place in damaged}
        if any(file.mode == _SUBMODULE for file in files.values()):
            return False
        emptied = ledger.forget(place for place, file in files.items() if not file.mode)
        self._write(shell, list(files.values()), [*strays.new, *emptied])
        ledger.record([place for place, file in files.items() if file.mode])
        self._tree = self._candidate.tree
        return True

    def _write(self, shell: Shell, files: Sequence[FileState], leftovers: Sequence[str]) -> None:
        places = [self._place(file) for file in files]
        # Python trusts bytecode whose source has the same size and the same whole-second time.
        bytecode = [
            quote(f"{folder}/__pycache__/{name.removesuffix('py')}") + "*"
            for folder, name in map(posixpath.split, [*leftovers, *places])
            if name.endswith(".py")
        ]
        doomed = [*map(quote, [*leftovers, *places]), *bytecode]
        shell.ask(f"(set -e; {for_each('rm -rf {words}', doomed)})")
        self._send(shell, [file for file in files if file.mode])

    def _send(self, shell: Shell, files: Iterable[FileState]) -> None:
        buffer = io.BytesIO()
        for file in files:
            if file.mode == _SUBMODULE:
                self._send_submodule(shell, file)
                continue
            member, content = tarfile.TarInfo(file.path), self._candidate.read(file)
            if stat.S_ISLNK(file.mode):
                member.type, member.linkname = tarfile.SYMTYPE, content.decode(errors=_RAW)
                content = b""
            member.size, member.mode = len(content), stat.S_IMODE(file.mode)
            buffer.write(member.tobuf(tarfile.GNU_FORMAT, "utf-8", _RAW))
            buffer.write(content + bytes(-len(content) % tarfile.BLOCKSIZE))
            if buffer.tell() > _ARCHIVE_BYTES:
                self._flush(shell, buffer)
        if buffer.tell():
            self._flush(shell, buffer)

    def _flush(self, shell: Shell, buffer: io.BytesIO) -> None:
        shell.unpack(buffer.getvalue() + bytes(2 * tarfile.BLOCKSIZE), self._workdir)
        buffer.seek(0)
        buffer.truncate()

    def _send_submodule(self, shell: Shell, file: FileState) -> None:
        checkout = self._context.root / file.path
        if (checkout / ".git").exists():
            shell.unpack(Git(checkout).run("archive", file.object_id), self._place(file))

    def _place(self, file: FileState) -> str:
        if {"..", ""} & set(file.path.split("/")):
            raise TrimError(f"The tree holds an unsafe path: {file.path!r}.", "Run `git fsck`.")
        return posixpath.join(self._workdir, file.path)
