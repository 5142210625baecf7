"""Audit a selection of claims, one task each."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sparsecheck.auditing.catalogue import ClaimsFile, built_in, by_id, changes_for, find
from sparsecheck.auditing.examining import Brief, examine
from sparsecheck.auditing.property import Property
from sparsecheck.reporting.results import Report, Result
from sparsecheck.runner import Run, open_runner


@dataclass(frozen=True)
class _Task:
    claim: str | Property
    file: ClaimsFile | None
    brief: Brief


def audit(
    *claims: str | Property,
    constants: Mapping[str, object] | None = None,
    file: str | Path | None = None,
    constructions: bool = True,
    run: Run | None = None,
) -> Report:
    """Audit claims given by id or as properties: by default those in `file`, or else all the built-in ones.

    `constants` changes each named constant in every selected claim that has it. With `constructions` off,
    only generated and searched cases are tried.
    """
    run = run or Run()
    source = None if file is None else ClaimsFile.read(Path(file))
    own = source.properties() if source else []
    known = by_id([*built_in(), *own])
    named = [find(known, claim) if isinstance(claim, str) else claim for claim in claims]
    selected = list(by_id(named or own or known.values()).values())
    changed = {name: str(value) for name, value in (constants or {}).items()}
    tasks = [
        _Task(
            property.claim.id if known.get(property.claim.id) is property else property,
            source if any(property is each for each in own) else None,
            Brief(run.seed, run.effort, changes, constructions, ("--claims", str(file)) if own else ()),
        )
        for property, changes in zip(selected, changes_for(selected, changed), strict=True)
    ]
    order = sorted(range(len(tasks)), key=lambda index: -selected[index].seconds)
    with open_runner(run) as runner:
        done = dict(zip(order, runner.map(_perform, [tasks[index] for index in order]), strict=True))
    results = [
        done[index] or Result(property.claim.id, "skipped", 0, "interrupted")
        for index, property in enumerate(selected)
    ]
    return Report(
        "audit",
        tuple(results),
        seed=run.seed,
        settings={"effort": run.effort, "set": changed, "constructions": constructions},
        interrupted=runner.interrupted,
    )


def _perform(task: _Task) -> Result:
    if not isinstance(task.claim, str):
        return examine(task.claim, task.brief)
    return examine(by_id(task.file.properties() if task.file else built_in())[task.claim], task.brief)
