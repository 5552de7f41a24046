"""A large local workspace skips git's scan when it can. It must still hold just the candidate."""

import random
from pathlib import Path

import pytest

from git_trim import Command

FILES = {"a": "a0", "b": "b0", "deep/c": "c0", "deep/er/d": "d0"}
MISCHIEF = ["true"] * 5 + ["echo x >> a", "rm -f b", "touch stray", "touch built.o", "rm -rf deep"]


@pytest.mark.parametrize("seed", range(3))
def test_each_load_gives_the_candidate_and_a_fresh_one_nothing_else(repo, drive, seed):
    repo.write({f"many/{number % 7}/{number}": "" for number in range(3000)})
    repo.start({".gitignore": "*.o\n"})
    repo.commit(FILES)
    rng, driver, files = random.Random(seed), drive("local"), dict(FILES)
    for turn in range(40):
        files[rng.choice(list(FILES))] = rng.choice([None, f"v{turn % 10}", f"w{turn % 10}"])
        fresh = rng.random() < 0.3
        driver.worker.load(driver.tree(files), fresh)
        folder = Path(driver.worker.run(Command("true", 60)).directory)
        found = {
            str(path.relative_to(folder)): path.read_text()
            for path in (*folder.glob("[!.]*"), *folder.glob("deep/**/*"))
            if path.is_file() and (fresh or path.suffix != ".o")
        }
        assert found == {path: text for path, text in files.items() if text}
        driver.worker.run(Command(rng.choice(MISCHIEF), 60))
