"""The output folder. Each file appears whole or not at all, so a kill loses nothing."""

from __future__ import annotations

import fcntl
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from git_trim.batch.record import Instance, Record
from git_trim.errors import TrimError

SCHEMA = 1
_MARK = ".git-trim-batch"


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    path.mkdir(parents=True, exist_ok=True)
    if not (path / _MARK).exists() and any(path.iterdir()):
        raise TrimError(
            f"{path} holds files that are not a batch's.", "Give --output a new or empty folder."
        )
    with open(path / _MARK, "a") as mark:
        try:
            fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TrimError(
                f"Another batch is writing to {path}.", "Wait for it, or give another --output."
            ) from None
        folder = Folder(path)
        folder.write(".gitignore", "*\n")  # Results are not for an agent's next `git add -A`.
        yield folder


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def load(self, instance: Instance) -> Record | None:
        path = self.path / _place(instance) / "record.json"
        try:
            fields = json.loads(path.read_bytes())
            schema = fields.pop("schema")
            if schema != SCHEMA:
                raise TrimError(
                    f"{path} has schema {schema!r}; this release reads {SCHEMA}.",
                    "Upgrade git trim, or give another --output.",
                )
            return Record(**fields)
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return None

    def save(self, instance: Instance, record: Record) -> None:
        place = _place(instance)
        (self.path / place / "record.json").unlink(missing_ok=True)
        if record.result:
            self.write(f"{place}/minimized.patch", record.patch)
            self.write_json(f"{place}/result.json", record.result)
        else:
            for name in ("minimized.patch", "result.json"):
                (self.path / place / name).unlink(missing_ok=True)
        self.write_json(f"{place}/record.json", {"schema": SCHEMA, **vars(record)})

    def write_predictions(self, records: Sequence[Record], model: str) -> None:
        """One file per run, as the harness takes one patch per instance."""
        for run in {record.run for record in records}:
            rows = (
                {"instance_id": record.id, "model_name_or_path": model, "model_patch": record.patch}
                for record in records
                if record.run == run
            )
            name = f"predictions.{run}.jsonl" if run else "predictions.jsonl"
            self.write(name, "".join(json.dumps(row) + "\n" for row in rows))

    def write_json(self, name: str, document: object) -> None:
        self.write(name, json.dumps(document, indent=1) + "\n")

    def write(self, name: str, text: str) -> None:
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.part")
        draft.write_bytes(text.encode(errors="surrogateescape"))
        draft.replace(path)


def _place(instance: Instance) -> str:
    name = quote(instance.name, safe="", errors="surrogateescape")
    return "instances/" + (name if name.strip(".") else name.replace(".", "%2E"))
