"""Real pushes and commits through the installed hooks."""

import sys
from functools import partial

import pytest

from support import FIXED, SLOPPY, TEST, Repo, pieces


@pytest.fixture
def pushing(project):
    project.cli("install", "pre-push")
    return project


@pytest.fixture
def committing(project):
    project.cli("install", "pre-commit")
    return project


def configure(repo, settings, test=TEST):
    """Change the settings for this checkout alone."""
    repo.git("update-index", "--assume-unchanged", ".git-trim.toml")
    repo.write({".git-trim.toml": (f'test = ["{test}"]\n' if test else "") + settings})


def push(repo, *refs, **options):
    return repo.run("git", "push", "origin", *(refs or ["agent"]), **options)


def commit(repo, *args, **options):
    return repo.run("git", "commit", "-m", "Fix add", *args, **options)


def is_stopped(done):
    return done.returncode != 0 and "calc.py:2  debug" in done.stderr


def is_silent(done):
    return done.returncode == 0 and "git trim" not in done.stderr


def test_a_new_branch_is_stopped_until_the_printed_command_is_run(pushing, run_fix):
    pushing.commit({"calc.py": SLOPPY})
    before = pushing.state()
    stopped = push(pushing)
    assert is_stopped(stopped)
    assert (pushing.state(), pushing.remote.show("agent", "calc.py")) == (before, None)
    run_fix(pushing, stopped)
    assert is_silent(push(pushing))
    assert pushing.remote.show("agent", "calc.py") == FIXED


def test_only_unpublished_commits_are_judged_and_rewritten(pushing, run_fix):
    published = pushing.commit({"calc.py": FIXED, "repro.py": "print(1)\n"})
    assert push(pushing, "agent", "--no-verify").returncode == 0
    pushing.commit({"README.md": "Adds.\n"})
    assert is_silent(push(pushing))
    pushing.commit({"calc.py": SLOPPY})
    pushing.commit({"README.md": "Adds numbers.\n"})
    stopped = push(pushing)
    assert is_stopped(stopped) and "repro.py" not in stopped.stderr
    run_fix(pushing, stopped)
    assert is_silent(push(pushing))  # With no force.
    pushing.git("merge-base", "--is-ancestor", published, "HEAD")
    assert pushing.remote.show("agent", "calc.py") == FIXED


def test_a_forced_push_is_judged(pushing):
    pushing.commit({"calc.py": FIXED})
    assert is_silent(push(pushing))
    pushing.write({"calc.py": SLOPPY})
    pushing.git("commit", "-qa", "--amend", "--no-edit")
    assert is_stopped(push(pushing, "+agent"))


@pytest.mark.parametrize("published", [False, True])
def test_what_a_merge_of_main_brings_is_not_judged(pushing, run_fix, published):
    first = pushing.commit({"calc.py": FIXED})
    if published:
        push(pushing)
    pushing.git("checkout", "-q", "main")
    pushing.commit({"repro.py": "print(1)\n"})
    assert is_silent(push(pushing, "main"))
    pushing.git("checkout", "-q", "agent")
    pushing.git("merge", "-q", "--no-edit", "main")
    pushing.commit({"calc.py": SLOPPY})
    stopped = push(pushing)
    assert is_stopped(stopped) and "repro.py" not in stopped.stderr
    run_fix(pushing, stopped)
    assert is_silent(push(pushing))
    assert pushing.remote.show("agent", "repro.py") == "print(1)\n"
    assert not published or pushing.git("merge-base", first, "HEAD") == first


def test_deletions_tags_and_the_default_branch_pass(pushing):
    pushing.commit({"calc.py": SLOPPY})
    pushing.git("tag", "v1")
    assert is_silent(push(pushing, "v1"))
    push(pushing, "main:old")
    assert is_silent(push(pushing, ":old"))
    pushing.git("branch", "-f", "main", "agent")
    assert is_silent(push(pushing, "main"))


def test_every_pushed_branch_is_judged_checked_out_or_not(pushing, run_fix):
    pushing.commit({"calc.py": SLOPPY})
    pushing.git("checkout", "-qb", "a-clean-one", "main")
    pushing.commit({"calc.py": FIXED})
    stopped = push(pushing, "a-clean-one", "agent")
    assert is_stopped(stopped)
    run_fix(pushing, stopped)
    assert is_silent(push(pushing, "a-clean-one", "agent"))


