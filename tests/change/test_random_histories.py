"""Whatever the history and the picks: all pieces give the tip, none the base, and any set builds."""

import os
import random
import shutil

import pytest

from git_trim.branch import open_branch
from git_trim.change.choices import grow_choice
from git_trim.change.content import content_without
from git_trim.change.cutting import cut_change
from git_trim.change.model import LineRange, numbers
from git_trim.git.repository import Repository
from support import Repo

LINES = [
    *(b"def f(x):", b"    if x:", b"        return 1", b"    y = g(", b"        2)", b"    else:"),
    *(b"int f() {", b"  if (a) {", b"  } else {", b"  }", b"}", b"  g(1);", b"/* open", b"shut */"),
    *(b"", b"", b"# note", b"// note", b'    """Doc."""', b'"""', b"import os", b"@cached"),
    *(b'    print("DEBUG", x)', b"    caf\xe9 = 1", b"x = 1\r", b"\x0c", b"#[test]", b"let y = 2;"),
    *(b"    try:", b"    except E:", b"x = [", b"    1,", b"]", b"  try {", b"  } catch (e) {"),
    *(b"from a import (", b"    b,", b")", b"    .h()", b"[t]", b"k:", b"- v", b"end", b"<?php"),
]
PATHS = ["a.py", "b.c", "c.js", "d.rs", "e.go", "F.java", "g.ts", "h.cpp", "n.cfg2", "d", "d/x.py"]
PATHS += ["i.rb", "j.cs", "k.kt", "l.php", "m.sh", "o.md", "p.json", "q.yml", "r.toml"]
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


@pytest.mark.parametrize("seed", range(int(os.environ.get("GIT_TRIM_SEEDS", 30))))
def test_pieces_rebuild_both_ends(tmp_path, seed):
    rng, repo = random.Random(seed), Repo.create(tmp_path / "repo")
    for _ in range(25):
        mutate(repo, rng)
    repo.start({})
    for _ in range(3):
        for _ in range(5):
            mutate(repo, rng)
        repo.commit({})
    with open_branch(Repository(repo.path), "main") as branch:
        check_pieces(branch, cut_change(branch), rng)
        ranges = random_ranges(branch, rng)
        change = cut_change(branch, ranges)
        check_pieces(branch, change, rng)
        named = [piece for lines in ranges for piece in change.select(lines)]
        choice = grow_choice(change, named)
        assert set(named) <= choice.pieces.keys() | choice.refused.keys()
        assert change.parses(numbers(choice.pieces))


def random_ranges(branch, rng):
    ranges = []
    for change in branch.changes:
        for first in range(1, len(change.new_lines) + 1):
            if rng.random() < 0.3:
                ranges.append(LineRange(change.path, first, first + rng.choice([0, 0, 1, 4])))
    return ranges


def check_pieces(branch, change, rng):
    store, everything = branch.store, range(len(change.pieces))
    assert change.tree([]) == store.tree_of(branch.span.head)
    assert change.tree(everything) == store.tree_of(branch.span.base)
    ids = [piece.id for piece in change.pieces] + [file.id for file in change.files]
    assert len(set(ids)) == len(ids)
    for file in change.files:
        if file.adders or file.deleters:
            assert content_without(file, set(file.pieces)) == b"".join(file.change.old_lines)
    known = {line.strip() for each in branch.changes for line in each.old_lines + each.new_lines}
    texts = {each.path for each in branch.changes if each.is_text}
    search_needs = change.search_needs((), "piece")
    for _ in range(5):
        removed = rng.sample(everything, rng.randint(0, len(everything)))
        search_needs.close(frozenset(), removed)
        change.shown_lines(removed)
        tree = change.tree(removed)
        assert store.git.attempt("ls-tree", "-r", tree).returncode == 0
        for path in texts:
            lines = (store.read_file(tree, path) or b"").split(b"\n")
            assert {line.strip() for line in lines} <= known | {b""}
