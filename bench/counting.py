"""Counting test runs from outside a tool, without changing what its commands say.

Stand-ins for the interpreters and build tools go first on the path. Each writes down a checksum
of the files that the branch touches and its own arguments, then becomes the real program.
"""

from __future__ import annotations

import collections
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_PROGRAMS = ("python", "python3", "pytest", "node", "cargo", "make")
# A stand-in leaves the path before it hands over, so that what a test starts is not counted.
_STAND_IN = """\
#!/bin/sh
if ! [ . -ef {repo} ]; then
    tree=$(cksum -- {paths} 2>/dev/null | cksum)
    printf '%s ' {program} "$@" >{records}/"$tree.$$"
fi
PATH=:$PATH
while case $PATH in *:{programs}:*) true ;; *) false ;; esac; do
    PATH=${{PATH%%:{programs}:*}}:${{PATH#*:{programs}:}}
done
PATH=${{PATH#:}}
exec {program} "$@"
"""
# A tool may add arguments that name a new report file each time.
_ABSOLUTE_PATH = re.compile(r"(?<=[\s=])/\S+")


@dataclass(frozen=True)
class Count:
    runs: int
    starts: tuple[float, ...]  # When each command began, in order.


class RunCounter:
    def __init__(self, folder: Path, repo: Path, paths: Iterable[str]) -> None:
        self.programs = folder / "programs"
        self.records = folder / "records"
        self.programs.mkdir(parents=True)
        self.records.mkdir()
        values = {
            "repo": shlex.quote(str(repo)),
            "paths": shlex.join(paths),
            "records": shlex.quote(str(self.records)),
            "programs": shlex.quote(str(self.programs)),
        }
        for program in _PROGRAMS:
            (self.programs / program).write_text(_STAND_IN.format(program=program, **values))
            (self.programs / program).chmod(0o755)

    def counted(self, command: str) -> str:
        """A command that sets its own path needs the stand-ins put back in front."""
        return command.replace("export PATH=", f"export PATH={shlex.quote(str(self.programs))}:", 1)

    def take(self) -> Count:
        """The count since the last call.

        All the commands started on one tree are one run, in whatever order and however few.
        Starting the same command on the same tree again, as a final check does, is another.
        """
        commands: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        starts = []
        for record in self.records.iterdir():
            commands[record.stem][_ABSOLUTE_PATH.sub("", record.read_text())] += 1
            starts.append(record.stat().st_mtime)
            record.unlink()
        return Count(sum(max(seen.values()) for seen in commands.values()), tuple(sorted(starts)))
