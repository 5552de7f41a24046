"""Detecting each project's command, and what each command can see."""

import os
from pathlib import Path

import pytest

from git_trim.testing.runners.projects import detect_projects, detect_test, visible_paths
from support import BROKEN, CHECK, FIXED, SLOPPY, needs, notes, pieces

NPM = '{"scripts": {"test": "node t.js"}}'
DJANGO = {"manage.py": "import django", "app/tests.py": ""}
PYTEST = {"pyproject.toml": "", "tests/test_a.py": ""}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Detection asks only whether these programs exist."""
    (tmp_path / "bin").mkdir()
    for name in ("uv", "poetry", "pnpm", "yarn", "bun"):
        (tmp_path / "bin" / name).touch(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path / 'bin'}")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


@pytest.mark.parametrize(
    ("files", "changed", "command"),
    [
        (PYTEST, [], "python -m pytest"),
        ({**PYTEST, ".venv/bin/pytest": "", "uv.lock": ""}, [], ".venv/bin/python -m pytest"),
        ({**PYTEST, "poetry.lock": ""}, [], "poetry run python -m pytest"),
        ({**PYTEST, "uv.lock": ""}, [], "uv run python -m pytest"),
        ({**PYTEST, "uv.lock": "", "pyproject.toml": "project.optional-dependencies.t = ['pytest']"}, [], "uv run --extra t python -m pytest"),
        (DJANGO, [], "python manage.py test"),
        ({**DJANGO, "app/tests/test_a.py": ""}, [], "python manage.py test"),
        ({**DJANGO, "pytest.ini": "[pytest]"}, [], "python -m pytest"),
        ({"package.json": NPM}, [], "npm test"),
        ({"package.json": "\ufeff" + NPM, "pnpm-lock.yaml": ""}, [], "pnpm test"),
        ({"package.json": NPM, "yarn.lock": ""}, [], "yarn test"),
        ({"package.json": NPM[:-1] + ', "packageManager": "yarn@4"}'}, [], "yarn test"),
        ({"package.json": NPM, "bun.lock": ""}, [], "bun run test"),
        ({"package.json": "{}", "bun.lockb": ""}, [], "bun test"),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, [], None),
        ({"package.json": "[1"}, [], None),
        ({"pom.xml": ""}, [], "mvn test"),
        ({"pom.xml": "", "mvnw": ""}, [], "./mvnw test"),
        ({"build.gradle.kts": "", "gradlew": ""}, [], "./gradlew test"),
        ({"go.mod": ""}, [], "go test ./..."),
        ({"go.work": "go 1.22\nuse ./a // first\nuse (\n\t.\n\t./b/c\n\t../out\n)\n"}, [], "go test ./a/... ./... ./b/c/..."),
        ({"Cargo.toml": "", **PYTEST}, ["a.rs"], "cargo test"),
        ({"Cargo.toml": "", **PYTEST}, ["a.py"], "python -m pytest"),
        ({"Makefile": "check: all\n"}, [], "make check"),
    ],
)  # fmt: skip
def test_detection(repo, installed, files, changed, command):
    repo.write(files)
    assert detect_test(repo.path, changed) == command


MONOREPO = {
    "go.mod": "",
    "web/package.json": NPM,
    "libs/x/pyproject.toml": "",
    "libs/x/tests/test_a.py": "",
    "rust/Cargo.toml": "[workspace]\n",
    "rust/core/Cargo.toml": "",
}


def test_each_project_that_the_change_touches_gets_its_command(repo):
    repo.write(MONOREPO)
    changed = [
        "web/a.ts",
        "web/src/b.ts",
        "libs/x/tests/test_a.py",
        "rust/core/src/lib.rs",
        "README.md",
    ]
    assert detect_projects(repo.path, "libs/x", changed) == [
        ("web", "npm test"),
        ("libs/x", "python -m pytest"),
        ("rust", "cargo test --workspace"),
    ]


def test_make_is_not_added_for_a_stray_file(repo):
    repo.write({**PYTEST, "Makefile": "test:\n"})
    assert detect_projects(repo.path, "", ["a.py", "docs/a.js"]) == [("", "python -m pytest")]
    assert detect_projects(repo.path, "", ["src/a.c"]) == [("", "make test")]


PATHS = {"run.sh", "main.go", "page.html", "web/a.ts", "web/a.css", "libs/x/a.py", "tool.py"}


@pytest.mark.parametrize(
    ("subdirectory", "line", "seen"),
    [
        ("", "go test ./... | tail", {"main.go", "page.html"}),
        ("libs/x", "uv run pytest", {"libs/x/a.py"}),
        ("libs/x/tests", "python check.py", {"libs/x/a.py"}),
        ("", "python runtests.py", {"libs/x/a.py", "tool.py", "page.html"}),
        ("", "cd web && npm test", {"web/a.ts", "web/a.css"}),
        ("", "npm --prefix web test && go test", {"web/a.ts", "web/a.css", "main.go", "page.html"}),
        ("", "go vet ./... && golangci-lint run && go test ./...", {"main.go", "page.html"}),
        ("", "go run ./check", {"main.go", "page.html"}),
        ("", "make test", PATHS),
        ("", "cc a.c && ./a.out", PATHS),
        ("web", "sh check.sh", {"web/a.ts", "web/a.css"}),
        ("", "", PATHS),
    ],
)
def test_what_a_command_can_see(repo, subdirectory, line, seen):
    repo.write(MONOREPO)
    assert visible_paths(repo.path, subdirectory, line, PATHS) == seen


def start_two_projects(repo, settings=""):
    python = {"api/pyproject.toml": "", "api/calc.py": BROKEN}
    repo.start(
        {
            **python,
            "web/package.json": NPM,
            "web/t.js": "",
            "idle/x": "",
            ".git-trim.toml": settings,
        }
    )
    test = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
    repo.commit(
        {"api/calc.py": FIXED, "api/test_calc.py": test, "web/a.js": "exports.a = 1;\n"}, "Fix"
    )


@needs("npm")
def test_from_one_project_the_others_are_tested_too(repo):
    start_two_projects(repo)
    tests = repo.trim(test=None, cwd="api")["tests"]
    assert tests == ["cd api && python -m pytest", "cd web && npm test"]


def test_the_settings_give_a_command_for_each_folder(repo):
    start_two_projects(repo, "[projects]\n'web/' = 'test -f a.js'\nidle = 'false'\n")
    assert repo.trim(test=None)["tests"] == ["cd web && test -f a.js", "cd api && python -m pytest"]


def test_a_project_that_does_not_exist_is_an_error(repo):
    start_two_projects(repo, "[projects]\nwbe = 'true'\n")
    done = repo.cli()
    assert (done.returncode, "'wbe'" in done.stderr) == (2, True)


def test_one_projects_tests_do_not_condemn_another_project(repo):
    start_two_projects(repo)
    document = repo.trim("--aggressive", test="python -m pytest", cwd="api")
    assert repo.show(document["commit"] or "HEAD", "web/a.js") == "exports.a = 1;\n"


def test_an_old_failure_hides_no_test_from_an_aggressive_trim(repo):
    old = "def test_fine(): pass\ndef test_old(): assert False\n"
    repo.start({"pytest.ini": "[pytest]\naddopts = -x\n", "test_a.py": old, "calc.py": BROKEN})
    test = "from calc import add\ndef test_add(): assert add(2, 3) == 5\n"
    repo.commit({"calc.py": FIXED, "test_z.py": test}, "Fix add")
    document = repo.trim("--aggressive", test=None)
    assert "test_a.py::test_old" in notes(document, "old-failures")[0]
    assert [piece["verdict"] for piece in pieces(document, path="calc.py")] == ["needed"]


@needs("poetry")
def test_poetry_finds_the_checkouts_environment_from_a_copy(repo, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):  # Poetry would use it, and it would get our file.
        monkeypatch.delenv(name, raising=False)
    manifest = "[tool.poetry]\npackage-mode = false\n"
    repo.start(
        {"pyproject.toml": manifest, "calc.py": BROKEN, "check.py": "import dependency\n" + CHECK}
    )
    repo.commit({"calc.py": SLOPPY}, "Fix add")
    packages = repo.run(
        "poetry", "run", "python", "-c", "import site; print(site.getsitepackages()[0])"
    )
    Path(packages.stdout.strip(), "dependency.py").touch()
    assert repo.trim(test="poetry run python check.py")["status"] == "trimmed"
