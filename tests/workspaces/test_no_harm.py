"""A default call changes nothing of the user's, and keeps none of the user's secrets."""

import os
import select
import socket
import sqlite3
from contextlib import closing

import pytest

from git_trim import trim
from git_trim_local.sandbox.probe import NoSandbox, find_sandbox
from support import BROKEN, CHECK, FIXED, SLOPPY, TEST, needs

KEY = "q7Zr4Lp9Xw2Vt8Ka"
IGNORE = {".gitignore": "__pycache__/\nnode_modules/\n.env\nlocal.py\n*.log\n"}


@pytest.fixture(scope="module", autouse=True)
def has_a_sandbox():
    try:
        find_sandbox()
    except NoSandbox as why:
        pytest.skip(f"there is no sandbox here: {why}")


def says_it_left_the_sandbox(document):
    texts = " ".join(note["text"] for note in document["notes"])
    return "--writable PATH" in texts and "--no-sandbox" in texts


def test_the_old_code_cannot_delete_a_folder_in_the_home(repo, sealed):
    reset = "import os, shutil\n\n\ndef reset():\n{}    shutil.rmtree({}, ignore_errors=True)\n"
    home = "os.path.expanduser('~/.notes')"
    check = (
        "import os, tempfile, store\nfolder = os.environ['NOTES_DIR'] = tempfile.mkdtemp()\n"
        "store.reset()\nassert not os.path.exists(folder)\n"
    )
    repo.start({"store.py": reset.format("", home)})
    override = f"os.environ.get('NOTES_DIR') or {home}"
    repo.commit(
        {"store.py": reset.format("    print('DEBUG')\n", override), "tests/check.py": check}
    )
    (sealed / ".notes").mkdir()
    (sealed / ".notes/todo").write_text("mine")
    document = repo.trim("--aggressive", test="PYTHONPATH=. python tests/check.py")
    assert repo.show(document["commit"], "store.py") == reset.format("", override)
    assert (sealed / ".notes/todo").read_text() == "mine"


def test_the_old_code_cannot_reach_the_users_database(repo):
    with socket.create_server(("127.0.0.1", 0)) as database:
        drop = (
            "import socket\n\n\ndef drop(port):\n    socket.create_connection(('127.0.0.1', {}))\n"
        )
        check = (
            "import socket, db\nown = socket.create_server(('127.0.0.1', 0))\nown.settimeout(5)\n"
            "db.drop(own.getsockname()[1])\nown.accept()\n"
        )
        repo.start({"db.py": drop.format(database.getsockname()[1])})
        repo.commit({"db.py": drop.format("port"), "tests/check.py": check})
        document = repo.trim("--aggressive", test="PYTHONPATH=. python tests/check.py")
        assert [piece["verdict"] for piece in document["pieces"]] == ["needed", "protected"]
        assert not select.select([database], [], [], 0)[0]


def test_tests_that_pass_only_outside_never_meet_the_old_code_until_the_user_allows_more(
    sloppy, tmp_path
):
    (tmp_path / "state").mkdir()
    seen = tmp_path / "state/seen"
    test = f"cat calc.py >>{seen} && {TEST}"
    assert says_it_left_the_sandbox(sloppy.trim("--aggressive", test=test))
    assert SLOPPY in seen.read_text() and BROKEN not in seen.read_text()
    for flags in ["--writable", seen.parent], ["--no-sandbox"]:
        document = sloppy.trim(*flags, test=test)
        assert sloppy.show(document["commit"], "calc.py") == FIXED
        assert not says_it_left_the_sandbox(document)
    assert "does not exist" in sloppy.trim("--writable", "~/nowhere", status=2)["error"]["cause"]


def test_a_system_without_a_sandbox_never_runs_the_old_code(sloppy, tmp_path, monkeypatch):
    def find_none():
        raise NoSandbox("the kernel is too old")

    monkeypatch.setattr("git_trim_local.environment.find_sandbox", find_none)
    result = trim(sloppy.path, test=f"cat calc.py >>{tmp_path}/seen && {TEST}", aggressive=True)
    assert any("too old" in note.text and "--no-sandbox" in note.text for note in result.notes)
    assert BROKEN not in (tmp_path / "seen").read_text()


def test_a_database_outside_the_checkout_does_not_make_the_tests_look_blind(repo, tmp_path):
    (tmp_path / "state").mkdir()
    with closing(sqlite3.connect(tmp_path / "state/db")) as database:
        database.execute("create table sums (value)")
    check = (
        f"import sqlite3, time, calc\ndb = sqlite3.connect('{tmp_path}/state/db', isolation_level=None)\n"
        "db.execute('insert into sums values (?)', [calc.add(2, 3)])\ntime.sleep(0.5)\n"
        "found = db.execute('select value from sums').fetchall()\ntime.sleep(0.2)\n"
        "db.execute('delete from sums')\nassert (5,) in found\n"
    )
    repo.start({"calc.py": BROKEN, "check.py": check})
    repo.commit({"calc.py": SLOPPY})
    document = repo.trim("--aggressive", "--writable", tmp_path / "state")
    assert repo.show(document["commit"], "calc.py") == FIXED
    assert "blind" not in [note["kind"] for note in document["notes"]]


