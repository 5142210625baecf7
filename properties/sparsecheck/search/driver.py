"""The search as a whole: where to start, and how to share the evaluations."""

import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparsecheck.search.alterations import Alterations
from sparsecheck.search.evaluator import Evaluator, Quest
from sparsecheck.search.loosening import with_loose_definitions
from sparsecheck.search.nearness import NearMisses, exponent_ratio, from_outside
from sparsecheck.search.ranges import Ranges
from sparsecheck.search.schedules import Climbs
from sparsecheck.search.space import Visit, survey, within_range
from sparsecheck.search.starts import cheapest_first, closest_starts, small_starts
from sparsecheck.search.walking import Walk
from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.claim import Case
from sparsespec.evaluation.margins import has_arrays

# The walk's evaluations as a share of the climb's: after a climb, and where there was nothing to climb.
_WALK_SHARES = (0.25, 1.0)
_PROBES = 60
# The share of the evaluations that is spent on finding starts for an implication.
_FOR_PROBES = 0.25
_OUTSIDE_PROBES = 200
# Evolution's evaluations, as a multiple of the climb's: where the bound was not attained, where it was, and
# outside the premises.
_EVOLVING = (2.0, 0.25)
_EVOLVING_OUTSIDE = 1.0
# The factor by which sizes grow, and the evaluations for that as a multiple of the climb's.
_ENLARGED = 1.6
_FOR_ENLARGED = 1.5
_ATTAINED = 0.995
# As shares of the data's scale: a side below the first is noise, of floats or of a solver, and a side below
# the second is a tolerance for it.
_NOISE = (1e-10, 1e-5)
_TOLERANCE = 1e-2

Compared = tuple[Case, Comparison | None]


@dataclass(frozen=True)
class Found:
    cases: Sequence[Case]  # each meets every premise
    evaluations: int  # how many altered cases were judged
    ranges: Ranges
    cut_short: bool  # by the clock


def extremes(
    quest: Quest,
    cases: Sequence[Compared],
    *,
    seed: int,
    evaluations: int,
    seconds: float = math.inf,
    persist: bool = False,
    outside: Sequence[Case] = (),
) -> Found:
    """Look for the cases inside the premises at which a conclusion comes nearest to failing, or fails.

    `cases` met the premises, and come with the conclusion's outcome. A large case counts as several of the
    `evaluations`. The same arguments give the same answer, unless a stage outlasts its CPU `seconds`.
    With `persist`, up to twice as many evaluations again go to evolution from small cases. It may also
    start from the `outside` cases, on which a premise and the conclusion both failed.
    """
    evaluator, rng = Evaluator(quest, seconds), np.random.default_rng(seed)
    cases = [(case, outcome) for case, outcome in cases if within_range(case)]
    compared = [(case, outcome) for case, outcome in cases if outcome is not None and _is_inequality(outcome)]
    free = frozenset().union(*(quest.free(case) for case, _ in cases))
    # What overflows is not finite, and is turned down as such.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        climbs = Climbs(evaluator, survey(quest.claim, [case for case, _ in cases], free), evaluations, rng)
        evaluator.look_for_solver([(case, outcome) for case, outcome in cases if outcome is not None])
        if all(_is_tolerance(outcome, solver=evaluator.has_solver) for _, outcome in compared):
            compared = []
        compared = [(case, evaluator.as_climbed(case, outcome)) for case, outcome in compared]
        has_ratio = any(outcome.ratio for _, outcome in compared)
        if any(outcome.gap for _, outcome in compared):
            climbs.from_closest(closest_starts(compared, evaluations))
            if persist:
                climbs.by_evolution(small_starts(compared, rng), _EVOLVING[climbs.highest > _ATTAINED])
                _in_larger_sizes(climbs, quest, compared)
        else:
            inside = [case for case, _ in cases]
            compared = _near_misses(evaluator, NearMisses(), inside, _FOR_PROBES * evaluations)
            cases = [*compared, *cases]
            # An implication may be sharp in small cases and false in larger ones.
            climbs.in_turn(closest_starts(compared, evaluations))
            if persist and _ended_on_a_boundary(climbs):
                climbs, scores = replace(climbs, made=[]), NearMisses(shuns_boundaries=True)
                compared = _near_misses(evaluator, scores, inside, _FOR_PROBES * evaluations)
                climbs.in_turn(closest_starts(compared, evaluations))
        best = climbs.rounded_best()
        has_no_slope = not climbs.made or (evaluator.stand_in and not (best and best.outcome.refutes))
        if persist and cases and has_no_slope:
            best = (
                _from_outside(replace(climbs, made=[]), quest, [case for case, _ in cases], outside) or best
            )
        found = [best.outcome.case] if best else []
        if best and best.outcome.refutes:
            return Found(found, evaluator.calls, evaluator.ranges, False)
        share = _WALK_SHARES[not (climbs.made and (has_ratio or evaluator.stand_in)) or bool(quest.dropped)]
        if cases:
            starts = [*found, *_in_order(cases, rng)]
            found += _walked(evaluator, quest, starts, share * evaluations, has_ratio, rng)
            if persist and _is_tail_bound(compared):
                found += _walked(evaluator, quest, starts, share * evaluations, True, rng, by_exponents=True)
    return Found(found, evaluator.calls, evaluator.ranges, evaluator.cut_short)


