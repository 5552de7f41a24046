"""kArena's export and CrashFixer's results. All the files here are of our own making."""

import json
import pickle
import sqlite3
import sys
from collections import OrderedDict, deque
from contextlib import closing
from enum import Enum
from types import ModuleType

import pytest

from environments import kgym_server, shell_project
from git_trim import Snapshot, TrimError
from git_trim.batch.instances import find_instances
from git_trim.batch.karena import KArenaChoice
from git_trim.trajectory.logs.reading import read_log
from support import Repo

BUG = "b" * 40
# The tables and columns of kArena's published schema that matter here, and those whose names clash.
TABLES = {
    "syzbot_bugs": "bugId, status, syzkallerRollbackTag, syzbotData",
    "kcache": "bugId, baseCommit, status, storageKey, storageUri, kGymEvaluation",
    "patches": "patchId, patchContent, status",
    "agent_patches": "agentPatchId, patchId, bugId, agentConfigId, baseCommit, status",
    "developer_patches": "patchId, bugId",
    "agent_configurations": "agentConfigId, agent",
    "patch_crash_resolution_evaluations": "agentPatchId, status, kGymEvaluation",
}


@pytest.fixture
def kernel(repo):
    """The base's commit, and patches by name."""
    facts = {"base": repo.commit(kgym_server.KERNEL)}
    for name, text in ("fix", kgym_server.FIXED), ("sloppy", kgym_server.SLOPPY):
        repo.commit({"peek.c": text})
        facts[name] = repo.git("diff", facts["base"]) + "\n"
    return facts


@pytest.fixture
def export(kernel, tmp_path):
    bug = kgym_server.syzbot_bug("a" * 40)
    bug["crashes"][0]["kernel-source-commit"] = kernel["base"]
    rows = {
        "syzbot_bugs": [(BUG, "fixed", "rollback", json.dumps(bug))],
        "patches": [(1, kernel["fix"], "success"), (2, kernel["sloppy"], "success")],
        "developer_patches": [(1, BUG)],
        "agent_configurations": [(1, "mini-swe-agent"), (2, "openhands")],
        "agent_patches": [
            (number, 2, BUG, configuration, "crashCommit", "success")
            for number, configuration in [(7, 1), (8, 1), (9, 2), (10, 1)]
        ],
        "patch_crash_resolution_evaluations": [
            (number, "success", "reproduced" if number == 8 else "notReproduced")
            for number in (7, 7, 8, 9, 10)
        ],
    }
    log = shell_project.mini_swe_agent_log("", "sed -i 's/a/b/' peek.c", "/KBDr/run_kernel")
    folder = tmp_path / "export?#"
    Repo(folder).write({f"agent-patches/agent-patches/{n}/traj.json": log for n in (7, 8, 9, 99)})
    with closing(sqlite3.connect(folder / "karena.db")) as database, database:
        for table, columns in TABLES.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
            for row in rows.get(table, ()):
                database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
    return folder


def runs(folder, **filters):
    instances = find_instances([str(folder)], None, folder / "out", KArenaChoice(**filters))
    return [instance.run for instance in instances]


def test_the_filters_choose_among_the_exported_runs(export):
    assert runs(export) == runs(export / "agent-patches") == ["7", "9"]
    assert runs(export, agent="openhands") == runs(export, configuration=2) == ["9"]
    assert runs(export, evaluation="reproduced") == ["8"]
    assert runs(export, evaluation="any", database=str(export / "karena.db")) == ["7", "8", "9"]
    with pytest.raises(TrimError, match="that fits"):
        runs(export, agent="swe-agent")


