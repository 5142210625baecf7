"""Audit a selection of claims, one task each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sparsecheck.auditing.answers import Answers
from sparsecheck.auditing.catalogue import ClaimsFile, by_id, changes_for, find, known_claims
from sparsecheck.auditing.claim_result import Brief, examine
from sparsecheck.auditing.property import Property
from sparsecheck.auditing.solver_result import solver_result
from sparsecheck.checking.bench import Bench
from sparsecheck.checking.scope import scope_for
from sparsecheck.checking.settings import Settings
from sparsecheck.core.results import Result
from sparsecheck.core.verdict import DEFAULT_TOL
from sparsecheck.errors import InputError
from sparsecheck.problems.registry import find_problem, kind_of
from sparsecheck.reporting.report import Report
from sparsecheck.runner import Run, interruptibly, open_runner
from sparsecheck.subjects import Target, close_shared_subjects, shared_subject
from sparsespec.claims.lasso import theta_hat
from sparsespec.problem import Floats


@dataclass(frozen=True)
class _Task:
    claim: str | Property
    file: ClaimsFile | None
    brief: Brief


def audit(
    *claims: str | Property,
    constants: Mapping[str, object] | None = None,
    file: str | Path | None = None,
    solver: Any = None,
    constructions: bool = True,
    best: str | None = None,
    drop: str | Sequence[str] = (),
    timeout: float | None = None,
    run: Run | None = None,
) -> Report:
    """Audit claims given by id or as properties: by default those in `file`, or else all the built-in ones.

    `constants` changes each named constant in every selected claim that has it. With `constructions` off,
    only generated and searched cases are tried. `solver` is anything that `check_solver` takes; it replaces
    ours in the claims about minimizers, and gets a result of its own, `solver`.

    `best` names a constant whose best value is to be bracketed, and `drop` premises to do without. A case
    that takes more than `timeout` seconds leaves its claim undecided.
    """
    run = run or Run()
    source = None if file is None else ClaimsFile.read(Path(file))
    own = source.properties() if source else []
    known = known_claims(own, [claim for claim in claims if isinstance(claim, str)])
    named = [find(known, claim) if isinstance(claim, str) else claim for claim in claims]
    selected = list(by_id(named or own or known.values()).values())
    changed = {name: str(value) for name, value in (constants or {}).items()}
    changes = changes_for(selected, changed)
    dropped = (drop,) if isinstance(drop, str) else tuple(drop)
    _check_questions(selected, best, dropped, timeout)
    solved = [
        each.solvers or (solver is not None and theta_hat in each.claim.definitions) for each in selected
    ]
    if solver is not None and not any(solved):
        raise InputError("no selected claim is about the Lasso's minimizers, so none would call the solver")
    brief = Brief(run.seed, run.effort, {}, constructions, ("--claims", str(file)) if own else ())
    brief = replace(brief, best=best, dropped=dropped, timeout=timeout)
    with _bench(solver) as bench:
        tasks = [
            _Task(
                property.claim.id if known.get(property.claim.id) is property else property,
                source,
                replace(brief, changes=its_changes, bench=bench if solves else None),
            )
            for property, its_changes, solves in zip(selected, changes, solved, strict=True)
        ]
        examined, interrupted = _run(tasks, [property.seconds for property in selected], run)
        results = [
            done[0] if done else Result(property.claim.id, "skipped", 0, "interrupted")
            for property, done in zip(selected, examined, strict=True)
        ]
        judged = solver_result(bench, [done[1] for done in examined if done])
        about = None if solver is None else bench.subject.about
    # Our own solver is mentioned only if it lets a claim down.
    if about or (judged.cases and judged.status != "passed"):
        results.append(judged)
    return Report(
        "audit",
        tuple(results),
        subject=about.label if about else "",
        seed=run.seed,
        settings={"effort": run.effort, "set": changed, "constructions": constructions, "tol": bench.tol}
        | {
            name: value
            for name, value in {"best": best, "drop": dropped, "timeout": timeout}.items()
            if value
        },
        versions=about.versions if about else {},
        interrupted=interrupted,
    )


def _check_questions(
    selected: Sequence[Property], best: str | None, dropped: Sequence[str], timeout: float | None
) -> None:
    if best is not None:
        changes_for(selected, {best: "0"})
    premises = dict.fromkeys(premise.__name__ for each in selected for premise in each.claim.premises)
    for name in dropped:
        if name not in premises:
            choices = f"theirs are {', '.join(premises)}" if premises else "they have none"
            raise InputError(f"the selected claims have no premise {name!r}; {choices}")
    if timeout is not None and not 0 < timeout < 1e8:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")


@contextmanager
def _bench(solver: Any) -> Iterator[Bench]:
    target = _target(solver)
    try:
        about = shared_subject(target, find_problem(kind_of(target, "lasso"))).about
        yield Bench(target, scope_for("lasso", about, Settings()), DEFAULT_TOL)
    finally:
        close_shared_subjects()


def _target(solver: Any) -> Target:
    if isinstance(solver, Target):
        return solver
    return Target.of(_ours if solver is None else solver)


def _ours(X: Floats, y: Floats, tau: float) -> Floats:
    import sparsefit

    with sparsefit.uncompiled():  # The problems are too small to repay compilation.
        return sparsefit.lasso(X, y, tau).coef


def _run(
    tasks: Sequence[_Task], seconds: Sequence[float], run: Run
) -> tuple[list[tuple[Result, Answers] | None], bool]:
    """The outcomes in the order given, though the longest tasks start first; and whether Ctrl-C came."""
    order = sorted(range(len(tasks)), key=lambda index: -seconds[index])
    perform = _perform if run.scheduler is None else partial(interruptibly, _perform)
    with open_runner(replace(run, jobs=1) if len(tasks) == 1 else run) as runner:
        done = dict(zip(order, runner.map(perform, [tasks[index] for index in order]), strict=True))
    return [done[index] for index in range(len(tasks))], runner.interrupted


def _perform(task: _Task) -> tuple[Result, Answers]:
    if not isinstance(task.claim, str):
        return examine(task.claim, task.brief)
    # Every process loads the user's file, since Hypothesis draws on the literals of whatever is loaded.
    own = task.file.properties() if task.file else []
    return examine(known_claims(own, [task.claim])[task.claim], task.brief)