def _in_larger_sizes(climbs: Climbs, quest: Quest, compared: Sequence[tuple[Case, Comparison]]) -> None:
    """Many bounds are sharp only in the limit, and a constant that is a little off holds in small cases."""
    alterations, rng = Alterations(quest.claim, [case for case, _ in compared], frozenset()), climbs.rng

    def enlarged(cases: Iterable[Case]) -> Iterator[Case]:
        """Less those that are tied, as a singular matrix is in 0 ≤ λmin."""
        for larger in (each for case in cases for each in alterations.enlarged(case, _ENLARGED, rng)):
            outcome = climbs.evaluator(larger)
            if (
                outcome
                and outcome.admissible
                and outcome.conclusion.gap > _NOISE[0] * outcome.conclusion.scale
            ):
                yield larger

    climbs.evaluator.begin_stage()
    leaders = sorted(climbs.made, key=lambda climb: -climb.best.reading.gain)[:1]
    starts = list(enlarged(climb.best.outcome.case for climb in leaders))[:1]
    climbs.from_enlarged(starts + cheapest_first(list(enlarged(small_starts(compared, rng)))), _FOR_ENLARGED)


def _ended_on_a_boundary(climbs: Climbs) -> bool:
    """Whether the best climb made an implication tight only by closing a premise, as in λ ≤ λ₀."""
    if not _ATTAINED < climbs.highest <= 1:
        return False
    premises = max(climbs.made, key=lambda climb: climb.best.reading.gain).best.outcome.premises
    limits = [leaf for premise in premises for leaf in premise.leaves if leaf.residual is None]
    return any(0 < leaf.gap < (1 - _ATTAINED) * leaf.size for leaf in limits)


def _is_tail_bound(compared: Sequence[tuple[Case, Comparison]]) -> bool:
    """Whether it is a formula in scalars whose sides often look like probabilities."""
    alike = sum(not has_arrays(case) and bool(exponent_ratio(outcome)) for case, outcome in compared)
    return 4 * alike > len(compared)


def _is_tolerance(outcome: Comparison, *, solver: bool) -> bool:
    """Whether it only says that something is 0, as `error <= 1e-6` does. Its ratio is then noise."""
    is_noise = abs(outcome.small or 0) <= _NOISE[solver] * outcome.scale
    return outcome.rounded and is_noise and outcome.size <= _TOLERANCE * outcome.scale


def _from_outside(
    climbs: Climbs, quest: Quest, inside: Sequence[Case], outside: Sequence[Case]
) -> Visit | None:
    """A counterexample that is reached from cases where the conclusion is false and a premise is missed."""
    evaluator, rng = climbs.evaluator, climbs.rng
    alterations = Alterations(quest.claim, inside, frozenset())
    rescaled = (alterations.rescaled(inside[i], rng) for i in rng.integers(len(inside), size=_OUTSIDE_PROBES))
    starts, before = [], evaluator.stand_in
    evaluator.stand_in, evaluator.looks_outside = from_outside, True
    evaluator.begin_stage()
    with evaluator.allowing(_FOR_PROBES * climbs.evaluations):
        for case in filter(None, itertools.chain(outside, rescaled)):
            if (outcome := evaluator(case)) is not None and outcome.admissible:
                starts.append((case, outcome.conclusion))
    climbs.by_evolution(small_starts(starts, rng), _EVOLVING_OUTSIDE)
    best = climbs.rounded_best() if climbs.highest > 1 else None
    evaluator.stand_in, evaluator.looks_outside = before, False
    return best


def _is_inequality(outcome: Comparison) -> bool:
    """One that was decided. A tie would look like the closest case, and lead nowhere."""
    return outcome.small is not None and outcome.residual is None and outcome.truth is Truth.HOLDS


def _near_misses(
    evaluator: Evaluator, scores: NearMisses, cases: Sequence[Case], allowance: float
) -> list[tuple[Case, Comparison]]:
    """For an implication: the cases on which its guard can be climbed. The evaluator then reads it so."""
    evaluator.stand_in, found = scores.as_ratio, []
    with evaluator.allowing(allowance):
        for count, case in enumerate(reversed(cases)):
            if (outcome := evaluator(case)) is not None:
                found.append((case, outcome.conclusion))
            if count > _PROBES and not found:
                break
    return found


def _in_order(cases: Sequence[Compared], rng: np.random.Generator) -> list[Case]:
    """The closest and a random one in turn. An undecided case may be a failure, and comes first."""

    def closeness(pair: Compared) -> float:
        return 0 if pair[1] is None else 2 if not pair[1].holds else (pair[1].ratio or 0) % 1

    ranked = sorted(cases, key=closeness, reverse=True)
    shuffled = [cases[index] for index in rng.permutation(len(cases))]
    mixed = itertools.chain.from_iterable(zip(ranked, shuffled, strict=True))
    return list({id(case): case for case, _ in mixed}.values())


def _walked(
    evaluator: Evaluator,
    quest: Quest,
    starts: Sequence[Case],
    allowance: float,
    has_ratio: bool,
    rng: np.random.Generator,
    *,
    by_exponents: bool = False,
) -> list[Case]:
    if quest.dropped:
        starts = with_loose_definitions(quest, starts, rng)
    alterations = Alterations(quest.claim, starts, frozenset().union(*map(quest.free, starts)))
    if not any(alterations.altered(case, rng) for case in starts[:_PROBES]):
        return []
    evaluator.begin_stage()
    best = Walk(evaluator, alterations, rng, has_ratio=has_ratio, by_exponents=by_exponents).run(
        starts, allowance
    )
    return [] if best is None else [best]
