"""Which of the files that a branch added and deleted are offered as extra checks."""

import pytest

from support import BROKEN, CHECK, FIXED, notes


@pytest.mark.parametrize(("path", "offers"), [("test_add.py", 1), ("tests/test_add.py", 0)])
def test_a_deleted_file_of_the_suite_is_no_script(repo, path, offers):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    repo.commit({path: CHECK})
    repo.commit({"calc.py": FIXED, path: None})
    assert len(notes(repo.trim(), "extra-check")) == offers
