"""What every stage works with, and starting the environments that it takes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from git_trim.branch import Branch
from git_trim.change.model import Piece, numbers
from git_trim.change.needs import Needs, Pieces
from git_trim.choices import is_a_whole_file, sure_pieces
from git_trim.dialogue import Dialogue
from git_trim.environment import Context, Environment, Plugin, environments_among
from git_trim.errors import TrimError
from git_trim.folders import use_cache_for
from git_trim.plan import Plan
from git_trim.result import Reason, Strength
from git_trim.search.candidates import Candidates
from git_trim.search.reach import Reach, watched_lines
from git_trim.search.structure import open_pieces, reverted_pieces
from git_trim.secrets import Secrets
from git_trim.settings import Settings
from git_trim.shell import started_scripts
from git_trim.suite import Suite
from git_trim.testing.baseline import QUICK_SECONDS, Request
from git_trim.testing.budget import Budget
from git_trim.testing.cache import Cache
from git_trim.testing.check import Check
from git_trim.testing.pool import Pool
from git_trim.testing.tester import Tester

_MOST_DEFAULT_JOBS = 4  # Each job has a copy of the checkout.


@dataclass(frozen=True)
class Call:
    """The facts of one call of git trim. Stages read them, and change none."""

    branch: Branch
    plan: Plan
    suite: Suite
    settings: Settings
    plugins: Sequence[Plugin]
    dialogue: Dialogue
    budget: Budget
    secrets: Secrets
    #: Closes the workers, once the tests have started.
    cleanup: ExitStack = field(default_factory=ExitStack)

    @property
    def environments(self) -> list[Environment]:
        return environments_among(self.plugins)

    @property
    def tests_behaviour(self) -> bool:
        return all(environment.tests_behaviour for environment in self.environments)

    @property
    def exposure(self) -> str | None:
        """Why only the tip may run, and candidates that cannot behave differently from it."""
        return next(filter(None, (one.exposure() for one in self.environments)), None)

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.branch, self.plan, self.suite, self.settings.formatter)

    @cached_property
    def open_pieces(self) -> list[Piece]:
        return open_pieces(self.plan)

    @cached_property
    def comments(self) -> Pieces:
        """Those that may go along with their code."""
        described = self.plan.change.described
        return numbers(piece for piece in described if piece not in self.plan.protected)

    @cached_property
    def search_needs(self) -> Needs:
        """What must go together when nothing but the tests speaks for a removal."""
        plan = self.plan
        # A scratch file is dropped whatever it names, so its uses keep nothing alive.
        scratch = {
            finding.pieces[0].path
            for finding in plan.findings
            if finding.strength is Strength.SURE and is_a_whole_file(finding)
        }
        fixed = {*plan.protected, *plan.scratch_checks}
        return plan.change.search_needs(
            sure_pieces(plan.findings) | fixed, self.settings.level, fixed, scratch
        )

    @cached_property
    def tester(self) -> Tester:
        """Its first use starts the environments and runs the tip."""
        return self.cleanup.enter_context(_open_tester(self))

    @cached_property
    def gone_from_the_start(self) -> Pieces:
        """The debug code, if the tip passes only without it."""
        is_the_tip = self.tester.tip == self.candidates.with_scripts(self.branch.span.head)
        return frozenset() if is_the_tip else _debug_code(self.plan)

    @cached_property
    def reach(self) -> Reach:
        everything = {change.path for change in self.branch.changes}
        visible = {}
        for check in self.tester.on_tip:
            visible[check] = self.suite.sees(check.line) if check.line else everything
        protected = self.plan.protected
        tests = {piece.path for piece in protected if protected[piece].reason is Reason.TEST}
        return Reach(self.tester.maps, visible, tests)


@contextmanager
def _open_tester(call: Call) -> Iterator[Tester]:
    span, settings = call.branch.span, call.settings
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(use_cache_for(call.branch.repository.root))
        context = _context(call, folder)
        for environment in call.environments:
            environment.start(context)
        checks = [check for one in call.environments for check in _checks(call, one)]
        lines = [check.line for check in checks if check.line]
        call.dialogue.announce(span.base, span.head, lines, call.suite.origin)
        call.dialogue.progress("Running the tests", 0, 1, 0)
        identity = ascii([(one.name, one.identity()) for one in call.environments])
        cache = Cache(folder / "observations", identity, reads=not settings.no_cache)
        cleanup.callback(cache.prune)
        pool = Pool(context.jobs, call.budget, call.secrets.mask_values)
        cleanup.callback(pool.close)
        yield _start_tester(call, pool, cache, _request(call, checks))


def _start_tester(call: Call, pool: Pool, cache: Cache, request: Request) -> Tester:
    try:
        return Tester(pool, cache, request)
    except TrimError as error:
        failure = _with_advice(error, call.suite)
    # A breakpoint or a stray print may be the very thing that fails the tests.
    debug_code = _debug_code(call.plan)
    if debug_code:
        tip = call.candidates.with_scripts(call.plan.change.tree(debug_code))
        with suppress(TrimError):
            return Tester(pool, cache, replace(request, tip=tip, watched={}, retries=False))
    raise failure


def _debug_code(plan: Plan) -> Pieces:
    findings = [one for one in plan.findings if one.reason is Reason.DEBUG and one.is_inert]
    return numbers(sure_pieces(findings))


def _context(call: Call, cache: Path) -> Context:
    repository, span, settings = call.branch.repository, call.branch.span, call.settings
    # Tests that share a file outside their workspace would meet there.
    usual_jobs = 1 if settings.writable else min(_processors(), _MOST_DEFAULT_JOBS)
    return Context(
        root=repository.root,
        git_dir=repository.git_dir,
        subdirectory=call.suite.subdirectory,
        base=span.base,
        head=span.head,
        objects=call.branch.store.objects,
        cache=cache,
        setup=settings.setup,
        jobs=settings.jobs or min(one.default_jobs or usual_jobs for one in call.environments),
        sandbox=not settings.no_sandbox,
        writable=settings.writable,
        coverage_report=settings.coverage,
        commands=call.suite.commands,
    )


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _checks(call: Call, environment: Environment) -> list[Check]:
    if not environment.runs_commands:
        return [Check(environment, "")]
    suite = call.suite
    checks: list[Check] = []
    for line in (*suite.commands, *environment.extra_commands()):
        after = tuple(check.line for check in checks if not check.is_optional)
        scripts = started_scripts(line, suite.subdirectory) & call.candidates.borrowed_paths
        checks.append(Check(environment, line, after, bool(scripts), line in suite.optional))
    if not checks:
        error = TrimError(
            "There is no test command: none is given, saved or detected.",
            "Pass one, as in --test 'pytest -q', or save it with `git trim init --test CMD`.",
        )
        raise _with_advice(error, suite)
    return checks


def _request(call: Call, checks: Sequence[Check]) -> Request:
    span, candidates = call.branch.span, call.candidates
    watched, reversal = {}, None
    if call.tests_behaviour and not call.settings.check:
        watched = watched_lines(call.open_pieces)
        reverted = reverted_pieces(call.plan)
        if reverted:
            reversal = candidates.with_scripts(call.plan.change.tree(reverted))
    return Request(
        checks,
        tip=candidates.with_scripts(span.head),
        base=candidates.with_scripts(span.base),
        timeout=call.settings.timeout,
        watched=watched,
        scratch_modules=candidates.borrowed_modules,
        subdirectory=call.suite.subdirectory,
        next_candidate=reversal,
        # A large checkout takes a while to make, so two are best made side by side.
        head_start=0 if call.branch.repository.is_large else QUICK_SECONDS,
    )


def _with_advice(error: TrimError, suite: Suite) -> TrimError:
    """The trajectory may offer other checks."""
    advice = " ".join((error.next_step, *(note.text for note in suite.notes)))
    return TrimError(error.cause, advice, error.output)