@pytest.fixture
def with_packages(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK, **IGNORE})
    repo.commit({"calc.py": SLOPPY})
    packages = ("big/data", "@scope/big/data", "lib/data", ".pnpm/big@1/data")
    repo.write({f"node_modules/{path}": b"x" * (2 << 20) for path in packages})
    repo.write({"node_modules/.cache/stale": "the checkout's"})
    return repo


def cached_files(home):
    return [
        path for path in (home / ".cache").rglob("*") if path.is_file() and not path.is_symlink()
    ]


def test_packages_are_shared_and_tools_can_keep_their_caches_beside_them(with_packages, drive):
    before, driver = with_packages.state(), drive("local")
    line = "cd node_modules && mkdir .cache && touch .cache/new && cat big/data @scope/big/data | wc -c"
    assert driver.run(line).output.strip() == str(4 << 20)
    assert driver.run("echo >>node_modules/big/data").exit_code
    assert with_packages.state() == before
    sizes = [
        os.lstat(os.path.join(folder, name)).st_size
        for folder, _, names in os.walk(driver.context.cache)
        for name in names
    ]
    assert sum(sizes) < 100_000


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--no-sandbox"],
        ["--writable", "node_modules"],
        ["--setup", "echo >>node_modules/lib/data"],
    ],
)
def test_a_test_that_writes_to_a_package_gets_a_copy(with_packages, flags):
    before = with_packages.state()
    document = with_packages.trim(*flags, test=f"echo >>node_modules/big/data && {TEST}")
    assert with_packages.show(document["commit"], "calc.py") == FIXED
    assert with_packages.state() == before


@needs("go")
@needs("cargo")
def test_build_caches_are_writable_but_not_the_programs_and_settings_beside_them(
    sloppy, drive, sealed, monkeypatch
):
    for name in "GOCACHE", "GOPATH", "GOMODCACHE", "CARGO_HOME":
        monkeypatch.delenv(name, raising=False)
    places = [
        ".cargo",
        ".cargo/bin",
        ".cargo/registry",
        "go/bin",
        ".m2",
        ".cache",
        ".cache/uv",
        ".local/bin",
    ]
    for place in places:
        (sealed / place).mkdir(parents=True, exist_ok=True)
    plant = f"for place in {' '.join(places)}; do touch ~/$place/$1; done; true"
    driver = drive("local", setup=f"set -- by-setup; {plant}")
    assert driver.run(f'set -- by-test; {plant}; touch "$GOCACHE/built"').exit_code == 0
    planted = {str(path.relative_to(sealed)) for path in sealed.rglob("by-*")}
    assert planted - {".cache/uv/by-setup"} == {".cargo/registry/by-setup"}


def test_the_setup_may_download_and_the_tests_may_not(sloppy, drive):
    with socket.create_server(("127.0.0.1", 0)) as registry:
        fetch = f'python -c "import socket; socket.create_connection({registry.getsockname()})"'
        assert drive("local", setup=fetch).run("true").exit_code == 0
        driver = drive("local")
        assert driver.run(fetch).exit_code == 1
        assert f"port {registry.getsockname()[1]}" in driver.environment.remarks()[0]


def test_secrets_are_not_kept_between_calls(repo, sealed):
    repo.start({"calc.py": BROKEN, "check.py": CHECK, **IGNORE})
    repo.commit({"calc.py": SLOPPY})
    repo.write({".env": f"API_KEY={KEY}\n", "local.py": f"SECRET = '{KEY}'\n"})
    test = f'cat .env && cp .env made.log && cp .env "$TMPDIR" && python -m local && {TEST}'
    document = repo.trim("--aggressive", test=test, env={"OTHER_KEY": KEY})
    assert repo.show(document["commit"], "calc.py") == FIXED
    assert KEY not in str(document)
    assert [path for path in cached_files(sealed) if KEY.encode() in path.read_bytes()] == []


def test_the_next_call_deletes_what_a_killed_one_left(sloppy, sealed):
    sloppy.trim()
    (workspaces,) = sealed.glob(".cache/git-trim/repositories/*/workspaces")
    (workspaces / "7/up").mkdir(parents=True)
    (workspaces / "7/up/.env").write_text(KEY)
    (workspaces / "7.lock").touch()
    sloppy.trim()
    assert not (workspaces / "7").exists()
