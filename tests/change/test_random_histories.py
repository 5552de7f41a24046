"""Whatever the history: all pieces give the tip, none the base, and any subset builds."""

import os
import random
import shutil

import pytest

from git_trim.branch import open_branch
from git_trim.change.building import content_without
from git_trim.git.repository import Repository
from git_trim.plan import make_plan
from git_trim.settings import Settings
from git_trim.suite import Suite
from support import Repo

LINES = [
    *(b"def f(x):", b"    if x:", b"        return 1", b"    y = g(", b"        2)", b"    else:"),
    *(b"int f() {", b"  if (a) {", b"  } else {", b"  }", b"}", b"  g(1);", b"/* open", b"shut */"),
    *(b"", b"", b"# note", b"// note", b'    """Doc."""', b'"""', b"import os", b"@cached"),
    *(b'    print("DEBUG", x)', b"    caf\xe9 = 1", b"x = 1\r", b"\x0c", b"#[test]", b"let y = 2;"),
]
PATHS = ["a.py", "b.c", "c.js", "d.rs", "e.go", "F.java", "g.ts", "h.cpp", "n.cfg2", "d", "d/x.py"]
PATHS += [os.fsdecode(b"caf\xe9 \n.py")]
REFORMATS = {
    "to lf": lambda text: text.replace(b"\r", b""),
    "to crlf": lambda text: text.replace(b"\r", b"").replace(b"\n", b"\r\n"),
    "indent": lambda text: text.replace(b"\n", b"\n  "),
}


def mutate(repo, rng):
    path = repo.path / rng.choice(PATHS)
    action = rng.choice(["edit"] * 12 + ["delete", "move", "chmod", "link", "binary", *REFORMATS])
    if path.parent.is_symlink() or path.parent.is_file():
        path.parent.unlink()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.parent.mkdir(exist_ok=True)
    if path.is_symlink() or action in ("delete", "link"):
        path.unlink(missing_ok=True)
    if action == "link":
        path.symlink_to("nowhere")
    elif action == "binary":
        path.write_bytes(b"\0" + rng.randbytes(4))
    elif action == "edit":
        lines = path.read_bytes().split(b"\n") if path.exists() else rng.choices(LINES, k=20)
        for _ in range(rng.randint(1, 4)):
            at = rng.randint(0, len(lines))
            lines[at : at + rng.randint(0, 3)] = rng.choices(LINES, k=rng.randint(0, 5))
        path.write_bytes(b"\n".join(lines))
    elif path.exists() and action in REFORMATS:
        path.write_bytes(REFORMATS[action](path.read_bytes()))
    elif path.exists():
        path.chmod(0o755) if action == "chmod" else path.rename(repo.path / f"moved{path.suffix}")


@pytest.mark.parametrize("seed", range(int(os.environ.get("GIT_TRIM_SEEDS", 40))))
def test_pieces_rebuild_both_ends(tmp_path, seed):
    rng, repo = random.Random(seed), Repo.create(tmp_path / "repo")
    for _ in range(25):
        mutate(repo, rng)
    repo.start({})
    for _ in range(3):
        for _ in range(5):
            mutate(repo, rng)
        repo.commit({})
    with open_branch(Repository(repo.path), "main") as subject:
        plan, store, span = (
            make_plan(subject, Settings(), Suite([], "")),
            subject.store,
            subject.span,
        )
        everything = range(len(plan.pieces))
        assert plan.change.tree([]) == store.tree_of(span.head)
        assert plan.change.tree(everything) == store.tree_of(span.base)
        known = {line.rstrip() for c in subject.changes for line in c.old_lines + c.new_lines}
        texts = {change.path for change in subject.changes if change.is_text}
        for file in (file for file in plan.files if file.adders or file.deleters):
            assert content_without(file, set(file.pieces)) == b"".join(file.change.old_lines)
        for _ in range(10):
            removed = rng.sample(everything, rng.randint(0, len(everything)))
            plan.needs.close(frozenset(), removed)
            tree = plan.change.tree(removed)
            assert store.git.attempt("ls-tree", "-r", tree).returncode == 0
            for path in texts:
                lines = (store.read_file(tree, path) or b"").split(b"\n")
                assert {line.rstrip() for line in lines} <= known | {b""}
