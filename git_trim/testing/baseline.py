"""The tip's own run, which every candidate is compared with.

The tip must pass. If it does not, we look for an innocent cause before giving up: tests that the
base fails too, flakiness, the coverage map, or the sandbox.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field, replace

from git_trim.environment import Answer, Candidate, Command
from git_trim.errors import TrimError
from git_trim.report.wording import first_few
from git_trim.result import Note
from git_trim.testing.cache import Cache
from git_trim.testing.check import Check
from git_trim.testing.observation import Observation, Observations
from git_trim.testing.pool import Pool, Run, Running
from git_trim.testing.runners import can_excuse

#: A suite quicker than this gains nothing from a second workspace.
QUICK_SECONDS = 0.25
#: The cache's variant for a run that did not stop at its first failure.
IN_FULL = "in full"
_LONGEST_RETRIED_SECONDS = 120
_TIMEOUT_FLOOR_SECONDS, _TIMEOUT_FACTOR = 5, 5
_COLD_BUILD_SECONDS = 600
_NOT_STARTED = (126, 127)  # A shell's exit statuses for "not executable" and "not found".
_SHOWN_LINES = 40


@dataclass(frozen=True)
class Request:
    """What is to be tested, and how."""

    checks: Sequence[Check]
    tip: Candidate
    base: Candidate
    timeout: float | None = None  # The user's limit for each command.
    watched: Mapping[str, Sequence[int]] = field(default_factory=dict)  # Lines to map.
    scratch_modules: Collection[str] = ()  # Their tests may fail: they are not the project's.
    subdirectory: str = ""
    #: A candidate that will be asked for next, and may run beside the tip.
    next_candidate: Candidate | None = None
    head_start: float = QUICK_SECONDS  # How long the tip runs alone first.
    retries: bool = True  # Whether a tip that fails is run again, in other ways.


@dataclass(frozen=True)
class Baseline:
    request: Request
    seen: Observations  # For the checks that judge, in their order.
    notes: Sequence[Note] = ()
    is_flaky: bool = False

    @property
    def seconds(self) -> float:
        return sum(seen.seconds for seen in self.seen.values())

    def command(self, check: Check, fresh: bool = False) -> Command:
        """With a time limit that follows from the tip's, and allows for a build if `fresh`."""
        timeout = _first_timeout(self.request, check)
        if not self.request.timeout and check.environment.scales_timeout:
            timeout = _TIMEOUT_FLOOR_SECONDS + _TIMEOUT_FACTOR * self.seen[check].seconds
            if fresh:
                timeout += _COLD_BUILD_SECONDS
        return Command(check.line, timeout)

    def with_prerequisites(self, checks: Iterable[Check]) -> list[Check]:
        """Each check, after the earlier ones that leave files: `make` before `./run-tests`."""
        ordered = []
        for check in checks:
            for earlier, seen in self.seen.items():
                if earlier is check:
                    break
                if seen.left_files and earlier.environment is check.environment:
                    ordered.append(earlier)
            ordered.append(check)
        return list(dict.fromkeys(ordered))


def run_tip(pool: Pool, cache: Cache, request: Request) -> Baseline:
    """Raises TrimError unless the tip passes."""
    return _TipRun(pool, cache, request).finish()


def flakiness_note(check: Check, failure: Observation) -> Note:
    names = f" ({first_few(sorted(failure.failed_tests))})" if failure.failed_tests else ""
    return Note(
        "flaky",
        f"{check.label} is flaky{names}: it both passed and failed on the same tree. "
        "Nothing was removed on the tests' word alone.",
    )


def _first_timeout(request: Request, check: Check) -> float:
    return request.timeout or check.environment.default_timeout


