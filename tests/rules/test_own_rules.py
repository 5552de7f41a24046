"""Rules from a project and from plugins, their strengths, and `git trim rules`."""

import pytest

import git_trim
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hookspecs import plugin_manager
from git_trim.rules.catalog import all_rules
from rule_examples import findings_in, wanted_lines

PATH = ".git-trim/rules/sleep.yml"
RULE = "id: no-sleep\nlanguage: Python\nmessage: Waits.\nrule:\n  pattern: time.sleep($$$)\n"
CHANGE = {"m.py": ".def f():\n.    time.sleep(1)\n!    time.sleep(2)\n.    return 1"}


@pytest.mark.parametrize(
    ("more", "rules", "strength"),
    [
        ("", {}, "suggested"),
        ("strength: sure\nseverity: error\n", {}, "sure"),
        ("", {"no-sleep": "sure"}, "sure"),
        ("strength: sure\n", {"no-sleep": "suggested"}, "suggested"),
        ("", {"no-sleep": "off"}, None),
        ("files: ['lib/**']\n", {}, None),
        ("ignores: [m.py]\n", {}, None),
    ],
)
def test_a_projects_rule_finds_only_new_code(repo, more, rules, strength):
    repo.write({PATH: f"\ufeff{RULE}{more}".replace("\n", "\r\n")})
    found = findings_in(repo, CHANGE, rules=rules)
    assert {key: lines for key, lines in found.items() if lines} == (
        {strength: wanted_lines(CHANGE)} if strength else {}
    )


def test_its_import_goes_with_a_sure_match(repo):
    repo.write({PATH: f"{RULE}strength: sure\n"})
    change = {"m.py": "!import time\n.def f():\n!    time.sleep(2)\n.    return 1"}
    assert findings_in(repo, change)["sure"] == wanted_lines(change)


def test_it_is_not_sure_of_part_of_a_statement(repo):
    repo.write({PATH: f"{RULE}strength: sure\n"})
    change = {"m.py": ".x = 1\n!save(time.sleep(2))"}
    assert findings_in(repo, change) == {"sure": [], "suggested": wanted_lines(change)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id: [", "line"),
        ("- a list", "a rule is a table"),
        (RULE.replace("id: no-sleep\n", ""), "`id` is missing"),
        (RULE.replace("no-sleep", "debug"), "'debug' is taken"),
        (RULE.replace("Python", "cobol"), "not 'cobol'"),
        (RULE.replace("pattern: time.sleep($$$)", "kind: nonsense"), "[Kk]ind"),
        (RULE.replace("pattern", "patern"), "patern"),
        (f"{RULE}strenght: sure\n", "`strenght` is not a key"),
        (f"{RULE}strength: always\n", "sure or suggested"),
        (f"{RULE}files: src\n", "a list of globs"),
        (b"id: \xff", "UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(repo, text, cause):
    repo.write({PATH: text})
    with pytest.raises(TrimError, match=f"{PATH} .*{cause}"):
        all_rules(Repository(repo.path))


def test_another_branch_is_judged_by_its_own_rules(repo):
    repo.start({PATH: RULE})
    repo.commit({PATH: None, PATH.replace("sleep", "other"): RULE.replace("no-sleep", "other")})
    for revision, own in (None, "other"), ("main", "no-sleep"):
        ids = {rule.id for rule in all_rules(Repository(repo.path), revision)}
        assert ids & {"other", "no-sleep"} == {own}


def test_an_unknown_rule_in_the_settings_is_an_error(repo):
    with pytest.raises(TrimError, match="'dedd', which is not a rule"):
        findings_in(repo, CHANGE, rules={"dedd": "off"})


def test_a_plugin_adds_a_rule(repo):
    def find(facts):
        yield git_trim.Hit(facts.change.file("m.py").pieces, "All of it.")

    rule = git_trim.Rule("all", git_trim.Strength.SURE, "Finds all.", find)

    class Plugin:
        @git_trim.hookimpl
        def git_trim_rules(self):
            return [rule]

    plugin_manager().register(Plugin(), "all")
    try:
        assert findings_in(repo, CHANGE)["sure"] == wanted_lines(CHANGE)
    finally:
        plugin_manager().unregister(name="all")


def test_the_command_lists_rules_with_their_strengths_here(repo):
    repo.commit({PATH: RULE, ".git-trim.toml": '[rules]\ndebug = "off"\n'})
    rows = [line.split(maxsplit=2) for line in repo.cli("rules").stdout.splitlines()]
    assert ["no-sleep", "suggested", "Waits."] in rows
    assert ["debug", "off"] in [row[:2] for row in rows]
