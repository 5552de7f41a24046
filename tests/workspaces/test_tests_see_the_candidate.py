"""With no set-up, tests reach the candidate and never the user's checkout."""

import os
import subprocess
import sys
import sysconfig

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, Repo, needs, notes, pieces

IGNORE = ".venv\nnode_modules\nbuild\ndata\ntarget\n*.o\n/prog\n__pycache__\n"


def assert_sees(repo, test, path="calc.py", fixed=FIXED, **options):
    before = repo.state()
    document = repo.trim("--aggressive", test=test, **options)
    assert not notes(document, "blind")
    assert repo.show(document["commit"], path) == fixed
    assert repo.state() == before
    return document


def make_venv(place, source, style):
    """An environment with `source` installed in editable mode, and a `runner` script."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", place], check=True)
    packages = place / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages"
    if style == "path":
        (packages / "_calc.pth").write_text(f"{source}\n")
    else:
        (packages / "__editable__.calc.pth").write_text("import __editable___calc_finder\n")
        (packages / "__editable___calc_finder.py").write_text(
            f"import sys, importlib.util as util\nMAPPING = {{'calc': '{source}/calc'}}\n"
            "class Finder:\n    def find_spec(name, *_):\n        if name in MAPPING:\n"
            "            return util.spec_from_file_location(name, MAPPING[name] + '.py')\n"
            "sys.meta_path.append(Finder)\n"
        )
    runner = place / "bin/runner"
    runner.write_text(
        f"#!{place}/bin/python\nimport sys\nexec(open('check.py').read())\n"
        "if sys.argv[1:]: open(sys.prefix + '/written', 'w')\n"
    )
    runner.chmod(0o755)


@pytest.fixture
def src_layout(repo):
    manifest = "[project]\nname = 'calc'\nversion = '1'\n"
    repo.start(
        {"src/calc.py": BROKEN, "check.py": CHECK, ".gitignore": IGNORE, "pyproject.toml": manifest}
    )
    repo.commit({"src/calc.py": SLOPPY})
    return repo


@pytest.mark.parametrize("style", ["path", "finder"])
@pytest.mark.parametrize("inside", [True, False])
def test_an_active_editable_install(src_layout, tmp_path, style, inside):
    place = (src_layout.path if inside else tmp_path) / ".venv"
    make_venv(place, src_layout.path / "src", style)
    active = {"PATH": f"{place}/bin:{os.environ['PATH']}", "VIRTUAL_ENV": str(place)}
    assert_sees(src_layout, "runner", "src/calc.py", env=active)


@pytest.mark.parametrize(
    "test",
    [
        ".venv/bin/runner write",
        "PYTHONPATH= .venv/bin/runner write",
        "cd {root} && {root}/.venv/bin/runner write",
        pytest.param("uv run --offline runner write", marks=needs("uv")),
    ],
)
def test_an_ignored_environment_is_used_and_not_altered(src_layout, test):
    make_venv(src_layout.path / ".venv", src_layout.path / "src", "path")
    assert_sees(src_layout, test.format(root=src_layout.path), "src/calc.py")


def test_a_package_without_bytecode_is_compiled_once_and_not_altered(src_layout, tmp_path):
    make_venv(src_layout.path / ".venv", src_layout.path / "src", "path")
    [packages] = src_layout.path.glob(".venv/lib/*/site-packages")
    (packages / "library").mkdir()
    source = packages / "library/__init__.py"
    # Python gives this warning only when it compiles the line.
    source.write_text("import sys\nif sys.argv is 1: pass\n")
    log = tmp_path / "warnings"
    log.touch()
    test = f".venv/bin/python -c 'import library' 2>>{log} && .venv/bin/runner"
    document = src_layout.trim("--jobs", "1", "--writable", str(log), test=test)
    assert document["runs"] > 1
    assert log.read_text().count("SyntaxWarning") == 1
    assert os.listdir(source.parent) == [source.name]


def test_an_import_path_into_the_checkout(src_layout):
    assert_sees(
        src_layout, "python check.py", "src/calc.py", env={"PYTHONPATH": f"{src_layout.path}/src"}
    )


@needs("node")
@pytest.mark.parametrize("absolute", [False, True])
def test_npm_workspace_links_and_nested_dependencies(repo, absolute):
    path, fixed = "packages/lib/index.js", "exports.add = (a, b) => a + b;\n"
    check = "require('assert').equal(require('@x/lib').add(2, 3), require('five'));\n"
    repo.start({path: fixed.replace("+", "-"), "web/check.js": check, ".gitignore": IGNORE})
    repo.commit({path: "console.log('DEBUG loaded');\n" + fixed})
    repo.write({"web/node_modules/five/index.js": "module.exports = 5;\n"})
    (repo.path / "node_modules/@x").mkdir(parents=True)
    target = repo.path / "packages/lib" if absolute else "../../packages/lib"
    (repo.path / "node_modules/@x/lib").symlink_to(target)
    assert_sees(repo, "node web/check.js", path, fixed)


@needs("node")
@pytest.mark.parametrize("store", ["node_modules", "node_modules/.pnpm/plugin@1/node_modules"])
def test_an_installed_package_that_loads_the_project(repo, store):
    fixed = "exports.add = (a, b) => a + b;\n"
    check = f"require('assert').equal(require('./{store}/plugin').add(2, 3), 5);\n"
    repo.start({"lib/index.js": fixed.replace("+", "-"), "check.js": check, ".gitignore": IGNORE})
    repo.commit({"lib/index.js": "console.log('DEBUG loaded');\n" + fixed})
    repo.write({f"{store}/plugin/index.js": "module.exports = require('lib');\n"})
    repo.write({f"{store}/plugin/package.json": '{"peerDependencies": {"lib": "*"}}'})
    (repo.path / store / "lib").symlink_to(os.path.relpath(repo.path / "lib", repo.path / store))
    assert_sees(repo, "node check.js", "lib/index.js", fixed)


def test_an_ignored_fixture_is_provided_as_a_copy_and_kept_current(repo):
    check = (
        "import os, calc\nif os.path.exists('data/sum'):\n    with open('data/sum', 'r+') as file:\n"
        "        assert calc.add(2, 3) == int(file.readline())\n        file.write('used\\n')\n"
    )
    repo.start({"calc.py": BROKEN, "check.py": check, ".gitignore": IGNORE})
    repo.commit({"calc.py": SLOPPY})
    assert notes(repo.trim(), "blind")
    repo.write({"data/sum": "5\n"})
    assert_sees(repo, "python check.py")
    repo.write({"data/sum": "6\n"})
    repo.trim(status=2)


def test_bytecode_of_a_same_sized_file_is_never_used(sloppy):
    sloppy.commit({"calc.py": FIXED})
    sloppy.run("python", "check.py")
    for _ in range(3):
        assert pieces(sloppy.trim("--no-cache"), path="calc.py", verdict="needed")


def test_stale_build_output_cannot_stand_in_for_a_file(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK, ".gitignore": IGNORE})
    loads = "exec(open('build/' + 'o' + 'ps.txt2').read())\n"
    repo.commit({"calc.py": loads, "ops.txt2": FIXED})
    test = "mkdir -p build && cp *.* build && python build/check.py"
    repo.run("sh", "-c", test)
    assert_sees(repo, test, "ops.txt2")


def test_setup_prepares_each_clean_workspace(sloppy):
    test = "test -e made && python check.py"
    assert "--setup" in sloppy.trim(test=test, status=2)["error"]["next_step"]
    assert (
        sloppy.show(sloppy.trim("--setup", "touch made", test=test)["commit"], "calc.py") == FIXED
    )
    assert "oops" in sloppy.trim("--setup", "echo oops; false", status=2)["error"]["output"]


@needs("cargo")
def test_cargo_builds_in_a_private_target_that_stays_warm(repo, tmp_path):
    library = "pub fn add(a: i32, b: i32) -> i32 {{\n{}    a {} b\n}}\n"
    test = "#[test]\nfn sum() {\n    assert_eq!(add(2, 3), 5);\n}\n"
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
    repo.start(
        {"Cargo.toml": manifest, "src/lib.rs": library.format("", "-"), ".gitignore": IGNORE}
    )
    repo.commit({"src/lib.rs": library.format("    dbg!(a);\n", "+") + test})
    shared = {"CARGO_TARGET_DIR": str(tmp_path / "shared")}
    document = assert_sees(repo, None, "src/lib.rs", library.format("", "+") + test, env=shared)
    assert document["tests"] == ["cargo test"]
    assert not (tmp_path / "shared").exists()
    assert list(tmp_path.parent.glob("home*/.cache/git-trim/*/*/workspaces/0/*/repo/target/debug"))


@needs("make")
def test_make_rebuilds_only_what_differs_and_runs_before_what_it_builds(repo, tmp_path):
    makefile = (
        f"prog: main.o add.o\n\tcc -o prog $^\n%.o: %.c\n\techo $< >>{tmp_path}/log; cc -c $<\n"
    )
    add = "int add(int a, int b) {{\n{}    return a {} b;\n}}\n"
    main = "int add(int, int);\nint main(void) { return add(2, 3) != 5; }\n"
    repo.start(
        {"Makefile": makefile, "main.c": main, "add.c": add.format("", "-"), ".gitignore": IGNORE}
    )
    repo.commit({"add.c": add.format("    int spare = 0;\n    if (!a) return b;\n", "+")})
    (tmp_path / "log").touch()
    flags = ("--test", "./prog", "--jobs", "1", "--aggressive", "--writable", tmp_path / "log")
    document = repo.trim(*flags, test="make")
    assert repo.show(document["commit"], "add.c") == add.format("", "+")
    assert (tmp_path / "log").read_text().count(
        "main.c"
    ) == 2  # The first run, and the final check.


def test_submodules_are_filled_and_a_pointer_is_one_piece(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"calc.py": BROKEN})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.start({"check.py": CHECK})
    Repo(repo.path / "lib").commit({"calc.py": FIXED})
    repo.commit({"repro.py": "print(1)\n"})
    document = repo.trim("--apply", test="PYTHONPATH=lib python check.py")
    assert [(p["path"], p["verdict"]) for p in document["pieces"]] == [
        ("lib", "needed"),
        ("repro.py", "slop"),
    ]
    assert repo.git("status", "--porcelain") == ""


def test_a_start_in_a_subdirectory(repo):
    repo.start({"pkg/calc.py": BROKEN, "pkg/check.py": CHECK})
    repo.commit({"pkg/calc.py": SLOPPY})
    assert_sees(repo, "python check.py", "pkg/calc.py", cwd="pkg")


def test_tests_that_call_git_get_a_repository_of_their_own(sloppy):
    sloppy.git("tag", "v1", "main")
    hook_variables = {"GIT_DIR": f"{sloppy.path}/.git", "GITHUB_TOKEN": "a-long-secret"}
    uses_git = "git describe --tags | grep -q ^v1 && git tag -f made >/dev/null"
    test = f'{uses_git} && test -z "$GITHUB_TOKEN" && python check.py'
    assert_sees(sloppy, test, env=hook_variables)
