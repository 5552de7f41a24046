"""Runners that git trim knows by name alone. Their exit status and JUnit reports are read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_trim.testing.runners.base import C_SUFFIXES, Runner, Tally, total, without_interpreter


class Named(Runner):
    def __init__(self, commands: str, suffixes: str = "", manifests: str = "") -> None:
        self.commands = commands.split(", ")
        self.name = self.commands[0]
        self.suffixes = suffixes.split()
        self.manifests = manifests.split()


class Rspec(Named):
    def read(self, output: str) -> Tally | None:
        summaries = " ".join(re.findall(r"(?m)^\d+ examples?, \d+ failures?.*", output))
        if not summaries:
            return None
        failures = total(r"(\d{1,9}) (?:failure|error)", summaries)
        examples = total(r"(\d{1,9}) example", summaries) - total(r"(\d{1,9}) pending", summaries)
        return Tally(pass_count=max(examples - failures, 0), fail_count=failures)


class Kernel(Named):
    """Live-kBench's test. It exists only in that benchmark's containers."""

    has_telling_status = False  # It also fails when its infrastructure does.

    def read(self, output: str) -> Tally | None:
        return Tally(pass_count=1) if "No crash reproduced" in output else None


class ProjectScript(Runner):
    """A project's own way into its tests, such as `runtests.py`."""

    name = "script"

    def is_started_by(self, words: Sequence[str]) -> bool:
        script = without_interpreter(words)
        pattern = r"(?:\S*/)?(?:run[_-]?tests?(?:\.\w+)?|(?:bin|scripts?)/(?:doc)?tests?(?:\.sh)?)"
        is_a_file = bool(script) and (len(script) < len(words) or "/" in script[0])
        return is_a_file and bool(re.fullmatch(pattern, script[0]))


OTHERS: Sequence[Runner] = (
    Rspec("rspec, rails test", ".rb .erb", "Gemfile"),
    Named("phpunit, pest", ".php", "composer.json"),
    Named("dotnet test", ".cs .fs"),
    Named("swift test", ".swift .c .h .m", "Package.swift"),
    Named("mix test", ".ex .exs", "mix.exs"),
    Named("dart test, flutter test", ".dart", "pubspec.yaml"),
    Named("zig build test", ".zig .c .h", "build.zig"),
    Named("stack test, cabal test", ".hs"),
    Named("ctest, meson test", " ".join(C_SUFFIXES)),
    # These may test anything.
    Named("bazel test, bats, prove"),
    Kernel("run_kernel"),
    ProjectScript(),
)
