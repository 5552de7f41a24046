"""A syzbot bug, in kBench's spelling or Live-kBench's."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from git_trim import TrimError
from git_trim_kgym.karena import CRASH_COMMIT, PARENT_COMMIT, bug_in_database, is_a_database

_MAX_FILE_BYTES = 2 << 30
_ARCHITECTURES = {"amd64": "amd64", "i386": "386", "386": "386"}


@dataclass(frozen=True)
class Bug:
    id: str
    titles: tuple[str, ...]
    source: dict[str, str]  # kbuilder's `kernelSource`.
    userspace_image: str
    reproducer: dict[str, str]
    fix: str | None
    cache: dict[str, str] | None = None  # A ready-made build of the unpatched kernel.

    @property
    def commit(self) -> str:
        return self.source["commitId"]


def read_bug(path: Path, instance: str | None, commit: str | None) -> Bug:
    """Read a bug's file, or pick `instance` from a folder, a saved benchmark or kArena's index."""
    if instance and path.is_dir():
        files = [path / f"{instance}.json", path / f"{instance}_0.json"]  # The second is TRIM's.
        path = next(filter(Path.exists, files), files[0])
    try:
        if is_a_database(path):
            return _parse(bug_in_database(path, instance, commit), commit)
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise ValueError("it is larger than 2 GiB")
        return _parse(_pick(json.loads(path.read_bytes()), instance), commit)
    except (OSError, ValueError) as error:
        raise TrimError(
            f"Cannot read the bug in {path}: {getattr(error, 'strerror', None) or error}.",
            "Give a syzbot bug's JSON, with its config and reproducer inline, as the option 'bug'.",
        ) from None


def _pick(document: Any, instance: str | None) -> dict[str, Any]:
    listed = document.get("dataset", [document]) if isinstance(document, dict) else document
    if not isinstance(listed, list) or not all(isinstance(bug, dict) for bug in listed):
        raise ValueError("it is neither a bug nor a list of bugs")
    # A row of the Live-kBench data set holds the bug as a string.
    bugs = [
        {**bug, **json.loads(bug["syzbotData"])} if isinstance(bug.get("syzbotData"), str) else bug
        for bug in listed
    ]
    if instance:
        bugs = [bug for bug in bugs if _field(bug, "id", "bugId") == instance]
    if len(bugs) != 1:
        wanted = f"with the id {instance}" if instance else "and the option 'instance' picks none"
        raise ValueError(f"it holds {len(bugs)} bugs {wanted}")
    return bugs[0]


def _parse(bug: dict[str, Any], commit: str | None) -> Bug:
    crashes = bug.get("crashes")
    if isinstance(crashes, str):  # Some of TRIM's files hold the list as a string of JSON.
        crashes = json.loads(crashes)
    if not crashes or not isinstance(crashes, list) or not isinstance(crashes[0], dict):
        raise ValueError("it has no 'crashes'")
    crash = crashes[0]
    architecture = _field(crash, "architecture") or "amd64"
    if architecture not in _ARCHITECTURES:
        raise ValueError(f"kGym cannot build for the architecture '{architecture}'")
    clang = "clang" in _field(crash, "compiler-description", "compilerDescription")
    link = _needed(crash, "kernel-source-git", "kernelSourceGit")
    source = {
        "gitUrl": re.split(r"/(?:log|commit)/\?id=|/commits/", link)[0],
        "commitId": _commit(bug, crash, commit),
        "kConfig": _needed(crash, "kernel-config-data", "kernelConfig"),
        "arch": _ARCHITECTURES[architecture],
        "compiler": "clang" if clang else "gcc",
        "linker": "ld.lld" if clang else "ld",
    }
    syz_keys = ("syz-reproducer-data", "syzReproducer")
    reproducer = {
        "reproducerType": "log" if _field(crash, *syz_keys) else "c",
        "reproducerText": _needed(crash, *syz_keys, "c-reproducer-data", "cReproducer"),
        "syzkallerCheckout": _field(crash, "syzkaller-commit", "syzkallerCommit"),
        "syzkallerLatestTag": _field(bug, "syzkallerRollbackTag"),
    }
    # syzbot numbers the bugs that share a title: "WARNING in f (2)".
    title = re.sub(r" \(\d+\)$", "", _needed(bug, "title"))
    others = (_field(other, "title") for other in crashes if isinstance(other, dict))
    return Bug(
        id=_needed(bug, "id", "bugId"),
        titles=(title, *filter(None, others)),
        source=source,
        userspace_image=_field(bug, "userspaceImage") or "buildroot.raw",
        reproducer={key: value for key, value in reproducer.items() if value},
        fix=_field(bug, "patch") or None,
        cache=bug.get("readyMadeCache"),
    )


def _commit(bug: dict[str, Any], crash: dict[str, Any], choice: str | None) -> str:
    parent_keys = ("parent_of_fix_commit", "parentOfFixCommit")
    if choice == PARENT_COMMIT or (not choice and _field(bug, *parent_keys)):
        return _needed(bug, *parent_keys)
    if choice == CRASH_COMMIT or not choice:
        return _needed(crash, "kernel-source-commit", "kernelSourceCommit")
    return choice


def _field(record: dict[str, Any], *spellings: str) -> str:
    values = (record.get(key) for key in spellings)
    return next((value for value in values if value and isinstance(value, str)), "")


def _needed(record: dict[str, Any], *spellings: str) -> str:
    value = _field(record, *spellings)
    if value:
        return value
    raise ValueError("it has no " + " or ".join(f"'{key}'" for key in spellings))
