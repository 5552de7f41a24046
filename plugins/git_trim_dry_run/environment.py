"""Git trim rejects broken syntax and names before it asks an environment; this passes the rest."""

from git_trim import Answer, Candidate, Command, Environment, Outcome, Worker


class DryRunEnvironment(Environment):
    name = "dry-run"
    runs_commands = False
    isolated = True
    tests_behaviour = False

    def worker(self) -> Worker:
        return _DryRunWorker()


class _DryRunWorker(Worker):
    def load(self, candidate: Candidate, fresh: bool) -> None:
        pass

    def run(self, command: Command) -> Outcome:
        return Outcome(Answer.PASS)
