"""Proposals, --apply, --branch, --output and undo on commits."""

import subprocess

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, TEST, needs


def hook(repo, name, script):
    path = repo.path / ".git/hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def refused(repo, *args, **options):
    """The error's text, once it is plain that nothing changed."""
    before = repo.state()
    error = repo.trim(*args, status=2, **options)["error"]
    assert repo.state() == before
    return " ".join(error.values())


def loose_objects(repo):
    return int(repo.git("count-objects").split()[0])


def test_a_proposal_is_one_commit_on_the_base_and_changes_nothing_else(sloppy):
    for name in ("post-checkout", "reference-transaction", "post-index-change", "commit-msg"):
        hook(sloppy, name, f"touch {sloppy.path}/fired")
    sloppy.write({"calc.py": "unsaved\n", "mine.txt": "mine\n"})
    before, objects = sloppy.state(), loose_objects(sloppy)
    document = sloppy.trim()
    assert (sloppy.state(), loose_objects(sloppy)) == (before, objects + 3)
    assert sloppy.git("rev-parse", f"{document['commit']}^") == document["base"]
    assert document["commit"] in sloppy.git("for-each-ref", "refs/trim")
    assert document["lines"] == {"before": 6, "after": 2}


def test_apply_then_undo_is_the_identity_even_after_a_collection(sloppy):
    sloppy.write({"check.py": CHECK + "# unsaved\n", "mine.txt": "mine\n"})
    before = sloppy.state()
    document = sloppy.trim("--apply")
    assert sloppy.git("rev-parse", "HEAD") == document["commit"]
    assert sloppy.git("rev-parse", "ORIG_HEAD") == document["head"]
    assert sloppy.git("status", "--porcelain") == " M check.py\n?? mine.txt"
    assert (sloppy.path / "calc.py").read_text() == FIXED
    sloppy.git("reflog", "expire", "--expire=now", "--all")
    sloppy.git("gc", "-q", "--prune=now")
    assert sloppy.cli("undo").returncode == 0
    assert sloppy.state() == before
    assert "nothing to undo" in sloppy.cli("undo").stderr


def test_undo_goes_back_one_apply_at_a_time_and_never_over_new_work(sloppy):
    first = sloppy.trim("--apply")
    sloppy.commit({"calc.py": SLOPPY})
    assert first["head"][:12] in sloppy.cli("undo").stderr
    second = sloppy.trim("--apply")
    sloppy.cli("undo")
    assert sloppy.git("rev-parse", "HEAD") == second["head"]
    sloppy.git("reset", "-q", "--hard", "HEAD^")
    sloppy.cli("undo")
    assert sloppy.git("rev-parse", "HEAD") == first["head"]


