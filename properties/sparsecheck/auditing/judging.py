"""One case against one claim."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from sparsecheck.auditing.blame import blaming
from sparsecheck.auditing.cases import as_case, is_well_scaled, nudged
from sparsecheck.auditing.property import Property
from sparsecheck.core.time_limits import OutOfTime, time_limit
from sparsecheck.errors import InputError
from sparsecheck.search.evaluator import ALTERED_SECONDS
from sparsespec.arithmetic.comparison import Comparison, Truth
from sparsespec.claim import Case, Condition
from sparsespec.evaluation.scope import Scope

Evidence = Literal["exact", "numerical", "simulated"]

# Where a premise is tied, a failure must be this wide, and must survive this many nudges of the data.
_WIDE = 1e-3
_NUDGES = 6

# Against 0, a premise on well scaled data is tied by rounding only within this gap.
_ROUNDING = 1e-11

# Confirming a failure takes about this many times as long as evaluating a case.
_CONFIRMING = 10

_LUCKY = "a premise holds only by the luck of rounding; return its two sides, as in at_most(a, b)"


@dataclass(frozen=True)
class Ruling:
    """Premises and conclusions by name. A conclusion that says nothing about the case is absent."""

    case: Case
    premises: Mapping[str, Comparison]
    conclusions: Mapping[str, Comparison]
    scope: Scope
    despite_ties: bool = False  # a premise is tied, but the failure is too wide and steady to be owed to that

    @property
    def unmet(self) -> list[str]:
        return [name for name, premise in self.premises.items() if not premise.holds]

    @property
    def applies(self) -> bool:
        return not self.unmet

    @property
    def broken(self) -> list[str]:
        """The conclusions that are false."""
        return [name for name, outcome in self.conclusions.items() if outcome.truth is Truth.FAILS]

    @property
    def refutes(self) -> bool:
        """Every premise holds, and a conclusion is false."""
        proved = all(premise.truth is Truth.HOLDS for premise in self.premises.values())
        return bool(self.broken) and (proved or self.despite_ties)

    @property
    def suspect(self) -> bool:
        """A conclusion came out false, but rounding in it or in a premise may be to blame."""
        return not self.refutes and (bool(self.broken) or any(c.suspicion for c in self.conclusions.values()))

    @property
    def decided(self) -> bool:
        return self.refutes or all(outcome.holds for outcome in self.conclusions.values())

    @property
    def is_tied(self) -> bool:
        """Whether nothing was shown but that the sides of inequalities cannot be told apart."""
        leaves = [leaf for outcome in self.conclusions.values() for leaf in outcome.leaves]
        return any(map(_is_tie, leaves)) and all(_is_tie(leaf) or _is_empty(leaf) for leaf in leaves)

    @property
    def evidence(self) -> Evidence:
        broken = [self.conclusions[name] for name in self.broken]
        outcomes = [*self.premises.values(), *(broken or self.conclusions.values())]
        if any(outcome.simulated for outcome in outcomes):
            return "simulated"
        return "numerical" if self.despite_ties or any(outcome.rounded for outcome in outcomes) else "exact"

    def ratio(self, conclusion: str) -> float | None:
        """That of the closest part which was decided. Above 1 only if the case refutes the claim."""
        leaves = self.conclusions[conclusion].leaves if conclusion in self.conclusions else ()
        refuting = self.refutes and conclusion in self.broken
        ratios = [
            leaf.ratio if refuting else min(leaf.ratio, 1.0)
            for leaf in leaves
            if leaf.ratio is not None and (leaf.truth is Truth.FAILS if refuting else leaf.holds)
            if not (self.conclusions[conclusion].rounded and _is_tie(leaf))
        ]
        return max(ratios, default=None)


def _is_tie(leaf: Comparison) -> bool:
    if leaf.truth is not Truth.TIED or leaf.residual is not None or leaf.small is None or leaf.large is None:
        return False
    return leaf.is_narrow or leaf.small > leaf.large or leaf.size < _ROUNDING


def _is_excused(leaf: Comparison) -> bool:
    """Whether it is false as computed, and tied only because noise could explain that."""
    wrong_way = leaf.residual is not None or (leaf.small or 0) > (leaf.large or 0)
    return leaf.truth is Truth.TIED and wrong_way


def _is_empty(leaf: Comparison) -> bool:
    """0 ≤ 0, unless the statement is that something is 0."""
    return (
        (leaf.small, leaf.large) == (0, 0)
        and leaf.ratio is None
        and leaf.residual is None
        and not leaf.about_sign
    )


class Judge:
    """A property with its constants, as stated or as changed, and without the premises that are dropped."""

    def __init__(
        self, property: Property, changes: Mapping[str, str] | None = None, dropped: Collection[str] = ()
    ) -> None:
        self.property = property
        self.changes = dict(changes or {})
        self.dropped = tuple(premise for premise in property.claim.premises if premise.__name__ in dropped)
        kept = [premise for premise in property.claim.premises if premise not in self.dropped]
        self.claim = replace(property.claim.with_constants(self.changes), premises=kept)
        self.constants = self.claim.values()
        changed = ", ".join(f"{name}={value}" for name, value in self.changes.items())
        self.label = self.claim.id + (f" with {changed}" if changed else "")
        self.label += f" without {', '.join(each.__name__ for each in self.dropped)}" if self.dropped else ""

    def ruling(self, case: Case, *, inside_only: bool = False) -> Ruling:
        """Judge a case as it is. An error in the claim's code, where the premises hold, is an InputError.

        With `inside_only`, the conclusions are left out where a premise fails.
        """
        scope = Scope(self.claim, self.constants, case)
        defined = all(self._premise(scope, premise, guarded=False).holds for premise in self.dropped)
        premises: dict[str, Comparison] = {}
        applies = True
        for premise in self.claim.premises:
            premises[premise.__name__] = self._premise(scope, premise, guarded=applies and defined)
            applies &= premises[premise.__name__].holds
        conclusions = {
            conclusion.__name__: outcome
            for conclusion in (self.claim.conclusions if applies or not inside_only else ())
            if (outcome := self.decide(scope, conclusion, guarded=applies and defined, thorough=applies))
            is not None
        }
        ruling = Ruling(case, premises, conclusions, scope)
        return self._scrutinised(ruling) if applies and ruling.broken else ruling

    def _premise(
        self, scope: Scope, premise: Condition, *, guarded: bool, thorough: bool = False
    ) -> Comparison:
        outcome = self.decide(scope, premise, guarded=guarded, thorough=thorough)
        return Comparison(Truth.HOLDS) if outcome is None else outcome

    def _scrutinised(self, ruling: Ruling) -> Ruling:
        """Before a claim is accused, look hard at each premise that is tied or that held in floats."""
        premises = {premise.__name__: self._firmly(ruling, premise) for premise in self.claim.premises}
        ruling = replace(ruling, premises=premises)
        tied = [outcome for outcome in premises.values() if outcome.truth is Truth.TIED]
        if not ruling.applies or not (tied or any(outcome.rounded for outcome in premises.values())):
            return ruling
        # A premise that may be false by a hair excuses a conclusion that is.
        conclusions = {
            name: replace(outcome, truth=Truth.TIED, ratio=None, parts=())
            if name in ruling.broken and outcome.is_narrow
            else outcome
            for name, outcome in ruling.conclusions.items()
        }
        ruling = replace(ruling, conclusions=conclusions)
        if not (tied and ruling.broken) or any(outcome.suspicion for outcome in tied):
            return ruling
        if self._survives_nudges(ruling):
            return replace(ruling, despite_ties=True)
        # The failure is what a premise that is false by a hair would cause.
        unknown = {name: replace(p, truth=Truth.UNKNOWN) for name, p in premises.items() if p in tied}
        return replace(ruling, premises={**premises, **unknown})

    def _firmly(self, ruling: Ruling, premise: Condition) -> Comparison:
        """HOLDS if that is beyond doubt, TIED on the boundary of a closed condition, and otherwise less."""
        outcome = ruling.premises[premise.__name__]
        if outcome.truth is Truth.TIED:
            outcome = self._premise(ruling.scope, premise, guarded=False, thorough=True)
        if not outcome.holds or (outcome.truth is Truth.HOLDS and not outcome.rounded):
            return outcome
        open_leaves = [leaf for leaf in outcome.leaves if outcome.rounded or leaf.truth is Truth.TIED]
        near = [
            leaf
            for leaf in open_leaves
            if leaf.small is not None and (leaf.is_narrow or leaf.gap < _ROUNDING)
        ]
        if any(leaf.strict for leaf in near):
            return replace(outcome, truth=Truth.UNKNOWN)
        if outcome.truth is Truth.HOLDS and ruling.scope.holds_firmly(premise):
            return outcome
        # The margin that excuses a conclusion is far too wide to vouch for a premise.
        excused = any(_is_excused(leaf) and leaf not in near for leaf in open_leaves)
        if excused or (any(not leaf.is_narrow for leaf in near) and not is_well_scaled(ruling.case)):
            return replace(outcome, truth=Truth.UNKNOWN)
        return replace(outcome, truth=Truth.TIED, suspicion=_LUCKY if outcome.rounded and not near else "")

    def _survives_nudges(self, ruling: Ruling) -> bool:
        """Some nudges land inside a tied premise, so a failure that survives all is not owed to the tie."""

        def widely_false(outcome: Comparison | None) -> bool:
            if outcome is None or outcome.truth is not Truth.FAILS:
                return False
            return outcome.small is None or outcome.gap > _WIDE * max(outcome.size, _WIDE)

        scopes = [Scope(self.claim, self.constants, nudged(ruling.case, seed)) for seed in range(_NUDGES)]
        return any(
            widely_false(ruling.conclusions[conclusion.__name__])
            and all(
                widely_false(self.decide(each, conclusion, guarded=False, thorough=False)) for each in scopes
            )
            for conclusion in self.claim.conclusions
            if conclusion.__name__ in ruling.broken
        )

    def decide(
        self, scope: Scope, condition: Condition, *, guarded: bool = True, thorough: bool = True
    ) -> Comparison | None:
        """Once a premise has failed, a later formula may well be undefined, so then an error is excused."""
        try:
            # A library's warnings about thousands of odd cases would bury the report.
            quietly = warnings.catch_warnings(action="ignore")
            with blaming(f"{self.label}, in {condition.__name__}", condition), quietly:
                return scope.decide(condition, thorough=thorough)
        except InputError:
            if guarded:
                raise
            return Comparison(Truth.UNKNOWN)

    def complete(self, drawn: Any) -> Case:
        """What a strategy drew, as a case with its dependent fields."""
        case, derive = as_case(drawn), self.property.derive
        return as_case(derive(case, self.constants)) if derive else case

    def attempt(self, altered: Any, *, complete: bool = True, inside_only: bool = False) -> Ruling | None:
        """Judge a case that was altered after it was drawn. None if the claim's code cannot handle it."""
        try:
            with blaming(self.label), time_limit(_CONFIRMING * ALTERED_SECONDS, cpu=True):
                return self.ruling(self.complete(altered) if complete else altered, inside_only=inside_only)
        except (InputError, OutOfTime):
            return None

    def nontrivial(self, ruling: Ruling) -> bool:
        if ruling.is_tied:
            return False
        if self.property.nontrivial:
            outcome = self.decide(ruling.scope, self.property.nontrivial, thorough=False)
            return outcome is not None and outcome.holds
        return not all(_is_empty(leaf) for outcome in ruling.conclusions.values() for leaf in outcome.leaves)
