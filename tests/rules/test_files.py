"""Which files are scratch, and which are protected."""

import pytest

from git_trim.change.model import LineRange
from rule_examples import NO_SUGGESTIONS, planned

SCRIPT = "import calc\n\nprint(calc.add(1, 2))\n"
CALC = "def add(a, b):\n    return a + b\n"
PROJECT = {"calc.py": CALC, "tests/test_calc.py": "def test_a():\n    pass\n", "docs/a.md": "A\n"}


def judged(repo, new, message="wip", project=PROJECT, commands=(), **settings):
    """By new path: the strength of its scratch finding, else why it is protected, else None."""
    repo.start({"rate.py": "RATE = 1\n", **project})
    repo.commit({"rate.py": "RATE = 2\n", **new}, message)
    with planned(repo, commands, rules=NO_SUGGESTIONS, **settings) as plan:
        found = {piece.path: why.reason for piece, why in plan.protected.items()}
        found |= {f.pieces[0].path: f.strength for f in plan.findings if f.rule == "scratch"}
        return {path: found.get(path) for path in new}


def test_throw_away_files_are_sure_whatever_the_commit_is_for(repo):
    scripts = (
        "repro.py test_issue.py test_edge_cases.py debug_add.py verify_fix.py try.sh tmp_sum.py"
    )
    others = "calc.py.bak NOTES.md FIX_SUMMARY.md output.txt run.log scratch/data.json"
    new = dict.fromkeys([*scripts.split(), *others.split(), "examples/debug_issue.py"], SCRIPT)
    new |= {"calc_old.py": CALC, "tests/test_calc.py.orig": PROJECT["tests/test_calc.py"]}
    new["reproduce_bug.py"] = f"import click\n{SCRIPT}"
    assert judged(repo, new, "Double the rate") == dict.fromkeys(new, "sure")


@pytest.mark.parametrize(("message", "strength"), [("Step 3", "sure"), ("Double it", "suggested")])
def test_a_name_that_may_be_a_tools_needs_a_commit_with_no_purpose(repo, message, strength):
    new = dict.fromkeys(
        ["check_sum.py", "test_rounding.py", "reproduce_figures.py", "final_test.py"],
        "import rate\n\nprint(rate.RATE)\n",
    )
    assert judged(repo, new, message) == dict.fromkeys(new, strength)


def test_a_commit_with_several_purposes_may_mean_a_file(repo):
    new = {"debug.sh": "gdb app\n", "PLAN.md": "Later\n", "repro.py": SCRIPT}
    found = judged(repo, new, "Double the rate; help newcomers")
    assert found == {"debug.sh": "suggested", "PLAN.md": "suggested", "repro.py": "sure"}


@pytest.mark.parametrize("message", ["Double the rate and add tests", "Double the rate; subtract"])
def test_unless_other_work_serves_each_purpose(repo, message):
    new = {"debug.sh": "gdb app\n", "calc.py": CALC.replace("+", "-")}
    assert judged(repo, new, message)["debug.sh"] == "sure"


@pytest.mark.parametrize(
    ("path", "reference"),
    [
        ("pkg/debug.py", 'APPS = ["pkg.debug"]'),
        ("pkg/debug.py", "from pkg import (\n    debug,\n)"),
        ("pkg/debug.py", 'load("@/debug")'),
        ("debug_hooks.py", 'PLUGINS = ["debug_hooks"]'),
    ],
)
def test_a_module_may_be_named_with_no_keyword(repo, path, reference):
    found = judged(repo, {path: SCRIPT, "app.py": f"{reference}\n"})
    assert found[path] is None


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("debug.js", "export const on = 1;\ninstall(on);\n", "wip"),
        ("debug_test.go", "package a\n\nfunc TestOn(t *testing.T) {}\n", "wip"),
        ("fix_permissions.sh", "chmod 600 keys/*\n", "wip"),
        ("debug.sh", "gdb ./server\n", "Let developers attach gdb"),
        ("old/issue_2.py", SCRIPT, "wip"),
        ("calc.py.orig", CALC, "Double the rate, keeping calc.py.orig"),
        ("scratch_image.sh", "docker build .\n", "Double the rate in the scratch image"),
        ("debug_jobs.sh", "jobs\n", "Double the rate\n\nAlso let support see what is stuck."),
    ],
)
def test_a_throw_away_name_is_not_enough(repo, path, text, message):
    project = {**PROJECT, "old/issue_1.py": SCRIPT}
    assert judged(repo, {path: text}, message, project) == {path: "suggested"}


def test_a_script_may_call_itself_throw_away(repo):
    new = {
        "poke.py": f"# Throwaway script\n{SCRIPT}",
        "peek.py": f"# For me only: do not commit.\n{SCRIPT}",
        "keys.py": f"# Do not commit your own keys.\n{SCRIPT}",
    }
    assert judged(repo, new) == {"poke.py": "sure", "peek.py": "sure", "keys.py": None}