def test_the_commit_keeps_the_author_the_telling_message_and_the_trailers(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.write({"repro.py": "print(1)\n"})
    repo.git("add", ".")
    author = ("--author", "Claude <noreply@anthropic.com>", "--date", "2020-02-02T02:02:02+0530")
    repo.git("commit", "-qm", "Add a repro script\n\nChange-Id: I1\nRefs: 7", *author)
    repo.commit({"calc.py": SLOPPY}, "Fix add\n\nIt subtracted.\n\nChange-Id: I2\nRefs: 7")
    repo.commit({"README.md": "Adds.\n"}, "checkpoint 3")
    repo.trim("--apply")
    assert repo.git("log", "-1", "--format=%an %aI%n%B") == (
        "Claude 2020-02-02T02:02:02+05:30\nFix add\n\nIt subtracted.\n\n"
        "Change-Id: I1\nRefs: 7\nCo-authored-by: Test <test@example.invalid>\n"
    )


@pytest.mark.parametrize("struggle", ["Try a plus", "fix: make the tests pass", "Another go"])
def test_a_subject_about_the_struggle_does_not_lead(repo, struggle):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit({"README.md": "Adds.\n"}, "Make add return the sum")
    repo.commit({"calc.py": SLOPPY}, struggle)
    message = repo.git("log", "-1", "--format=%B", repo.trim()["commit"])
    assert message == f"Make add return the sum\n\n* {struggle}\n"


def test_branch_and_output_leave_the_current_branch_alone(sloppy, tmp_path):
    head = sloppy.git("rev-parse", "HEAD")
    sloppy.trim("--branch", "tidy", "--output", tmp_path / "tidy.patch", "-m", "Mine")
    assert sloppy.git("rev-parse", "HEAD") == head
    assert sloppy.git("log", "--format=%s", "main..tidy") == "Mine"
    sloppy.git("checkout", "-q", "main")
    sloppy.git("apply", "--index", tmp_path / "tidy.patch")
    assert sloppy.git("write-tree") == sloppy.git("rev-parse", "tidy^{tree}")
    assert "exists" in refused(sloppy, "main..agent", "--branch", "tidy")


def test_a_branch_that_is_not_checked_out(sloppy):
    sloppy.git("checkout", "-q", "main")
    before = sloppy.state()
    assert sloppy.trim("main..agent", "--apply")["next_command"] == "git trim undo agent"
    assert sloppy.show("agent", "calc.py") == FIXED
    sloppy.cli("undo", "agent")
    assert sloppy.state() == before


def test_a_detached_head(sloppy):
    sloppy.git("checkout", "-q", "--detach")
    sloppy.trim("--apply")
    assert (sloppy.show("HEAD", "calc.py"), sloppy.show("agent", "calc.py")) == (FIXED, SLOPPY)


@pytest.mark.parametrize("staged", [False, True])
def test_uncommitted_work_in_a_trimmed_file_is_never_overwritten(sloppy, staged):
    sloppy.write({"repro.py": "mine\n"})
    if staged:
        sloppy.git("add", ".")
    assert "repro.py" in refused(sloppy, "--apply")


def test_nor_is_an_ignored_file_that_undo_would_replace(sloppy):
    sloppy.trim("--apply")
    sloppy.write({".git/info/exclude": "repro.py\n", "repro.py": "mine\n"})
    assert sloppy.cli("undo").returncode == 2
    assert (sloppy.path / "repro.py").read_text() == "mine\n"


def test_a_branch_that_moves_during_the_search_is_left_alone(sloppy):
    commit = f"git --git-dir={sloppy.path}/.git commit -q --allow-empty -m meanwhile"
    document = sloppy.trim("--apply", "--no-sandbox", test=f"{commit}; {TEST}", status=2)
    assert "moved" in document["error"]["cause"]
    assert sloppy.git("log", "-1", "--format=%s") == "meanwhile"


def test_the_default_branch_and_other_authors_need_force(sloppy):
    sloppy.git("commit", "-q", "--amend", "--no-edit", "--author", "Other <other@example.invalid>")
    assert "--force" in refused(sloppy, "--apply")
    sloppy.git("commit", "-q", "--amend", "--no-edit", "--reset-author")
    sloppy.git("branch", "-M", "main")
    assert "--force" in refused(sloppy, "HEAD~2", "--apply")
    sloppy.trim("HEAD~2", "--apply", "--force")
    assert sloppy.show("main", "calc.py") == FIXED


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_an_unfinished_operation_is_refused(sloppy, operation):
    sloppy.git("checkout", "-q", "main")
    sloppy.commit({"calc.py": "conflict\n"})
    sloppy.git("checkout", "-q", "agent")
    sloppy.run("git", operation, "main")
    assert f"git {operation} --abort" in refused(sloppy, "main..agent", "--apply", "--force")


def test_a_rewrite_runs_the_hooks_and_copies_the_notes_that_a_rebase_would(sloppy, tmp_path):
    hook(sloppy, "pre-rebase", "exit 1")
    assert "pre-rebase" in refused(sloppy, "--apply")
    hook(sloppy, "pre-rebase", "echo chatter")
    hook(sloppy, "commit-msg", 'printf "\\nReviewed: yes\\n" >>"$1"')
    hook(sloppy, "post-rewrite", f'(echo "$1"; cat) >{tmp_path}/rewritten')
    sloppy.git("config", "notes.rewriteRef", "refs/notes/commits")
    sloppy.git("notes", "add", "-m", "a note")
    document = sloppy.trim("--apply")
    assert "Reviewed: yes" in sloppy.git("log", "-1", "--format=%B")
    assert sloppy.git("notes", "show") == "a note"
    assert (tmp_path / "rewritten").read_text().startswith("rebase\n")
    assert f"{document['head']} {document['commit']}" in (tmp_path / "rewritten").read_text()
    assert "trim" in sloppy.git("reflog", "-1")


@needs("ssh-keygen")
def test_signing(sloppy, tmp_path):
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True
    )
    for key, value in {
        "commit.gpgsign": "yes",
        "gpg.format": "ssh",
        "user.signingkey": "/none",
    }.items():
        sloppy.git("config", key, value)
    refused(sloppy, "--apply")
    sloppy.git("config", "user.signingkey", tmp_path / "key")
    sloppy.trim("--apply")
    assert "BEGIN SSH SIGNATURE" in sloppy.git("cat-file", "commit", "HEAD")


def test_a_proposal_needs_no_identity(sloppy, sealed):
    (sealed / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert sloppy.trim()["status"] == "trimmed"


def test_dry_run_says_what_it_is_and_cannot_be_applied(sloppy):
    document = sloppy.trim("--env", "dry-run", test=None)
    assert sloppy.show(document["commit"], "calc.py") == FIXED
    assert "structure only" in document["notes"][0]["text"]
    assert "cannot be applied" in refused(sloppy, "--env", "dry-run", "--apply")
