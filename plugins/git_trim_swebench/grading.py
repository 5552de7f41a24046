"""The hidden tests, run and read as the SWE-bench harness does."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from git_trim import TrimError
from git_trim_docker.shell import Shell

_COLUMNS = (
    *("image", "repo", "version", "eval_script", "log_parser", "eval_type"),
    *("FAIL_TO_PASS", "PASS_TO_PASS"),
)
# A file at a time, as a patch from an older image repeats edits that this one has committed.
_APPLY = """
for part in /tmp/parts/*; do
    [ -e "$part" ] || continue
    git apply "$part" || git apply --reverse --check "$part" ||
        patch --batch --forward --fuzz=5 -p1 -i "$part" || exit 1
done
"""


def require_harness() -> None:
    if not find_spec("swebench"):
        raise TrimError(
            "Grading needs the swebench package.", "Run `pip install 'git-trim-slop[swebench]'`."
        )


def load_row(dataset: str, split: str, instance: str) -> dict[str, Any]:
    require_harness()
    from swebench.harness.utils import load_swebench_dataset

    try:
        row = dict(load_swebench_dataset(os.path.expanduser(dataset), split, [instance])[0])
    except Exception as error:  # The loader passes on whatever its many back ends raise.
        raise TrimError(
            f"Cannot read {instance} from the data set {dataset}.",
            "Name a hub id, or a .json, .jsonl or .parquet file, with --env-option dataset=NAME.",
            f"{type(error).__name__}: {error}",
        ) from None
    if missing := [column for column in _COLUMNS if column not in row]:
        raise TrimError(
            f"The data set {dataset} lacks {', '.join(missing)}.",
            "Use one made for swebench 5, such as SWE-bench/SWE-bench_Verified.",
        )
    return row


def grade(shell: Shell, row: dict[str, Any], patch: bytes, timeout: float) -> bool | None:
    """Whether `patch` resolves the instance; None if the run gave no evidence."""
    from swebench import get_eval_report
    from swebench.harness.utils import make_test_spec

    spec = make_test_spec(row)
    parts = filter(bytes.strip, re.split(rb"(?m)^(?=diff --git )", patch))
    shell.put({f"{number:06}": part for number, part in enumerate(parts)}, "/tmp/parts")
    shell.put(evaluation_files(spec), "/")
    never = threading.Event()
    if status := shell.run(["sh", "-c", _APPLY], timeout, never).status:
        return False
    if status is not None:
        status, output = shell.run(["bash", "/eval.sh"], timeout, never)
    if status is None:
        return None
    prediction = {
        "instance_id": spec.instance_id,
        "model_name_or_path": "git-trim",
        "model_patch": patch.decode(errors="replace"),
    }
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "test_output.txt")
        log.write_text(output.decode(errors="replace"), errors="replace")
        report = get_eval_report(spec, prediction, str(log), include_tests_status=True)
    verdict = report[spec.instance_id]
    return None if verdict["infra_failure"] else bool(verdict["resolved"])


def evaluation_files(spec: Any) -> dict[str, bytes]:
    """eval.sh, and the binary files that a patch cannot carry, by their paths from /.

    As in the harness, those files enter the tree just before the tests start.
    """
    from swebench.harness.constants import START_TEST_OUTPUT

    declared = spec.image_assets or {}
    files: dict[str, bytes] = {}
    copying = []
    for asset in *(declared.get("test_patch") or ()), *(declared.get("patch") or ()):
        if asset.get("path") and asset.get("url"):
            name = f"image_assets/{len(files)}"
            files[name] = _download(asset["url"])
            copying.append(f"install -D -m 644 /{name} {shlex.quote(asset['path'])}")
    lines = spec.eval_script.split("\n")
    starts = [number for number, line in enumerate(lines) if START_TEST_OUTPUT in line]
    start = min(starts, default=len(lines))
    files["eval.sh"] = "\n".join([*lines[:start], *copying, *lines[start:]]).encode()
    return files


def _download(url: str) -> bytes:
    import httpx

    try:
        return httpx.get(url, follow_redirects=True, timeout=60).raise_for_status().content
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TrimError(
            f"Cannot download {url}, which the hidden tests need.",
            "Try again with --retry-failed.",
            str(error),
        ) from None
