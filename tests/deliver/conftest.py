import os

import pytest

from git_trim.branch import open_branch
from git_trim.deliver import Delivery
from git_trim.deliver.handover import check_delivery, deliver
from git_trim.deliver.undo import undo
from git_trim.folders import temporary_folder
from git_trim.git.repository import Repository
from git_trim.git.store import FILE, Entry, Store
from git_trim.result import PieceResult, Reason, Result, Status, Verdict
from git_trim.settings import Settings


@pytest.fixture
def hand_over():
    """Deliver, in this process and with no search, the head with `files` changed; None deletes."""

    def hand_over(repo, files, form="keep", revisions="main", **delivery):
        with open_branch(Repository(repo.path), revisions) as branch:
            store, span, settings = branch.store, branch.span, Settings(commits=form)
            entries = {
                path: None if text is None else Entry(FILE, store.write_blob(os.fsencode(text)))
                for path, text in files.items()
            }
            pieces = tuple(
                PieceResult(path, (1,), (), None, Verdict.SLOP, Reason.DEBUG, "", True, "")
                for path in files
            )
            result = Result(
                Status.TRIMMED, span.base, span.head, span.head, 0, 0, 0, 0, (), (), pieces, (), (), b"", b"", b""
            )  # fmt: skip
            check_delivery(branch, settings, Delivery(**delivery))
            tree = store.edit_tree(span.head, entries)
            return deliver(branch, result, tree, settings, Delivery(**delivery))

    return hand_over


@pytest.fixture
def take_back():
    def take_back(repo):
        repository = Repository(repo.path)
        with temporary_folder() as folder:
            return undo(Store(repository, folder), repository.branch)

    return take_back