def test_programs_modules_and_data_are_not_scratch(repo):
    paths = "scripts/check_links.py deploy.sh pkg/__main__.py pkg/check_sum.py data/table.json fix.patch"
    new = dict.fromkeys([*paths.split(), "issue_tracker/models.py", "pool_backup.py"], SCRIPT)
    new["pkg/debug.py"] = CALC
    assert judged(repo, new, project={**PROJECT, "pool.py": CALC}) == dict.fromkeys(new)


def test_files_are_protected_by_their_role(repo):
    roles = {
        "test": "tests/repro.py pkg/a_test.go conftest.py e2e-tests/test_live.py billing/test_tax.py",
        "docs": "docs/notes.md CHANGELOG.md DEBUGGING.md SUMMARY.md runbooks/plan.md",
        "manifest": "requirements-dev.txt uv.lock setup.py gradlew vendor/repro.py",
        "ci": ".github/workflows/check.yml",
    }
    wanted = {path: role for role, paths in roles.items() for path in paths.split()}
    assert judged(repo, dict.fromkeys(wanted, SCRIPT)) == wanted


@pytest.mark.parametrize(
    ("referrer", "text"),
    [
        ("Makefile", "\tpython verify_fix.py\n"),
        ("Makefile", "\tpython -m verify_fix\n"),
        ("docs/a.md", "Run `./verify_fix.py`.\n"),
        ("calc.py", "from verify_fix import x\n"),
        ("setup.cfg", "go = verify_fix:main\n"),
    ],
)
def test_a_script_that_something_refers_to_stays(repo, referrer, text):
    found = judged(repo, {"verify_fix.py": SCRIPT}, project={**PROJECT, referrer: text})
    assert found == {"verify_fix.py": None}


def test_the_same_word_elsewhere_is_no_reference(repo):
    project = {**PROJECT, "a.py": "from views import debug\n# To debug, see views/debug.py\n"}
    assert judged(repo, {"debug.py": SCRIPT}, project=project) == {"debug.py": "sure"}


@pytest.mark.parametrize(("message", "strength"), [("wip", "sure"), ("Automate it", None)])
def test_a_script_that_made_one_of_the_edits(repo, message, strength):
    script = "with open('rate.py', 'w') as file:\n    file.write('RATE = 2')\n"
    assert judged(repo, {"set_rate.py": script}, message) == {"set_rate.py": strength}


def test_a_sample_project_goes_only_with_the_script_that_uses_it(repo):
    new = {"test_issue.py": "import test_app.models\nprint(1)\n", "test_app/models.py": "A = 1\n"}
    found = judged(repo, new | {"test_project/a.py": "A = 1\n"})
    assert found == dict.fromkeys(new, "sure") | {"test_project/a.py": "suggested"}


def test_a_feature_does_not_go_with_the_script_that_tries_it(repo):
    new = {"repro.py": "import verify\nprint(1)\n", "verify.py": CALC}
    assert judged(repo, new) == {"repro.py": "sure", "verify.py": "suggested"}


def test_a_module_that_only_scratch_uses_goes_with_it(repo):
    new = {"repro.py": "import repro_data\nprint(1)\n", "repro_data.py": "X = 1\n"}
    assert judged(repo, new) == dict.fromkeys(new, "sure")


@pytest.mark.parametrize("project", [{"calc.py": ""}, {"test_calc.py": "", "tests/test_a.py": ""}])
def test_a_test_is_a_test_where_the_project_has_no_other_place_for_it(repo, project):
    assert judged(repo, {"test_issue.py": SCRIPT}, project=project) == {"test_issue.py": "test"}


@pytest.mark.parametrize(
    ("message", "strength"), [("Add a repro script", "sure"), ("Help support staff", "suggested")]
)
def test_the_whole_of_a_commit_is_sure_only_if_it_says_so(repo, message, strength):
    repo.start(PROJECT)
    repo.commit({"repro.py": SCRIPT}, message)
    with planned(repo) as plan:
        assert [finding.strength for finding in plan.findings] == [strength]


def test_scratch_that_the_tests_run_is_there_for_them(repo):
    repo.start(PROJECT)
    repo.commit({"repro.py": SCRIPT, "debug.py": SCRIPT, "test_issue.py": SCRIPT})
    with planned(repo, ["python repro.py"]) as plan:
        assert {piece.path for piece in plan.scratch_checks} == {"repro.py", "test_issue.py"}


def test_a_script_that_the_saved_command_runs_is_a_test(repo):
    found = judged(repo, {"repro.py": SCRIPT}, saved_test=("python repro.py",))
    assert found == {"repro.py": "test"}


def test_a_choice_can_name_one_line_of_a_saved_test(repo):
    repo.start(PROJECT)
    repo.commit({"test_a.py": "print(1)\nprint(2)\n"})
    line = LineRange("test_a.py", 1, 1)
    with planned(repo, ranges=[line], saved_test=("python test_a.py",)) as plan:
        assert [list(piece.added) for piece in plan.change.select(line)] == [[0]]


def test_attributes_can_mark_a_file_as_generated(repo):
    project = {**PROJECT, ".gitattributes": "table.py linguist-generated\n"}
    assert judged(repo, {"table.py": SCRIPT}, project=project) == {"table.py": "manifest"}
