"""What a referee would ask: how sharp each constant is, and whether each premise is needed.

Whatever a property declares is verified here on every run. A declaration that does not verify is a mistake in
the property, which is listed in `mistakes` and kept out of the report's findings.
"""

import math
import re
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from sparsecheck.auditing.blame import blaming
from sparsecheck.auditing.cases import as_case
from sparsecheck.auditing.evidence import explain
from sparsecheck.auditing.hunting import Hunt
from sparsecheck.auditing.judging import Judge, Ruling
from sparsecheck.auditing.property import Sharp, Without
from sparsecheck.core.results import Bound, Premise
from sparsespec.arithmetic.comparison import Truth
from sparsespec.claim import Condition, statement_of
from sparsespec.evaluation.scope import Scope

_QUANTILES = 200

# A witness whose ratio is this near 1 attains the constant: irrational extremes have to be rounded.
_ATTAINED = 1e-6

# A finding with no witness should say why a premise is idle. One that says the opposite is not repeated.
_NEEDED = re.compile(r"\b(needed|necessary|required|essential|fails)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(not|never|only)\b", re.IGNORECASE)


@dataclass
class Declarations:
    hunt: Hunt
    mistakes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._judge = self.hunt.judge
        self._property = self._judge.property
        self._stated = Judge(self._property)

    def bounds(self) -> tuple[Bound, ...]:
        """One for each sharp constant, and one for each other conclusion that gave a ratio."""
        bounds = []
        for conclusion in self._judge.claim.conclusions:
            measured = self._measured(conclusion)
            known = [sharp for sharp in self._property.sharp if sharp.conclusion is conclusion]
            if known:
                bounds += [self._with_sharp(measured, sharp) for sharp in known]
            elif measured.origin:
                bounds.append(measured)
        return tuple(bounds)

    def premises(self) -> tuple[Premise, ...]:
        return tuple(map(self._premise, self._judge.claim.premises))

    def remarks(self, rng: Generator) -> tuple[str, ...]:
        stated = self._stated
        scope = Scope(stated.claim, stated.constants, {"rng": rng, "effort": self.hunt.effort})
        verified = []
        for remark in self._property.remarks:
            outcome = stated.decide(scope, remark)
            if outcome is not None and outcome.holds:
                verified.append(statement_of(remark))
            else:
                self.mistakes.append(f"a side remark does not hold: {statement_of(remark)}")
        return tuple(verified)

    def agreement(self) -> tuple[str, ...]:
        answers = self.hunt.answers
        if answers.disagreements:
            self.mistakes.append("two certified answers differ in their fitted values or their ℓ1 norm")
        if answers.disagreements or not answers.compared:
            return ()
        return (
            f"The solver and cvxpy were both certified on {answers.compared} cases. The minimizers beside "
            f"their answers had the same fitted values and ℓ1 norm on all, and other coefficients on "
            f"{answers.distinct}.",
        )

    def _measured(self, conclusion: Condition) -> Bound:
        name, log = conclusion.__name__, self.hunt.log
        bound = Bound(name, statement_of(conclusion))
        if name not in log.closest:
            return bound
        closest = log.closest[name]
        ratio = closest.ruling.ratio(name)
        outcomes = [each[name] for _, each in log.admitted if name in each and each[name].holds]
        finite = [each.ratio for each in outcomes if each.ratio is not None and math.isfinite(each.ratio)]
        levels = np.linspace(0, 1, min(len(finite), _QUANTILES))
        return replace(
            bound,
            closest=ratio if ratio is not None and math.isfinite(ratio) else None,
            ratios=tuple(np.quantile(finite, levels, method="nearest").tolist()) if finite else (),
            searched=self._searched(name),
            origin=closest.origin,
            witness=explain(self._judge, closest.ruling),
        )

    def _searched(self, name: str) -> str:
        log = self.hunt.log
        if not self.hunt.searched.get(name) or log.refutation:
            return ""
        reached = max(log.best.get((name, origin), -math.inf) for origin in ("generated", "searched"))
        return f"Generation and guided search reached a ratio of {reached:.4g} and found no counterexample."

    def _with_sharp(self, bound: Bound, sharp: Sharp) -> Bound:
        name, constant = bound.name, sharp.constant
        bound = replace(bound, constant=constant, stated=str(self._judge.claim.constants[constant]))
        at_valid = self._witness(sharp, sharp.valid)
        if sharp.invalid:
            shown = self._witness(sharp, sharp.invalid).refutes
            witnessed = f"A witness refutes {constant} = {sharp.invalid}."
        else:
            shown = (at_valid.ratio(name) or 0) >= 1 - _ATTAINED
            witnessed = f"A witness attains equality at {constant} = {sharp.valid}."
        if not (shown and at_valid.applies and at_valid.decided and not at_valid.refutes):
            self.mistakes.append(f"the witness for {constant} = {sharp.valid} does not verify")
            return bound
        if set(self._judge.changes) - {constant}:
            witnessed += " The other constants are taken as stated."
        ratio = (
            self._witness(sharp, bound.stated).ratio(name) if constant not in self._judge.changes else None
        )
        return replace(
            bound,
            sharp=sharp.label or sharp.valid,
            sharp_ratio=ratio,
            proved=sharp.proved,
            witnessed=witnessed,
        )

    def _witness(self, sharp: Sharp, value: str) -> Ruling:
        judge = Judge(self._property, {sharp.constant: value})
        with blaming(f"{judge.label}, in a witness", sharp.witness):
            return judge.ruling(as_case(sharp.witness(judge.constants)))

    def _premise(self, condition: Condition) -> Premise:
        name, log = condition.__name__, self.hunt.log
        declared = [without for without in self._property.necessity if without.premise is condition]
        found = [self._necessity(without) for without in declared]
        if not any(witness for _, witness in found) and (witness := self._met_by_chance(name)):
            found = [("Needed: a generated case that fails only this premise breaks a conclusion.", witness)]
        necessity = " ".join(finding for finding, _ in found if finding)
        witness = "\n\n".join(witness for _, witness in found if witness)
        return Premise(name, statement_of(condition), log.held[name], necessity, witness)

    def _met_by_chance(self, name: str) -> str:
        """A generated case that refutes the claim without this premise; empty if there is none."""
        dropped = [name, *(premise.__name__ for premise in self._judge.dropped)]
        without = Judge(self._property, self._judge.changes, dropped)
        for case in () if self.hunt.log.refutation else self.hunt.log.needed.get(name, ()):
            if (ruling := without.attempt(case, complete=False)) and ruling.refutes:
                return explain(self._judge, self._judge.ruling(case))
        return ""

    def _necessity(self, without: Without) -> tuple[str, str]:
        name = without.premise.__name__
        if without.witness is None:
            unshown = _NEEDED.search(without.finding) and not _NEGATION.search(without.finding)
            return f"No witness is given: try --drop {name}." if unshown else without.finding, ""
        with blaming(f"{self._stated.label}, in the witness for {name}", without.witness):
            case = as_case(without.case())
        ruling = self._stated.ruling(case)
        excused = {name, *(premise.__name__ for premise in without.also)}
        if ruling.premises[name].truth is Truth.FAILS and ruling.broken and set(ruling.unmet) <= excused:
            return without.finding, explain(self._stated, ruling)
        self.mistakes.append(f"the counterexample without {name} does not verify")
        return "", ""
