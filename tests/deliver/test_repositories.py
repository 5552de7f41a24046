"""Every ordinary kind of repository, file and history."""

import os
import shutil
import subprocess

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, Repo, needs, pieces


def round_trip(repo, *args, path="calc.py", fixed=FIXED, **options):
    before = repo.state()
    document = repo.trim("--apply", *args, **options)
    assert (repo.path / path).read_bytes() == os.fsencode(fixed)
    assert repo.git("status", "--porcelain") == ""
    assert repo.cli("undo").returncode == 0
    assert repo.state() == before
    repo.git("fsck", "--connectivity-only")
    return document


def clone(source, place, *options):
    source.git("config", "uploadpack.allowFilter", "true")
    source.git("symbolic-ref", "HEAD", "refs/heads/main")
    source.git("clone", "-q", "--branch=agent", *options, f"file://{source.path}", place)
    return Repo(place)


def test_renames_modes_links_and_binaries_are_whole_pieces(repo):
    check = "import os\nfrom sums import add\nassert add(2, 3) == 5 and os.access('go', os.X_OK)\n"
    check += "assert open('link', 'rb').read() == b'\\0new'\n"
    padding = "".join(f"N{n} = {n}\n" for n in range(9))
    files = {
        "calc.py": padding + BROKEN,
        "go": "",
        "blob": b"\0old",
        "spare": "a\nb\n",
        "idle": "c\n",
    }
    repo.start({**files, "check.py": check})
    repo.git("mv", "calc.py", "sums.py")
    repo.git("mv", "spare", "moved")
    for name in ("go", "idle"):
        (repo.path / name).chmod(0o755)
    for name in ("link", "other"):
        (repo.path / name).symlink_to("blob")
    repo.commit({"sums.py": padding + SLOPPY, "blob": b"\0new"})
    document = round_trip(repo, "--aggressive", path="sums.py", fixed=padding + FIXED)
    assert {p["path"] for p in pieces(document, removed=True)} == {
        "moved",
        "idle",
        "other",
        "sums.py",
    }


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_crlf(repo, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    texts = {"calc.py": BROKEN, "check.py": CHECK, ".gitignore": "__pycache__/\n"}
    repo.start({name: text.replace("\n", "\r\n") for name, text in texts.items()})
    repo.commit({"calc.py": SLOPPY.replace("\n", "\r\n")})
    round_trip(repo, fixed=FIXED.replace("\n", "\r\n"))


OTHER = '\n\n# Products.\ndef mul(a, b):\n    """Doc."""\n    return a * b\n'


@pytest.mark.parametrize(("before", "after"), [("\r\n", "\n"), ("\n", "\r\n")])
def test_converted_line_endings_go_back_in_the_whole_file(repo, before, after):
    repo.start({"calc.py": (BROKEN + OTHER).replace("\n", before), "check.py": CHECK})
    repo.commit({"calc.py": (SLOPPY + OTHER).replace("\n", after)})
    document = round_trip(repo, fixed=(FIXED + OTHER).replace("\n", before))
    counts = repo.git("diff", "--numstat", "main", "agent").split()[:2]
    assert document["lines"] == {"before": sum(map(int, counts)), "after": 2}
    assert sum(len(p["added"] + p["deleted"]) for p in document["pieces"]) == sum(map(int, counts))


def test_line_endings_that_git_converts_stay_converted(repo):
    repo.start({"calc.py": (BROKEN + OTHER).replace("\n", "\r\n"), "check.py": CHECK})
    repo.commit({"calc.py": SLOPPY + OTHER, ".gitattributes": "*.py text\n"})
    round_trip(repo, fixed=FIXED + OTHER)


def test_a_branch_that_only_converts_line_endings_is_left_alone(repo):
    repo.start({"calc.py": FIXED.replace("\n", "\r\n"), "check.py": CHECK})
    repo.commit({"calc.py": FIXED})
    assert repo.trim()["status"] == "clean"


@pytest.mark.parametrize(
    "name", ["caf\udce9.py", "-a b\t\"c'$(x)*.py", "line\nbreak.py", "\u65e5\u672c/:x.py"]
)
def test_latin_1_text_and_odd_names(repo, name):
    header = "# coding: latin-1\nNAME = 'caf\udce9'\n"
    try:
        repo.start(
            {
                name: os.fsencode(header + BROKEN),
                "check.py": f"import runpy\nassert runpy.run_path({name!a})['add'](2, 3) == 5\n",
            }
        )
    except OSError:
        pytest.skip("this file system refuses the name")
    repo.commit({name: os.fsencode(header + SLOPPY)})
    round_trip(repo, path=name, fixed=header + FIXED)
    assert "\x1b" not in repo.cli("--test", "python check.py").stdout


def test_a_byte_order_mark_and_no_final_newline(repo):
    repo.start({"calc.py": "\ufeff" + BROKEN.rstrip(), "check.py": CHECK})
    repo.commit({"calc.py": "\ufeff" + SLOPPY.rstrip()})
    round_trip(repo, fixed="\ufeff" + FIXED.rstrip())


def test_a_repeated_write(sloppy):
    sloppy.commit({"calc.py": BROKEN})
    sloppy.commit({"calc.py": SLOPPY})
    round_trip(sloppy)


@pytest.mark.parametrize("base", ["main", "stale"])
def test_what_a_merge_brought_from_main_is_not_the_agents(sloppy, base):
    sloppy.git("branch", "stale", "main")
    sloppy.git("checkout", "-q", "main")
    sloppy.commit({"theirs.py": "def _spare():\n    print('DEBUG')\n"})
    sloppy.git("checkout", "-q", "agent")
    sloppy.git("merge", "-q", "--no-edit", "main")
    document = round_trip(sloppy, base, "--aggressive")
    assert document["base"] == sloppy.git("rev-parse", "main")
    assert sloppy.show(document["commit"], "theirs.py")


def test_nor_is_what_a_merge_brought_from_another_branch(sloppy):
    sloppy.git("checkout", "-q", "-b", "other", "main")
    sloppy.commit({"theirs.py": "def _spare():\n    print('DEBUG')\n"})
    sloppy.git("checkout", "-q", "agent")
    sloppy.git("merge", "-q", "--no-edit", "other")
    document = round_trip(sloppy, "--aggressive")
    assert {piece["verdict"] for piece in pieces(document, path="theirs.py")} == {"protected"}


def test_main_moving_on_does_not_change_the_base(sloppy):
    base = sloppy.git("rev-parse", "main")
    sloppy.git("checkout", "-q", "main")
    sloppy.commit({"later.py": ""})
    sloppy.git("checkout", "-q", "agent")
    assert round_trip(sloppy, "main..HEAD")["base"] == base


def test_clean_and_smudge_filters(repo):
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{direction}", "tr a-zA-Z n-za-mN-ZA-M")
    check = CHECK + "assert open('secret.dat').read() == 'plain'\n"
    repo.start(
        {
            ".gitattributes": "*.dat filter=rot\n",
            "secret.dat": "old",
            "calc.py": BROKEN,
            "check.py": check,
        }
    )
    repo.commit({"calc.py": SLOPPY, "secret.dat": "plain"})
    round_trip(repo, "--aggressive")


@needs("git-lfs")
def test_lfs(repo):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.start(
        {
            "a.bin": "old",
            "b.bin": "old",
            "calc.py": BROKEN,
            "check.py": CHECK + "assert open('a.bin').read() == 'new'\n",
        }
    )
    repo.commit({"calc.py": SLOPPY, "a.bin": "new", "b.bin": "new"})
    round_trip(repo, "--aggressive", path="b.bin", fixed="old")


@pytest.mark.parametrize(
    "command",
    [
        "sparse-checkout set --sparse-index shown",
        "sparse-checkout set shown",
        "update-index --split-index",
        "update-index --index-version 4",
        "gc --quiet",
        "config diff.noprefix true",
        "config color.ui always",
        "config i18n.commitEncoding ISO-8859-1",
    ],
)
def test_index_layouts_and_settings(repo, command):
    repo.start(
        {
            "calc.py": BROKEN,
            "check.py": CHECK + "open('hidden/file')\n",
            "hidden/file": "",
            "shown/file": "",
        }
    )
    repo.commit({"calc.py": SLOPPY, "hidden/repro.py": "print(1)\n"})
    repo.git(*command.split())
    assert not repo.show(round_trip(repo)["commit"], "hidden/repro.py")


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=3"])
def test_partial_and_shallow_clones(sloppy, tmp_path, option):
    round_trip(clone(sloppy, tmp_path / "clone", "--no-single-branch", option), "origin/main")


def test_a_clone_too_shallow_says_how_to_deepen_it(sloppy, tmp_path):
    shallow = clone(sloppy, tmp_path / "clone", "--no-single-branch", "--depth=1")
    assert "--unshallow" in shallow.trim(status=2)["error"]["next_step"]


def test_the_default_base_is_the_remotes_default_branch(sloppy, tmp_path):
    assert clone(sloppy, tmp_path / "clone").trim()["base"] == sloppy.git("rev-parse", "main")


def test_a_linked_worktree(sloppy, tmp_path):
    sloppy.git("checkout", "-q", "main")
    sloppy.git("worktree", "add", "-q", tmp_path / "linked", "agent")
    assert "checked out in" in sloppy.trim("main..agent", "--apply", status=2)["error"]["cause"]
    round_trip(Repo(tmp_path / "linked"), "--jobs", "2")


def test_reftable(tmp_path):
    if subprocess.run(["git", "init", "-q", "--ref-format=reftable", tmp_path / "r"]).returncode:
        pytest.skip("this git has no reftable")
    Repo(tmp_path / "r").start_sloppy_branch()
    round_trip(Repo(tmp_path / "r"))


def test_sha_256_is_refused_clearly(tmp_path):
    repo = Repo.create(tmp_path / "r", "--object-format=sha256")
    repo.start_sloppy_branch()
    assert "SHA-256" in repo.trim(status=2)["error"]["cause"]


def test_a_replaced_commit_is_followed_as_git_follows_it(sloppy):
    sloppy.git("replace", "--graft", "HEAD", "main")
    assert len(round_trip(sloppy)["steps"]) == 1


def test_a_checkout_with_a_space_and_a_colon_in_its_path(tmp_path):
    repo = Repo.create(tmp_path / "my repo: v2")
    repo.start_sloppy_branch()
    round_trip(repo)


def test_no_certificates_are_needed_and_the_tests_get_the_users_own(sloppy):
    missing = {"SSL_CERT_FILE": "/none", "SSL_CERT_DIR": "/none"}
    round_trip(sloppy, test='test "$SSL_CERT_DIR" = /none && python check.py', env=missing)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a repository away")
def test_another_owners_repository_is_gits_to_allow(sloppy, sealed):
    for path in (sloppy.path, *sloppy.path.rglob("*")):
        shutil.chown(path, 12345)
    assert "dubious" in sloppy.trim(status=2)["error"]["output"]
    sloppy.git("config", "--global", "safe.directory", sloppy.path)
    assert sloppy.trim()["status"] == "trimmed"


def test_a_huge_file_is_kept_whole_and_a_huge_change_refused_under_a_memory_cap(sloppy):
    capped = ("sh", "-c", 'ulimit -d 500000; exec git-trim --json --test "python check.py"')
    sloppy.commit({"dump.py": "x = 1\n" * 5_000_000})
    assert '"reason": "too-large"' in sloppy.run(*capped).stdout
    sloppy.commit({"dump.py": "x\n" * 600_000})
    assert "500,000 lines" in sloppy.run(*capped).stderr
