import json

import pytest

from git_trim import TrimError
from git_trim.batch.instances import find_instances
from git_trim.git.repository import Repository
from support import Repo

BUG = "0123456789abcdef0123456789abcdef01234567"


def found(tmp_path, files, folder=""):
    Repo(tmp_path).write(files)
    instances = find_instances([str(tmp_path / folder)], None, tmp_path / "out")
    return {instance.name: instance.patch for instance in instances}


def test_swe_bench_layouts(tmp_path):
    predictions = [{"instance_id": "a__b-1", "model_patch": "one"}]
    predictions.append({"instance_id": "a__b-4", "model_patch": None})
    files = {
        "all_preds.jsonl": "\ufeff" + "".join(json.dumps(row) + "\r\n" for row in predictions),
        "trajs/a__b-1.traj": "",
        "trajs/a__b-2/a__b-2.traj.json.xz": "",
        "trajs/a__b-2/a__b-2.patch": "two",
        "trajs/a__b-2/a__b-2.config.json": "",
        "trajs/a__b-3.json": "",
        "trajs/a__b-4.jsonl": "",
        "trajs/patch.diff": "nobody's",
        "logs/a__b-3/patch.diff": "three",
        "logs/a__b-3/report.json": "",
        "results/results.json": "",
        "out/instances/x.traj": "",
    }
    expected = {"a__b-1": b"one", "a__b-2": b"two", "a__b-3": b"three", "a__b-4": None}
    assert found(tmp_path, files) == found(tmp_path, {}, "trajs") == expected


def test_live_kbench_layouts(tmp_path):
    files = {
        f"{BUG}/run_1.json": "",
        f"{BUG}/run_2.json": "",
        f"run_3/{BUG}/original/traj.json": "",
        f"run_3/{BUG}/original/patch.diff": "three",
        "other/traj.json": "",
        "other/patch.txt": "other",
    }
    runs = {f"{BUG}.run_1": None, f"{BUG}.run_2": None, f"{BUG}.run_3": b"three"}
    assert found(tmp_path, files) == {**runs, "other": b"other"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.json": ""}, "no trajectories"),
        ({"one/x.traj": "", "two/x.traj": ""}, "two of x"),
        ({"x.traj": "", "preds.json": "[1]"}, "not a predictions file"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused(tmp_path, files, cause):
    with pytest.raises(TrimError, match=cause):
        found(tmp_path, files)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_branches_ranges_and_lists(sloppy, tmp_path, encoding):
    (tmp_path / "list").write_bytes("\ufeffagent\r\n# later\r\n\r\ngone\r\n".encode(encoding))
    sources = ["agent~1..agent", str(tmp_path / "list")]
    instances = find_instances(sources, Repository(sloppy.path), tmp_path / "out")
    ranges = ["agent~1..agent", "refs/heads/main..agent", "refs/heads/main..gone"]
    assert [instance.revisions for instance in instances] == ranges
