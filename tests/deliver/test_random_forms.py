"""What each form promises, over seeded histories with moves, renames, merges and stacked branches."""

import itertools
import os
import random

import pytest

SEEDS = int(os.environ.get("GIT_TRIM_HISTORIES", 8))


class Story:
    """Writes a branch in which every line is different, so that each can be looked for."""

    def __init__(self, repo, seed):
        self.repo, self.random, self.numbers = repo, random.Random(seed), itertools.count()
        self.replaced = {}  # The base's line that a line took the place of.
        self.base = {f"file{n}.txt": self.lines(12) for n in range(3)}
        repo.start({path: "".join(lines) for path, lines in self.base.items()})
        for _ in range(self.random.randint(3, 7)):
            self.random.choices([self.commit, self.merge_side, self.merge_main], [6, 1, 1])[0]()
        self.commit()

    def lines(self, count):
        return [f"{self.random.getrandbits(80):x}\n" for _ in range(count)]

    def files(self):
        return {
            p.name: p.read_text().splitlines(True) for p in sorted(self.repo.path.glob("*.txt"))
        }

    def commit(self):
        for _ in range(self.random.randint(1, 3)):
            self.edit()
        self.repo.commit({}, f"Step {next(self.numbers)}")

    def edit(self):
        path, lines = self.random.choice(list(self.files().items()))
        at = self.random.randrange(len(lines))
        action = self.random.choice(
            ["add"] * 4 + ["change", "change", "delete", "move", "rename", "create"]
        )
        if action == "add":
            lines[at:at] = self.lines(self.random.randint(1, 3))
        elif action == "change":
            old, [lines[at]] = lines[at], self.lines(1)
            self.replaced[lines[at]] = self.replaced.get(old, old)
        elif action == "delete" and len(lines) > 1:
            del lines[at]
        elif action == "move":
            lines.insert(self.random.randrange(len(lines)), lines.pop(at))
        elif action == "create":
            path, lines = f"new{next(self.numbers)}.txt", self.lines(6)
        elif action == "rename":
            self.repo.commit({}, f"Step {next(self.numbers)}")
            self.repo.write({path: None})
            path = f"renamed{next(self.numbers)}.txt"
            self.repo.commit({path: "".join(lines)}, f"Step {next(self.numbers)}")
        self.repo.write({path: "".join(lines)})

    def merge_side(self):
        self.repo.git("checkout", "-q", "--detach")
        name = f"side{next(self.numbers)}"
        self.repo.commit({f"{name}.txt": "".join(self.lines(5)), name: "This stays.\n"}, "Side")
        side = self.repo.git("rev-parse", "HEAD")
        self.repo.git("checkout", "-q", "agent")
        self.commit()
        self.repo.git("merge", "-q", "--no-ff", "--no-edit", side)

    def merge_main(self):
        self.commit()
        self.repo.git("checkout", "-q", "main")
        path = f"main{next(self.numbers)}.txt"
        self.base[path] = self.lines(8)
        self.repo.commit({path: "".join(self.base[path])}, "Main")
        self.repo.git("checkout", "-q", "agent")
        self.repo.git("merge", "-q", "--no-edit", "main")

    def choose_result(self):
        """Some of the branch's lines go, and some of the base's come back."""
        original = {line for lines in self.base.values() for line in lines}
        files, removed = {}, set()
        for path, lines in self.files().items():
            whole = original.isdisjoint(lines) and self.random.random() < 0.3
            going = {
                n for n in lines if n not in original and (whole or self.random.random() < 0.4)
            }
            kept = []
            for line in lines:
                if line not in going:
                    kept.append(line)
                elif self.replaced.get(line) in original and not whole:
                    kept.append(self.replaced[line])
            if going:
                files[path] = "".join(kept) or None
                removed |= going
        files["last.txt"] = None
        self.repo.commit({"last.txt": "a last line\n"}, "Last")
        return files, removed | {"a last line\n"}


def log(repo, layout, *options):
    return repo.git("log", f"--format={layout}", *options, "main..agent").splitlines()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_form(repo, hand_over, take_back, seed):
    story = Story(repo, seed)
    files, removed = story.choose_result()
    repo.write(files)
    repo.git("add", "--all")
    wanted = repo.git("write-tree")
    repo.git("reset", "-q", "--hard")
    repo.git("config", "rebase.updateRefs", "true")
    repo.git("branch", "inner", "HEAD~2")
    repo.git("checkout", "-qb", "outer")
    repo.commit({"outer": "on top\n"}, "Outer")
    repo.git("checkout", "-q", "agent")
    before, head = repo.state(), repo.git("rev-parse", "HEAD")
    commits, merges = set(log(repo, "%an %ad %s")), log(repo, "%s", "--merges")

    for form in ("squash", "keep", "cleanup"):
        result = hand_over(repo, files, form, apply=True)
        assert repo.git("rev-parse", "HEAD", "HEAD^{tree}").split() == [result.commit, wanted]
        assert repo.git("status", "--porcelain") == ""
        if form == "cleanup":
            assert repo.git("rev-parse", "HEAD^") == head
        else:
            assert repo.git("diff", "--name-only", "agent", "outer") == "outer"
        if form == "keep":
            assert set(log(repo, "%an %ad %s")) < commits  # With no last commit.
            assert log(repo, "%s", "--merges") == merges
            repo.git("merge-base", "--is-ancestor", "inner", "agent")
            patterns = [f"-e{line.strip()}" for line in removed]
            assert repo.run("git", "grep", "-F", *patterns, *log(repo, "%H"), "outer").stdout == ""
        take_back(repo)
        assert repo.state() == before
    repo.git("fsck", "--strict")
