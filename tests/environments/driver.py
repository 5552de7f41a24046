"""Calls an environment as the search would, one candidate at a time."""

from git_trim import Command, Context
from git_trim.environments import load_plugins
from git_trim.git.repository import Repository
from git_trim.git.store import FILE, Entry, Store
from git_trim.settings import Settings
from git_trim.testing.candidate import StoredCandidate


class Driver:
    def __init__(self, repo, folder, name, setup=None, subdirectory="", **options):
        repository = Repository(repo.path)
        self.store = Store(repository, folder)
        self.base, self.head = repository.resolve("main"), repository.resolve("HEAD")
        (folder / "cache").mkdir()
        self.context = Context(
            *(repository.root, repository.git_dir, subdirectory, self.base, self.head),
            *(self.store.objects, folder / "cache", setup, 2),
        )
        self.environment = load_plugins(Settings(env=(name,), env_option=options))[0]
        self.workers = []

    def __enter__(self):
        try:
            self.environment.start(self.context)
        except BaseException:
            self.environment.close()
            raise
        self.worker = self.another_worker()
        return self

    def __exit__(self, *_):
        while self.workers:
            self.workers.pop().close()
        self.environment.close()

    def another_worker(self):
        self.workers.append(self.environment.worker())
        return self.workers[-1]

    def tree(self, files=None, start=None):
        """The head with `files` changed: text, a pair of mode and text, or None to delete."""

        def entry(content):
            mode, text = content if isinstance(content, tuple) else (FILE, content)
            return Entry(mode, self.store.write_blob(text.encode(errors="surrogateescape")))

        edits = {
            path: None if text is None else entry(text) for path, text in (files or {}).items()
        }
        return StoredCandidate(
            self.store, self.base, self.store.edit_tree(start or self.head, edits)
        )

    def run(self, line="", files=None, fresh=False, timeout=60, **command):
        self.worker.load(self.tree(files), fresh)
        return self.worker.run(Command(line, timeout, **command))