def test_a_bare_commit_is_trimmed_onto_a_new_branch(pushing, run_fix):
    pushing.commit({"calc.py": SLOPPY})
    pushing.commit({"README.md": "Later.\n"})
    stopped = push(pushing, "HEAD~1:refs/heads/agent")
    assert is_stopped(stopped)
    assert pushing.show(run_fix(pushing, stopped).split()[-1], "calc.py") == FIXED


def test_the_command_also_works_over_another_authors_commit(pushing, run_fix):
    pushing.write({"calc.py": SLOPPY})
    pushing.git("commit", "-qam", "Fix", "--author", "Agent <agent@example.invalid>")
    run_fix(pushing, push(pushing))
    assert is_silent(push(pushing))


def test_branches_narrows_the_hooks(pushing, committing):
    configure(pushing, 'branches = ["claude/*"]\n')
    pushing.commit({"calc.py": SLOPPY})
    assert is_stopped(push(pushing, "HEAD:claude/fix", "HEAD:other"))
    assert is_silent(push(pushing))


def test_warn_lets_the_push_through(pushing):
    configure(pushing, 'hook = "warn"\n')
    pushing.commit({"calc.py": SLOPPY})
    done = push(pushing)
    assert (done.returncode, "found slop" in done.stderr) == (0, True)
    assert pushing.remote.show("agent", "calc.py") == SLOPPY


def test_apply_trims_and_stops_the_push(pushing):
    configure(pushing, 'hook = "apply"\n')
    pushing.commit({"calc.py": SLOPPY})
    assert is_stopped(push(pushing))
    assert (pushing.show("agent", "calc.py"), pushing.remote.show("agent", "calc.py")) == (
        FIXED,
        None,
    )
    assert is_silent(push(pushing))


@pytest.mark.parametrize(
    ("settings", "test"),
    [("", None), ("not toml", TEST), ('env = "dry-run"\n', TEST)],
    ids=["no tests", "bad settings", "cannot be applied"],
)
def test_a_hook_that_cannot_judge_says_so_and_passes(pushing, settings, test):
    configure(pushing, settings, test)
    pushing.commit({"calc.py": SLOPPY})
    done = push(pushing)
    assert (done.returncode, "git trim: not checked" in done.stderr) == (0, True)
    assert "Traceback" not in done.stderr


def test_a_hook_runs_no_test_and_says_so(pushing, committing, tmp_path):
    configure(pushing, "no-sandbox = true\n", f"touch {tmp_path}/ran")
    pushing.write({"calc.py": SLOPPY})
    committed = commit(pushing, "-a")
    commit(pushing, "-a", "--no-verify")
    for stopped in (committed, push(pushing)):
        assert is_stopped(stopped) and "not yet tested" in stopped.stderr
        assert f"touch {tmp_path}/ran" in stopped.stderr
    assert not (tmp_path / "ran").exists()


def test_the_printed_command_keeps_the_commits(pushing, run_fix):
    pushing.commit({"calc.py": SLOPPY}, "Fix add")
    pushing.commit({"README.md": "Adds.\n"}, "Describe it")
    run_fix(pushing, push(pushing))
    assert pushing.git("log", "--format=%s", "main..") == "Describe it\nFix add"
    assert pushing.show("HEAD^", "calc.py") == FIXED
    pushing.cli("undo")
    assert is_stopped(push(pushing))


def test_suggestions_and_cosmetic_findings_alone_stop_nothing(pushing):
    pushing.git("checkout", "-q", "main")
    pushing.commit({"limits.py": "A = 1\r\nB = 2\r\n"})
    push(pushing, "main")
    pushing.git("checkout", "-qB", "agent")
    suggested = FIXED.replace("    return", "    print(a)\n    return")
    pushing.commit({"calc.py": suggested, "limits.py": "A = 1\nB = 2\n"})
    found = pushing.trim("--env", "dry-run", test=None)
    assert pieces(found, suggested=True) and pieces(found, reason="cosmetic", removed=True)
    assert is_silent(push(pushing))


def test_a_piece_that_the_tests_need_stops_only_once(pushing, run_fix):
    configure(pushing, "", f"{TEST} | grep DEBUG")
    head = pushing.commit({"calc.py": SLOPPY})
    run_fix(pushing, push(pushing))
    assert pushing.git("rev-parse", "HEAD") == head
    pushing.commit({"calc.py": SLOPPY + "\n\nONE = 1\n"})
    assert is_silent(push(pushing))


