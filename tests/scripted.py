"""An environment that answers from a function, for testing the search without processes."""

import os
from xml.sax.saxutils import quoteattr

import git_trim
from git_trim import Answer, Environment, Outcome, Worker

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


def outcome_of(results, coverage=None):
    """As a runner would report {test: passed}."""
    cases = "".join(
        f"<testcase name={quoteattr(name)}>{'' if passed else '<failure/>'}</testcase>"
        for name, passed in results.items()
    )
    passed = all(results.values())
    return Outcome(
        Answer.PASS if passed else Answer.FAIL,
        exit_code=0 if passed else 1,
        junit=[f"<testsuite>{cases}</testsuite>".encode()],
        left_files=False,
        coverage=coverage,
    )


class Scripted(Environment):
    """`script(files, command, environment)` gives an Outcome, or whether the command passed."""

    name = "scripted"
    default_jobs = 1

    def __init__(self, script, has_sandbox=False, is_exposed=False):
        super().__init__()
        self.script, self.has_sandbox, self.is_outside = script, has_sandbox, is_exposed
        self.runs = []  # The files and the command of each.

    def identity(self):
        return str(id(self))

    def can_select_tests(self, line):
        return True

    def leave_sandbox(self):
        has_left = self.has_sandbox and not self.is_outside
        self.is_outside |= has_left
        return has_left

    def return_to_sandbox(self):
        self.is_outside = False

    def exposure(self):
        return "No sandbox." if self.is_outside else None

    def worker(self):
        return _ScriptedWorker(self)

    def trim(self, base, *steps, **settings):
        """Each step is the whole of the files that it changes."""
        edits = [[(path, None, text) for path, text in step.items()] for step in steps]
        return git_trim.minimize(edits, self, files=base, **{"test": "check", **settings})

    @property
    def full_runs(self):
        return [files for files, command in self.runs if not command.only_tests]


class _ScriptedWorker(Worker):
    def __init__(self, environment):
        self.environment = environment

    def load(self, candidate, fresh):
        states = candidate.changes(EMPTY_TREE)
        self.files = {state.path: os.fsdecode(candidate.read(state)) for state in states}

    def run(self, command):
        self.environment.runs.append((self.files, command))
        answer = self.environment.script(self.files, command, self.environment)
        if isinstance(answer, Outcome):
            return answer
        return Outcome(Answer.PASS if answer else Answer.FAIL, left_files=False)
