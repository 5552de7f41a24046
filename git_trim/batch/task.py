"""What is sent to a worker."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from git_trim import __version__
from git_trim.batch.record import Instance, Record
from git_trim.environment import Plugin
from git_trim.environments import load_plugins
from git_trim.errors import TrimError
from git_trim.secrets import Secrets
from git_trim.settings import Settings
from git_trim.trajectory.logs.reading import read_log


@dataclass(frozen=True)
class Task:
    instance: Instance
    settings: Settings
    directory: Path
    grade: bool
    earlier: Record | None = None  # If it holds a result, only the grading is left.

    def new_record(self) -> Record:
        instance = self.instance
        settings = replace(self.settings, jobs=None, no_cache=False)
        inputs = ascii((__version__, instance.version, instance.patch, instance.options, settings))
        digest = hashlib.sha256(inputs.encode()).hexdigest()
        return Record(instance.id, instance.run, digest)

    @contextmanager
    def plugins(self) -> Iterator[list[Plugin]]:
        """The chosen plugins, told which instance this is."""
        plugins = load_plugins(self.settings)
        with ExitStack() as cleanup:
            for plugin in plugins:
                cleanup.callback(plugin.close)
                for key, value in plugin.options.items():
                    plugin.options[key] = value.replace("{instance}", self.instance.id)
                for key, value in self.instance.options:
                    if key in plugin.option_names:
                        plugin.options.setdefault(key, value)
                if "instance" in plugin.option_names and self.instance.log:
                    plugin.options["instance"] = self.instance.id
            yield plugins

    def failed(self, error: str) -> Record:
        record = replace(self.earlier or self.new_record(), error=self.secrets().mask(error))
        with suppress(TrimError):
            record.submitted = record.submitted or self.submitted_patch()
        return record

    def submitted_patch(self) -> str:
        if self.instance.patch:
            return self.instance.patch.decode(errors="surrogateescape")
        return read_log(self.instance.log).patch if self.instance.log else ""

    def secrets(self) -> Secrets:
        return Secrets(self.directory, [*self.settings.test, self.settings.setup])