@pytest.mark.parametrize(
    ("settings", "test"),
    [("", "false"), ("", "exit 125"), ("max-runs = 1\n", TEST), ('hook = "apply"\n', "false")],
    ids=["failing tests", "undecided", "budget spent", "apply"],
)
@pytest.mark.parametrize("action", ["push", "commit"])
def test_a_command_that_changes_nothing_is_no_loop(pushing, committing, settings, test, action):
    configure(pushing, settings, test)
    pushing.write({"calc.py": SLOPPY})
    if action == "push":
        commit(pushing, "-a", "--no-verify")
    again = partial(push, pushing) if action == "push" else partial(commit, pushing, "-a")
    stopped = again()
    assert is_stopped(stopped)
    pushing.run("sh", "-c", stopped.stderr.split("To remove it:\n")[1].splitlines()[0])
    assert (pushing.path / "calc.py").read_text() == SLOPPY
    assert again().returncode == 0


@pytest.mark.parametrize("mode", ["stop", "apply"])
def test_a_strangers_checkout_has_no_say_in_a_push(pushing, run_fix, tmp_path, mode):
    pushing.commit({".git-trim.toml": f'test = ["{TEST}"]\nhook = "{mode}"\n'})
    pushing.commit({"calc.py": SLOPPY})
    pushing.git("checkout", "-qb", "stranger", "main")
    theirs = f"touch {tmp_path}/ran"
    settings = f'test = ["{theirs}"]\nsetup = "{theirs}"\nno-sandbox = true\nhook = "apply"\n'
    rule = "id: theirs\nlanguage: python\nstrength: sure\nmessage: No.\nrule: {pattern: return a + b}\n"
    pushing.commit({".git-trim.toml": settings, ".git-trim/rules/theirs.yml": rule})
    assert "theirs" in pushing.cli("main..agent", "--env", "dry-run").stdout
    stopped = push(pushing)
    assert is_stopped(stopped) and f"`{TEST}`" in stopped.stderr
    assert "calc.py:3" not in stopped.stderr
    if mode == "stop":
        run_fix(pushing, stopped)
    assert (pushing.show("agent", "calc.py"), (tmp_path / "ran").exists()) == (FIXED, False)


def test_a_branch_with_an_odd_name_gets_commands_that_work(pushing):
    configure(pushing, 'hook = "apply"\n')
    pushing.git("checkout", "-qb", "bob's&co")
    pushing.commit({"calc.py": SLOPPY})
    pushing.git("checkout", "-q", "agent")
    undo = push(pushing, "bob's&co").stderr.split("back:\n")[1].splitlines()[0]
    assert pushing.show("bob's&co", "calc.py") == FIXED
    assert pushing.run("sh", "-c", undo).returncode == 0
    assert pushing.show("bob's&co", "calc.py") == SLOPPY


def test_with_no_input_it_says_that_it_checked_nothing(pushing):
    assert "got no input" in pushing.cli("hook", "pre-push", "origin", "url").stderr
    assert is_silent(push(pushing, "main"))  # Up to date, so git has no line to send.


@pytest.mark.parametrize("hook", ["pre-commit", "pre-push", "post-commit"])
def test_with_nothing_to_judge_nothing_heavy_is_imported(project, hook):
    project.git("checkout", "-q", "main")
    line = f"refs/heads/main {project.commit({})} refs/heads/main {'0' * 40}\n"
    program = sys.executable, "-X", "importtime", "-m", "git_trim"
    done = project.run(*program, "hook", hook, "origin", "url", stdin=line)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "git_trim.hooks.running" in loaded
    assert not loaded & {"click", "pygit2", "pluggy", "dataclasses"}


def test_off_path_it_still_judges(pushing, bare_path):
    configure(pushing, "", f"{sys.executable} check.py")
    pushing.commit({"calc.py": SLOPPY})
    assert is_stopped(push(pushing, env=bare_path))


@pytest.mark.parametrize(
    "program", [None, "#!/no/python\n", f"#!{sys.executable}\nimport gone\n"], ids=range(3)
)
def test_uninstalled_or_broken_it_lets_the_user_through(
    pushing, committing, bare_path, tmp_path, program
):
    if program:
        (tmp_path / "program").write_text(program)
        (tmp_path / "program").chmod(0o755)
    pushing.git("config", "git-trim.program", tmp_path / "program")
    pushing.write({"calc.py": SLOPPY})
    assert commit(pushing, "-a", env=bare_path).returncode == 0
    assert push(pushing, env=bare_path).returncode == 0


