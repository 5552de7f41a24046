"""The real Jest, Vitest, Mocha, Bun, pnpm and Node."""

import json

import pytest

from git_trim.testing.runners import can_excuse, read_tally
from runners.launching import NODE_MODULES, launch, needs_node_runners, reaching
from support import needs

pytestmark = needs("node")

CALC = """\
function add(a, b) {
  if (a > 100) {
    throw new Error('too large');
  }
  return a + b;
}

function halve(a) {
  return a / 2;
}

function unused() {
  const word = 'never';
  return word;
}

module.exports = { add, halve, unused };
"""
ADD = """\
const { add } = require('./calc.js');
describe('sums', () => {
  it('old failure', () => { throw new Error('no'); });
  it('adds', () => { add(1, 2); });
  it.skip('skipped', () => {});
});
"""
HALVE = "const { halve } = require('./calc.js');\nit('halves', () => { halve(2); });\n"
FILES = {"calc.js": CALC, "add.test.js": ADD, "halve.test.js": HALVE}
OLD, ADDS, HALVES = (
    "add.test.js::sums > old failure",
    "add.test.js::sums > adds",
    "halve.test.js::halves",
)
RUNNERS = ["jest --bail", "vitest run --globals --bail 1", "mocha --bail '*.test.js'"]


def project(repo, script, files=FILES):
    repo.write({**files, "package.json": json.dumps({"scripts": {"test": script}})})
    (repo.path / "node_modules").symlink_to(NODE_MODULES)


@needs_node_runners
@pytest.mark.parametrize("script", RUNNERS)
def test_behind_a_script_all_tests_run_and_are_named_and_can_be_selected(repo, script):
    project(repo, script)
    tally = launch(repo, "npm test").tally
    assert (tally.failed, tally.passed, tally.pass_count) == ({OLD}, {ADDS, HALVES}, 2)
    assert can_excuse("npm test", tally)
    ran = launch(repo, "npm test", only_tests=[HALVES], fail_fast=True)
    assert (ran.status, ran.tally.passed) == (0, {HALVES})
    assert launch(repo, "npm test", fail_fast=True).tally.failed == {OLD}


@needs_node_runners
@pytest.mark.parametrize("line", ["jest", "vitest run --globals", "mocha '*.test.js'", "bun test"])
def test_without_the_shim_failures_are_named_from_the_output(repo, line):
    project(repo, "")
    done = repo.run("sh", "-c", f"{line} 2>&1", env={"NO_COLOR": "1"})
    tally = read_tally(done.stdout, [])
    assert (tally.pass_count, tally.fail_count) == (2, 1)
    assert tally.failed == {"sums > old failure" if "mocha" in line else OLD}


@needs_node_runners
@pytest.mark.parametrize("line", ["jest", "mocha '*.test.js'"])
def test_lines_are_mapped_for_each_test_file(repo, line):
    project(repo, "", {**FILES, "other.js": "let x = 1;\n"})
    ran = launch(repo, line, watch=["calc.js", "other.js"])
    assert set(ran.coverage.measured) == {"calc.js"}
    assert reaching(repo, ran, "calc.js", "a + b") == {OLD, ADDS}
    assert reaching(repo, ran, "calc.js", "a / 2") == {HALVES}
    assert reaching(repo, ran, "calc.js", "module.exports")
    assert not reaching(repo, ran, "calc.js", "too large") | reaching(repo, ran, "calc.js", "never")


@needs_node_runners
def test_vitest_maps_typescript_with_the_projects_provider(repo):
    source = CALC.replace("(a)", "(a: number)").replace("module.exports =", "export")
    project(
        repo,
        "",
        {
            "calc.ts": source,
            "a.test.ts": "import { halve } from './calc';\nit('halves', () => { halve(2); });\n",
        },
    )
    ran = launch(repo, "vitest run --globals", watch=["calc.ts"])
    assert (ran.status, set(ran.coverage.measured)) == (0, {"calc.ts"})
    assert reaching(repo, ran, "calc.ts", "a / 2") == {""}
    assert not reaching(repo, ran, "calc.ts", "never")