def test_an_export_is_trimmed_and_graded_with_the_bugs_in_its_index(export, kernel, repo, tmp_path):
    index = (export / "karena.db").read_bytes()
    with kgym_server.KGymServer(repo, tmp_path / "kgym") as server:
        flags = ["--env", "kgym", f"--env-option=url={server.url}", "--env-option=poll=0.02"]
        done = repo.cli("batch", export, *flags, "--limit", "1", "--grade")
    assert done.returncode == 0, done.stdout + done.stderr
    patch = repo.path / f"trim-batch/instances/{BUG}.7/minimized.patch"
    assert patch.read_text() == kernel["fix"]
    summary = json.loads((repo.path / "trim-batch/summary.json").read_text())
    assert (summary["instances"], summary["equal_to_developer_patch"]["after"]) == (1, 1)
    assert summary["kernel"]["mean_lines"] == {"before": 3, "after": 2}
    assert server.requests[0]["jobWorkers"][1]["reproducer"]["syzkallerLatestTag"] == "rollback"
    assert (export / "karena.db").read_bytes() == index


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("DROP TABLE kcache", "no such table: kcache"),
        ("ALTER TABLE patches RENAME patchContent TO text", "no such column: patchContent"),
        ("DELETE FROM patches", "lacks its row in patches"),
        ("DELETE FROM syzbot_bugs", "lacks its row in syzbot_bugs"),
        ("agent-patches/agent-patches/9/traj.json", "run 9 lacks the file"),
        ("karena.db", "unable to open"),
    ],
)
def test_what_is_missing_stops_the_batch_before_any_search(export, repo, damage, cause):
    if " " in damage:
        with closing(sqlite3.connect(export / "karena.db")) as database, database:
            database.execute(damage)
    else:
        (export / damage).unlink()
    done = repo.cli("batch", export, "--karena-db", export / "karena.db", "--env", "dry-run")
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (repo.path / "trim-batch").exists()


@pytest.fixture
def save_result(tmp_path, monkeypatch):
    """Pickles a tree under CrashFixer's names, which then cannot be imported."""
    networkx = pytest.importorskip("networkx")

    def save(attempts, protocol=pickle.DEFAULT_PROTOCOL):
        module = ModuleType("Kernel_Agent")
        module.History = type("History", (), {"__module__": module.__name__})
        module.Status = Enum("Status", "FINISHED", module=module.__name__)
        history = module.History()
        history.decision_tree = tree = networkx.DiGraph()
        history.others = [module.Status.FINISHED, OrderedDict(a=1), deque([1]), {2}, tmp_path]
        tree.add_node("0", final_git_diff=None)
        for parent, node, diff, is_fix in attempts:
            tree.add_edge(parent, node)
            tree.nodes[node].update(
                final_git_diff=diff, bug_resolved=is_fix, passed_validation=True
            )
        file = tmp_path / f"results/tree_2/gemini__{BUG}_0.pkl"
        file.parent.mkdir(parents=True)
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, module.__name__, module)
            file.write_bytes(pickle.dumps(history, protocol))
        return file

    return save


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_each_path_to_a_fix_is_a_trajectory(save_result, protocol):
    in_a_clone = "--- a/collection_of_linux_repos/linux-7/x.c"
    attempts = [("0", "1", "one", False), ("1", "2", None, None), ("2", "3", in_a_clone, True)]
    file = save_result([*attempts, ("0", "4", "four", True), ("3", "1", "one", False)], protocol)
    assert runs(file.parents[1]) == ["tree_2.path_1", "tree_2.path_2"]
    log = read_log(file.with_name(f"{file.name}#3"))
    assert log.events == [
        Snapshot("one", title="Attempt 1"),
        Snapshot(log.patch, title="Attempt 3"),
    ]
    assert log.patch == "--- a/x.c"
    with pytest.raises(TrimError, match="are 4, 3"):
        read_log(file)


def test_a_folder_of_results_is_trimmed(save_result, kernel, repo):
    file = save_result([("0", "1", kernel["sloppy"], True)])
    repo.git("checkout", "-q", kernel["base"])
    done = repo.cli("batch", file.parents[1], "--env", "dry-run")
    assert done.returncode == 0, done.stdout + done.stderr
    patch = repo.path / f"trim-batch/instances/{BUG}.tree_2.path_1/minimized.patch"
    assert patch.read_text() == kernel["fix"]


def test_a_hostile_pickle_runs_nothing(tmp_path):
    file, mark = tmp_path / "hostile.pkl", tmp_path / "ran"
    file.write_bytes(f"cos\nmkdir\n(V{mark}\ntR.".encode())
    with pytest.raises(TrimError, match="no decision_tree"):
        read_log(file)
    assert not mark.exists()
    pickle.loads(file.read_bytes())
    assert mark.exists()  # So the file was hostile indeed.


@pytest.mark.parametrize("content", [b"", b"\x80\x04\x95", b"not a pickle"])
def test_a_damaged_pickle_is_refused(tmp_path, content):
    (tmp_path / f"model__{BUG}.pkl").write_bytes(content)
    with pytest.raises(TrimError, match="Cannot read CrashFixer's result"):
        runs(tmp_path)