class _TipRun:
    def __init__(self, pool: Pool, cache: Cache, request: Request) -> None:
        self._pool = pool
        self._cache = cache
        self._request = request
        self._variant = sorted(request.watched.items()) or None
        self._seen: Observations = {}
        # The last try is the one outside the sandbox, which shows the failure's true cause.
        self._last_failures: Observations = {}
        self._notes: list[Note] = []
        self._is_flaky = False

    def finish(self) -> Baseline:
        request = self._request
        beside = self._run_unless_cached()
        for check, seen in list(self._seen.items()):
            if seen.passed:
                self._cache.put(seen, check, request.tip.tree, self._variant)
                continue
            if beside:
                self._pool.cancel([beside])
                beside = None
            self._explain_failure(check)
        if not self._seen:
            raise TrimError(
                "None of the commands that were found passes on the full change.",
                "Name the tests with --test CMD.",
            )
        baseline = Baseline(request, self._seen, self._notes, self._is_flaky)
        if beside and request.next_candidate:
            patience = sum(baseline.command(check).timeout for check in self._seen)
            for check, seen in self._pool.result(beside, patience).items():
                if not seen.looks_like_a_clash:
                    self._cache.put(seen, check, request.next_candidate.tree)
        return baseline

    def _run_unless_cached(self) -> Running | None:
        """Returns the next candidate's run, if that was started beside the tip's."""
        request = self._request
        commands = []
        for check in request.checks:
            cached = self._cache.get(check, request.tip.tree, self._variant)
            if cached:
                self._seen[check] = cached
            command = self._command(check, watched=request.watched)
            commands.append((check, replace(command, is_baseline=check is not request.checks[-1])))
        if len(self._seen) == len(commands):
            return None
        running = self._pool.start(Run(request.tip, commands, _is_mistyped))
        beside = self._start_next_candidate(running)
        self._seen = self._pool.result(running)
        return beside

    def _start_next_candidate(self, tip: Running) -> Running | None:
        request, budget = self._request, self._pool.budget
        if not request.next_candidate or self._pool.jobs < 2 or budget.runs_left < 2:
            return None
        for check in request.checks:
            environment = check.environment
            # With a map, it will need only a few tests.
            if environment.can_select_tests(check.line):
                return None
            if environment.can_clash() or environment.exposure():
                return None
        if wait([tip], request.head_start).done or budget.seconds_left <= 0:
            return None
        commands = [(check, self._command(check)) for check in request.checks]
        return self._pool.start(Run(request.next_candidate, commands, _fails_for_certain))

    def _command(self, check: Check, watched: Mapping[str, Sequence[int]] | None = None) -> Command:
        return Command(check.line, _first_timeout(self._request, check), watched=watched or {})

    def _run_alone(self, candidate: Candidate, check: Check, command: Command) -> Observation:
        *earlier, _ = Baseline(self._request, self._seen).with_prerequisites([check])
        commands = [(one, self._command(one)) for one in earlier]
        return self._pool.run(Run(candidate, [*commands, (check, command)], alone=True))[check]

    def _passes_again(self, check: Check, command: Command) -> bool:
        again = self._run_alone(self._request.tip, check, command)
        if again.passed:
            self._seen[check] = replace(again, left_files=self._seen[check].left_files)
        else:
            self._last_failures[check] = again
        return again.passed

    def _explain_failure(self, check: Check) -> None:
        seen = self._seen[check]
        if self._has_only_old_failures(check):
            self._rule_out_the_sandbox(check)
        elif check.is_optional:
            del self._seen[check]
            text = f"Left out {check.label}: it fails on the full change."
            self._notes.append(Note("dropped-check", text))
        elif seen.exit_code in _NOT_STARTED or not self._passes_some_other_way(check):
            raise _failing_tip(self._request, check, self._last_failures.get(check, seen))

    def _has_only_old_failures(self, check: Check) -> bool:
        request, seen = self._request, self._seen[check]
        if not _could_be_old(check, seen):
            return False
        failed = set()
        for name in seen.failed_tests:
            if not any(module in name for module in request.scratch_modules):
                failed.add(name)
        if not failed:
            return True
        if check.environment.exposure():
            return False  # The base is code that the user may never have run here.
        # Those tests alone usually settle it. But one may fail only among the others.
        if check.environment.can_select_tests(check.line):
            if failed <= self._failing_on_base(check, sorted(failed)):
                return True
        return failed <= self._failing_on_base(check, [])

    def _failing_on_base(self, check: Check, only_tests: list[str]) -> frozenset[str]:
        base, variant = self._request.base, (IN_FULL, only_tests)
        seen = self._cache.get(check, base.tree, variant)
        if not seen:
            seen = self._run_alone(
                base, check, replace(self._command(check), only_tests=only_tests)
            )
            self._cache.put(seen, check, base.tree, variant)
        return seen.failed_tests

    def _rule_out_the_sandbox(self, check: Check) -> None:
        """A test that the sandbox breaks fails on the base too, but must not be ignored."""
        failed = self._seen[check].failed_tests
        if self._leave_sandbox(check):
            selection = sorted(failed) if check.environment.can_select_tests(check.line) else ()
            command = replace(self._command(check), only_tests=selection)
            outside = self._run_alone(self._request.tip, check, command)
            if outside.passed or (outside.tally and failed & outside.tally.passed):
                if selection:
                    outside = self._run_alone(self._request.tip, check, self._command(check))
                if not outside.passed and not frozenset() < outside.failed_tests <= failed:
                    raise _failing_tip(self._request, check, outside)
                self._seen[check] = outside
                failed = outside.failed_tests
            else:
                self._return_to_sandbox(check)
        if failed:
            text = f"Ignored, as the base fails too: {first_few(sorted(failed))}."
            self._notes.append(Note("old-failures", text))

    def _passes_some_other_way(self, check: Check) -> bool:
        seen = self._seen[check]
        if seen.timed_out or not self._request.retries:
            return False
        if seen.seconds < _LONGEST_RETRIED_SECONDS:
            watched = self._request.watched
            if self._passes_again(check, self._command(check, watched)):
                if not (seen.overlapped and seen.looks_like_a_clash):
                    self._is_flaky = True
                    self._notes.append(flakiness_note(check, seen))
                return True
            if watched and self._passes_again(check, self._command(check)):
                return True  # The search can do without a map.
        if not self._leave_sandbox(check):
            return False
        passes_outside = self._passes_again(check, self._command(check))
        self._return_to_sandbox(check)
        # The run outside may have downloaded all that was missing inside.
        if passes_outside and not self._passes_again(
            check, self._command(check, self._request.watched)
        ):
            self._leave_sandbox(check)
        return passes_outside

    def _leave_sandbox(self, check: Check) -> bool:
        has_left = check.environment.leave_sandbox()
        if has_left:
            self._pool.close_workers()
        return has_left

    def _return_to_sandbox(self, check: Check) -> None:
        check.environment.return_to_sandbox()
        self._pool.close_workers()