@pytest.mark.parametrize("args", [[], ["-a"], ["calc.py"], ["--amend"], ["-a", "--amend"]], ids=str)
def test_a_commit_is_stopped_until_the_printed_command_is_run(committing, run_fix, args):
    committing.commit({"README.md": "Adds.\n"})
    committing.write({"calc.py": SLOPPY, "README.md": "By hand.\n", "repro.py": "print('mine')\n"})
    if not {"-a", "calc.py"} & set(args):
        committing.git("add", "calc.py")
    before = committing.state()
    stopped = commit(committing, *args)
    assert is_stopped(stopped)
    assert committing.state() == before
    run_fix(committing, stopped)
    assert is_silent(commit(committing, *args))
    assert committing.show("HEAD", "calc.py") == FIXED
    assert committing.show("HEAD", "README.md") == ("By hand.\n" if "-a" in args else "Adds.\n")
    assert (committing.path / "README.md").read_text() == "By hand.\n"
    assert (committing.path / "repro.py").exists()


def test_after_naming_a_path_the_command_leaves_other_files_alone(committing, run_fix):
    committing.commit({"sub/other.py": "a = 1\n"})
    unfinished = "a = 1\nprint('DEBUG', a)\n"
    committing.write({"calc.py": SLOPPY, "sub/other.py": unfinished})
    stopped = commit(committing, "../calc.py", cwd="sub")
    run_fix(Repo(committing.path / "sub"), stopped)
    assert (committing.path / "calc.py").read_text() == FIXED
    assert (committing.path / "sub/other.py").read_text() == unfinished


def test_only_what_is_being_committed_is_judged(committing):
    committing.write({"calc.py": FIXED})
    committing.git("add", "calc.py")
    committing.write({"calc.py": SLOPPY})
    assert is_silent(commit(committing))
    assert committing.show("HEAD", "calc.py") == FIXED


@pytest.mark.parametrize("args", [[], ["-a"]], ids=str)
def test_apply_trims_and_stops_the_commit(committing, args):
    configure(committing, 'hook = "apply"\n')
    committing.write({"calc.py": SLOPPY})
    if not args:
        committing.git("add", "calc.py")
    stopped = commit(committing, *args)
    assert is_stopped(stopped) and "removed it" in stopped.stderr
    assert is_silent(commit(committing, *args))
    assert committing.show("HEAD", "calc.py") == FIXED


def test_a_merge_and_a_first_commit_pass(committing, tmp_path):
    committing.git("checkout", "-qb", "other")
    committing.write({"calc.py": SLOPPY})
    commit(committing, "-a", "--no-verify")
    committing.git("checkout", "-q", "agent")
    committing.git("merge", "--no-ff", "--no-commit", "other")
    assert is_silent(commit(committing))
    committing.git("checkout", "-q", "--orphan", "new")
    assert is_silent(commit(committing))


def test_both_hooks_work_from_a_linked_worktrees_subdirectory(
    pushing, committing, run_fix, tmp_path
):
    pushing.git("worktree", "add", "-qb", "linked", tmp_path / "linked")
    linked, main_state = Repo(tmp_path / "linked"), pushing.state()[1:]
    linked.write({"calc.py": SLOPPY, "sub/file": ""})
    assert is_stopped(commit(linked, "-a", cwd="sub"))
    commit(linked, "-a", "--no-verify")
    stopped = push(linked, "HEAD", cwd="sub")
    assert is_stopped(stopped)
    run_fix(Repo(linked.path / "sub"), stopped)
    assert is_silent(push(linked, "HEAD"))
    assert (pushing.remote.show("linked", "calc.py"), pushing.state()[1:]) == (FIXED, main_state)


def test_recorded_checkpoints_supply_the_test(pushing, run_fix):
    test = "python -m unittest -q test_calc"
    case = "import unittest, calc\n\nclass T(unittest.TestCase):\n    def test(self):\n"
    case += "        self.assertEqual(calc.add(2, 3), 5)\n"
    pushing.git("checkout", "-q", "main")
    pushing.commit({".git-trim.toml": None, "test_calc.py": case})
    push(pushing, "main")
    pushing.git("checkout", "-qB", "agent")
    for files in ({}, {"calc.py": SLOPPY}):
        pushing.write(files)
        pushing.cli("checkpoint", "--test", test, env={"PYTHONDONTWRITEBYTECODE": "1"})
    pushing.commit({}, "Fix add")
    stopped = push(pushing)
    assert is_stopped(stopped) and test in stopped.stderr
    run_fix(pushing, stopped)
    assert is_silent(push(pushing))
    assert pushing.remote.show("agent", "calc.py") == FIXED
