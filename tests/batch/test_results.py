"""What a batch stores: no secrets, the same in any locale, and what release 0.1.0 wrote."""

import json

from git_trim.batch.folder import Folder
from git_trim.batch.record import Instance
from git_trim.batch.summary import summarise
from support import SLOPPY, TEST, needs

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def stored(repo):
    files = (path for path in (repo.path / "trim-batch").rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files)


def test_an_ascii_locale_changes_nothing(sloppy, tmp_path):
    sloppy.git("checkout", "-q", "-b", "größe")
    sloppy.commit({"calc.py": f"{SLOPPY}\n\nUNIT = 'µ'\n"})
    (tmp_path / "list").write_text("größe\n", encoding="utf-16")
    done = sloppy.cli("batch", tmp_path / "list", "--test", TEST, env=ASCII_LOCALE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\\u" not in done.stdout
    row = json.loads((sloppy.path / "trim-batch/predictions.jsonl").read_text())
    assert "+UNIT = 'µ'" in row["model_patch"]


def test_no_secret_is_stored_with_a_result_or_with_an_error(sloppy):
    sloppy.git("checkout", "-q", "-b", "broken")
    sloppy.commit({"calc.py": "raise SystemExit(1)\n"})
    sloppy.write({".git/info/exclude": ".env\n", ".env": "TOKEN=from-the-file\n"})
    test = f"cat .env | cut -d= -f2; DB=postgres://app:hunter2@db/x {TEST}"
    done = sloppy.cli("batch", "agent", "broken", "--test", test, "--json")
    assert list(json.loads(done.stdout)["failed"]) == ["broken"]
    everything = stored(sloppy).decode() + done.stdout + done.stderr
    assert "postgres://app:***@db/x" in everything
    assert "hunter2" not in everything and "from-the-file" not in everything


def test_a_record_of_the_first_release_opens_whole(tmp_path):
    patch = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\n"
    result = {"schema": 1, "status": "clean", "runs": 2, "original_patch": patch, "patch": patch}
    fields = {"id": "a__b-1", "run": "", "inputs": "0" * 64, "submitted": patch, "result": result}
    fields |= {"error": None, "resolved_before": True, "resolved_after": True}
    fields |= {"developer_patch": patch}
    Folder(tmp_path).write_json("instances/a__b-1/record.json", {"schema": 1, **fields})
    record = Folder(tmp_path).load(Instance("a__b-1"))
    assert vars(record).items() >= fields.items()
    assert summarise([record], 1)["equal_to_developer_patch"] == {"before": 1, "after": 1}


@needs("scb-check")
def test_slopcodebench_scores_the_touched_files_before_and_after(sloppy):
    done = sloppy.cli("batch", "agent", "--test", TEST)
    assert "Verbosity" in done.stdout and "Erosion" in done.stdout
    record = json.loads((sloppy.path / "trim-batch/instances/agent/record.json").read_text())
    assert [record["scores"][when]["total_loc"] for when in ("before", "after")] == [5, 2]
