"""The search's guarantees, on arbitrary tests and rules."""

import random
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from git_trim.change.needs import Need, Needs, Presence, leaves_with, together
from git_trim.result import Reason
from git_trim.search.passes import find_partner, probe_all, remove_likely, remove_unneeded
from git_trim.search.state import Ruling, Search


class Spent(Exception):
    pass


def make_search(count, passes, needs=(), budget=10**9, culprits=lambda removed: (), units=None):
    runs = []

    def judge(gone, extras):
        for removed in (gone | extra for extra in extras):
            if len(runs) >= budget:
                raise Spent
            runs.append(removed)
            reason = Reason.TESTS_PASS if passes(removed) else Reason.TESTS_FAIL
            yield Ruling(reason, culprits=frozenset(culprits(removed)))

    units = units or {piece: frozenset([piece]) for piece in range(count)}
    return Search(units, Needs(needs), judge, frozenset(range(count))), runs


def aggressive(search, count, step_size=3):
    pieces = list(range(count))
    remove_unneeded(search, pieces, [[pieces[n : n + step_size] for n in pieces[::step_size]]])


def findings(search, count):
    remove_likely(search, range(count))


@st.composite
def problems(draw):
    """Tests with no regularity at all, misleading hints, and rules between random pieces."""
    count, seed, share = draw(st.integers(1, 14)), draw(st.integers()), draw(st.floats(0, 1))
    piece = st.integers(0, count - 1)
    group = st.lists(piece, min_size=1, max_size=3)
    needs = draw(st.lists(st.builds(leaves_with, group, group), max_size=5))

    def passes(removed):
        return not removed or random.Random(f"{seed}{sorted(removed)}").random() < share

    return count, passes, needs, draw(st.sets(piece, max_size=3))


@given(problems(), st.sampled_from([aggressive, findings]))
def test_the_result_passes_and_no_single_piece_can_go(problem, strategy):
    count, passes, needs, hints = problem
    search, _ = make_search(count, passes, needs, culprits=lambda removed: hints & removed)
    strategy(search, count)
    assert passes(search.removed)
    assert all(n.provider.holds(search.removed) or not n.user.holds(search.removed) for n in needs)
    for piece in search.remaining(range(count)):
        assert not passes(search.removed | Needs(needs).close(search.removed, [piece]))


@given(problems(), st.integers(0, 12))
def test_a_spent_budget_leaves_a_result_that_has_passed(problem, budget):
    count, passes, needs, _ = problem
    search, runs = make_search(count, passes, needs, budget)
    with suppress(Spent):
        aggressive(search, count)
    assert passes(search.removed)
    assert not search.removed or search.removed in runs


@given(st.integers(1, 80), st.sets(st.integers(0, 79), max_size=20))
def test_independent_pieces_give_exactly_the_needed_ones(count, needed):
    search, _ = make_search(count, needed.isdisjoint)
    aggressive(search, count)
    assert search.removed == set(range(count)) - needed


@given(problems())
def test_a_survey_removes_nothing_and_rules_on_every_piece(problem):
    count, passes, needs, _ = problem
    search, _ = make_search(count, passes, needs)
    probe_all(search, [range(count)], [range(count)])
    assert not search.removed
    assert {*search.rulings, *search.passed} == set(range(count))


def test_all_the_findings_go_in_one_run():
    search, runs = make_search(500, lambda removed: True)
    findings(search, 500)
    assert (len(search.removed), len(runs)) == (500, 1)


def test_pieces_that_can_only_leave_together_do():
    search, _ = make_search(3, lambda removed: removed in ({0, 2}, set()), together([0, 2]))
    aggressive(search, 3)
    assert search.removed == {0, 2}


def test_of_two_redundant_pieces_one_stays():
    search, _ = make_search(8, lambda removed: not {2, 5} <= removed)
    aggressive(search, 8)
    assert len(search.remaining(range(8))) == 1


def test_a_piece_that_unchanged_code_needs_costs_no_run():
    need = Need(user=Presence(unchanged=True), provider=Presence(frozenset({0})))
    search, runs = make_search(1, lambda removed: True, [need])
    findings(search, 1)
    assert (search.removed, runs, search.rulings[0].reason) == (set(), [], Reason.STRUCTURE)


def test_failures_that_name_their_cause_save_runs():
    needed = set(random.Random(1).sample(range(300), 10))
    blind, blind_runs = make_search(300, needed.isdisjoint)
    told, told_runs = make_search(300, needed.isdisjoint, culprits=lambda r: sorted(needed & r)[:1])
    aggressive(blind, 300, 5)
    aggressive(told, 300, 5)
    assert told.removed == blind.removed
    assert 2 * len(told_runs) < len(blind_runs) < 100


@given(st.sets(st.integers(0, 11)))
def test_a_unit_goes_whole_or_stays_whole(needed):
    units = {unit: frozenset(range(3 * unit, 3 * unit + 3)) for unit in range(4)}
    search, _ = make_search(12, needed.isdisjoint, units=units)
    remove_likely(search, list(units))
    assert search.removed == {n for unit in units.values() if not unit & needed for n in unit}


@given(st.integers(1, 30), st.data())
def test_the_partner_of_a_pair_that_cannot_both_go_is_found(count, data):
    partner = data.draw(st.integers(1, count))
    search, runs = make_search(count + 1, lambda removed: not {0, partner} <= removed)
    assert find_partner(search, 0, range(1, count + 1)) == partner
    assert len(runs) <= 1 + count.bit_length()


def test_a_unit_that_fails_alone_has_no_partner():
    search, _ = make_search(3, lambda removed: 0 not in removed)
    assert find_partner(search, 0, [1, 2]) is None