def _is_mistyped(check: Check, seen: Observation) -> bool:
    return seen.exit_code in _NOT_STARTED and not check.is_optional


def _fails_for_certain(check: Check, seen: Observation) -> bool:
    """Whatever the tip turns out to do."""
    return seen.failed and not check.is_optional and not _could_be_old(check, seen)


def _could_be_old(check: Check, seen: Observation) -> bool:
    return bool(seen.tally and can_excuse(check.line, seen.tally))


def _failing_tip(request: Request, check: Check, seen: Observation) -> TrimError:
    command = f"`{check.line}`" if check.line else f"The {check.environment.name} environment"
    place = "a clean copy of the branch"
    if request.subdirectory:
        place += f", from {request.subdirectory}/"
    output = "\n".join(seen.tail.splitlines()[-_SHOWN_LINES:])
    if seen.exit_code in _NOT_STARTED:
        cause = f"{command} could not be started in {place} (exit status {seen.exit_code})."
        advice = "Check its spelling, and that the program is installed and executable."
    elif seen.timed_out:
        limit = _first_timeout(request, check)
        cause = f"{command} did not finish within {limit:g} s on the full change."
        advice = "Raise --timeout, or pass a quicker command with --test."
    elif seen.answer is Answer.UNDECIDED:
        cause = f"{command} gave no answer for the full change."
        advice = "Mend the environment, then run git trim again."
    else:
        status = f" (exit status {seen.exit_code})" if seen.exit_code else ""
        cause = (
            f"{command} fails on the full change{status}, so it cannot judge a smaller one. "
            f"It ran in {place}."
        )
        advice = (
            "Make it pass, or narrow it with --test. If it passes in your checkout, it needs "
            "something uncommitted or built: commit that, or build it with --setup."
        )
        if seen.failed_tests and not _could_be_old(check, seen):
            advice += " An old failure is ignored only if no test is lost behind it."
        if seen.failed_tests:  # Warnings often crowd the failures out of the output's end.
            output += f"\nFailed: {first_few(sorted(seen.failed_tests), 10)}"
            advice = f"{advice} {check.environment.exposure() or ''}".rstrip()
    return TrimError(cause, advice, output)
