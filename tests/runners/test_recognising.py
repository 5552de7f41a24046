"""Finding runners behind wrappers, and the files that a command names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_trim.shell import named_paths, started_scripts
from git_trim.testing.runners import Tally, builds, calls_in, can_excuse
from git_trim.trajectory import checks

# These run from a log without asking.
KNOWN = {
    "uv run --extra x pytest": "pytest",
    "uv run --group pytest pytest -q": "pytest",
    "uv run --frozen python -m pytest -k node": "pytest",
    "conda run -n test --no-capture-output pytest": "pytest",
    "poetry run coverage run -m unittest discover": "unittest",
    "python -W error -m coverage run -m pytest": "pytest",
    "python manage.py test app": "unittest",
    "uv run ./manage.py test": "unittest",
    "nox -s tests": "python",
    "python -m tox -e py311": "python",
    "hatch test": "python",
    "hatch run test": "make",
    "pnpm --filter x test": "npm",
    "pnpm -r run test:unit": "npm",
    "pnpm --filter x exec vitest run": "vitest",
    "npm -w x test": "npm",
    "npm t": "npm",
    "yarn workspace x test": "npm",
    "yarn workspace x jest": "jest",
    "yarn mocha": "mocha",
    "npx -y vitest run": "vitest",
    "npx turbo run test --filter=web": "make",
    "turbo test": "make",
    "bun test": "bun",
    "bun run test": "npm",
    "node --test": "node",
    "mvn clean test": "maven",
    "./mvnw -q -pl core verify": "maven",
    "./gradlew check": "gradle",
    "make test V=1": "make",
    "make -j 4 -C lib check": "make",
    "cargo +nightly test": "cargo",
    "cargo nextest run": "nextest",
    "go -C api test ./...": "go",
    "bundle exec rspec": "rspec",
}
# These are test runs too, but they fetch or start something that the command line chooses.
ASKING = {
    "uvx pytest": "pytest",
    "uv run --with pytest pytest": "pytest",
    "uv tool run --from pytest==8 pytest": "pytest",
    "uv run --python python3.12 pytest": "pytest",
    "pnpm dlx jest": "jest",
    "npx -p other jest": "jest",
    "xvfb-run -a uv run pytest": "pytest",
    "timeout -k 5 60 cargo test": "cargo",
    "env -u HOME A=1 go test ./...": "go",
    "nice -n 5 make test": "make",
    "mise exec node@20 -- npm test": "npm",
    "dotenv -e .env.test -- jest": "jest",
    "nix develop --command cargo test": "cargo",
    "some-new-tool --profile ci run --quiet pytest": "pytest",
    "make test PYTHON=./other": "make",
}


@pytest.mark.parametrize(("line", "runner"), (KNOWN | ASKING).items())
def test_a_runner_behind_wrappers(line, runner):
    assert [call.runner.name for call in calls_in(line)] == [runner]
    assert checks.is_known_runner(checks.test_part(line)) is (line in KNOWN)


@pytest.mark.parametrize(
    "line",
    [
        "uv add pytest",
        "uv pip install -U pytest",
        "uv run --with pytest ruff check",
        "uv run pip install pytest",
        "uv run python tool.py run pytest",
        "conda install -n x pytest",
        "pnpm add -D jest",
        "pnpm -D add jest",
        "yarn why jest",
        "npm install test",
        "npx eslint jest",
        "grep run pytest",
        "rm -- jest",
        "git bisect run pytest",
        "docker compose run --rm pytest",
        "ssh host -- pytest",
        "nox -s release",
        "mvn clean",
        "./gradlew check publish",
        "make -f other test",
        "turbo run test deploy",
        "vitest watch",
        "node tool.js --test",
        "go build ./...",
    ],
)
def test_what_is_no_test_run(line):
    assert calls_in(line) == []


def test_npx_never_fetches_a_runner_for_us():
    assert checks.test_part("npx -y jest") == "npx --no-install jest"


WORDS = ["uv", "run", "-m", "--", "python", "yarn", "workspace", "go", "-C", "test", "node", "--test", "-W", "npx", "bun", "cargo", "''", "A=1", "timeout", "&&"]  # fmt: skip


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=7).map(" ".join))
def test_any_line_can_be_read(line):
    part = checks.test_part(line)
    assert part is None or checks.test_part(part) is not None
    assert started_scripts(line, "") <= named_paths(line, "")


def test_the_files_that_a_command_names_and_starts():
    line = "cd sub && A=1 uv run python -u 'my check.py' --data=../d.json; ./run.sh; python -m pkg.tool"
    assert started_scripts(line, "top") == {"top/sub/my check.py", "top/sub/run.sh"}
    assert {"top/d.json", "top/sub/pkg/tool.py"} <= named_paths(line, "top")


def test_build_tools():
    assert builds("cd a && /usr/bin/make -s && ./check")
    assert builds("npx tsc && node out.js")
    assert not builds("python make.py --cargo")


def test_a_failure_that_keeps_a_later_runner_from_starting_is_not_excused():
    tally = Tally({"good"}, {"old"}, 1, 1)
    assert can_excuse("cd a && pytest && echo done", tally)
    assert not can_excuse("pytest && npm test", tally)