@needs_node_runners
def test_jests_own_coverage_is_left_as_it_is(repo):
    config = (
        "module.exports = { collectCoverage: true, coverageThreshold: { global: { lines: 50 } } };"
    )
    project(repo, "", {**FILES, "jest.config.js": config})
    ran = launch(repo, "jest", watch=["calc.js"])
    assert (repo.path / "coverage/lcov.info").exists()
    assert reaching(repo, ran, "calc.js", "a / 2") == {HALVES}
    assert launch(repo, "jest", only_tests=[HALVES]).status == 0


CHILD = "require('child_process').execFileSync(process.execPath, ['-e', 'require(`./calc.js`).unused()']{});"
NODE_TEST = "const { it } = require('node:test');\n"


@pytest.mark.parametrize(
    ("line", "options", "is_measured"),
    [
        ("node --test", "", True),
        ("node --test", ", { env: {} }", False),
        pytest.param("jest", "", False, marks=needs_node_runners),
    ],
)
def test_a_path_is_measured_only_if_no_child_process_escaped(repo, line, options, is_measured):
    test = (NODE_TEST if "node" in line else "") + HALVE + CHILD.format(options)
    repo.write({"calc.js": CALC, "a.test.js": test, "package.json": "{}"})
    ran = launch(repo, line, watch=["calc.js"])
    assert (ran.status, ran.tally.pass_count) == (0, 1)
    assert reaching(repo, ran, "calc.js", "a / 2")
    assert not reaching(repo, ran, "calc.js", "a + b")
    assert bool(reaching(repo, ran, "calc.js", "never")) is not bool(options)
    assert bool(ran.coverage.measured) is is_measured


def test_an_es_module_is_mapped_and_a_transpiled_file_is_not(repo):
    hook = "require.extensions['.jsx'] = (m, f) => m._compile('\\n\\n' + require('fs').readFileSync(f), f);\n"
    repo.write({"calc.mjs": CALC.replace("module.exports =", "export"), "calc.jsx": CALC})
    repo.write(
        {"check.cjs": hook + "require('./calc.jsx'); import('./calc.mjs').then((m) => m.halve(1));"}
    )
    ran = launch(repo, "node check.cjs", watch=["calc.mjs", "calc.jsx"])
    assert set(ran.coverage.measured) == set(ran.coverage.reached) == {"calc.mjs"}
    assert reaching(repo, ran, "calc.mjs", "a / 2") == {""}


@needs_node_runners
def test_bun(repo):
    project(repo, "")
    tally = launch(repo, "bun test --bail").tally
    assert (tally.failed, tally.passed, tally.stopped_early) == ({OLD}, {ADDS, HALVES}, False)
    assert launch(repo, "bun test", only_tests=[HALVES]).tally.passed == {HALVES}
    tally = launch(repo, "bun test add", fail_fast=True).tally
    assert (tally.failed, tally.pass_count, tally.stopped_early) == ({OLD}, 0, True)


@needs_node_runners
@pytest.mark.parametrize("script", ["mocha a.test.js", "node --test"])
def test_pnpm_runs_every_package_and_keeps_their_tests_apart(repo, script):
    repo.write({"pnpm-workspace.yaml": "packages: ['*']\n", "package.json": "{}"})
    for name, body in (("a", "throw 1"), ("b", "")):
        manifest = json.dumps({"name": name, "scripts": {"test": script}})
        test = (NODE_TEST if "node" in script else "") + f"it('works', () => {{ {body} }});"
        repo.write({f"{name}/package.json": manifest, f"{name}/a.test.js": test})
    tally = launch(repo, "pnpm -r test").tally
    assert (tally.pass_count, tally.fail_count) == (1, 1)
    assert ([name[0] for name in tally.failed], [name[0] for name in tally.passed]) == (
        ["a"],
        ["b"],
    )
    assert can_excuse("pnpm -r test", tally)
