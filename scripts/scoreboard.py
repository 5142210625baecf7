"""The scoreboard: every preset on every kind that it solves, with a small input for each finding."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from scripts.upstream import NOTES, REMARKS
from sparsecheck.checking import Settings
from sparsecheck.checking.witnesses import read_witness
from sparsecheck.core.results import Counterexample, Section
from sparsecheck.core.storage import Record, read_record, record_text, write_atomic
from sparsecheck.problems.problem import Problem
from sparsecheck.problems.registry import built_in
from sparsecheck.reporting import outline
from sparsecheck.reporting.directory import remove_earlier, versions_of
from sparsecheck.reporting.markdown import blocks_of, escape
from sparsecheck.reporting.report import Report

# OpenBLAS's kernels for older x86 processors, which round differently from today's.
OTHER_KERNELS = ("Sandybridge", "Haswell")
# A library's error may name its files, whose folder differs from one machine to the next.
_INSTALLED_AT = re.compile(r'/[^\s"]*/site-packages/')
SORTS = ("wrong answers", "errors", "documented")
METHOD = f"""\
Each row is one run of `sparsecheck check PRESET --kind KIND --calls N --without large`, with seed 0 and a
tolerance of 1e-8. The [manual](../docs/reference/presets.md) gives each preset's settings. The inputs are
awkward on purpose: the figures say nothing of how often a solver errs on ordinary data, and do not rank
the solvers.

The three columns of findings count shrunk cases, and one fault may have several. A **wrong answer** is
proved not to be optimal, and came with no warning, on an easy problem, or far worse than its start. An
**error** is an exception, a crash, a time-out, a malformed answer or a changed argument. A **documented**
finding is what the library's manual says that it does. **Giving up** is missing the tolerance and saying
so, which is no fault.

A finding is published only if it also replays with OpenBLAS's {" and ".join(OTHER_KERNELS)} kernels. What
is known upstream stands beside it. No remark does not mean that a finding is new: trackers were searched
only briefly."""


def contestants() -> Iterator[tuple[str, Problem]]:
    """Each preset with each of its kinds. One that has two names goes by the later, more specific one."""
    for problem in built_in():
        names = {preset.spec: name for name, preset in problem.presets.items()}
        yield from ((name, problem) for name in problem.presets if name in names.values())


def settings_for(problem: Problem, calls: int) -> Settings:
    """Large inputs would take most of the time, and give cases too big to print."""
    without = tuple(each.name for each in problem.all_features if each.name == "large")
    return Settings(problem.name, without=without, calls=calls)


def entry(name: str, problem: Problem, report: Report, out: Path) -> Record:
    """One row, whose counterexamples are saved under `out`."""
    folder = Path("faults", name, problem.name)
    found = {each.filename: (result.id, each) for result in report.results for each in result.counterexamples}
    steady = _replaying([each for _, each in found.values()])
    for each in steady:
        write_atomic(out / folder / each.filename, each.content)
    remove_earlier(out / folder, keep=[out / folder / each.filename for each in steady])
    laws = [result.law for result in report.results if result.law]
    findings = [
        {
            "id": found[each.filename][0],
            "file": (folder / each.filename).as_posix(),
            "evidence": _INSTALLED_AT.sub("", each.evidence),
        }
        | dict(_sorted(name, problem, each))
        for each in steady
    ]
    verdict = outline.VERDICTS[report.exit_code].lower()
    if findings and len(steady) == len(found) and {each["sort"] for each in findings} == {"documented"}:
        verdict = "as documented"
    return {
        "preset": name,
        "kind": problem.name,
        "subject": report.subject,
        "versions": versions_of(report),
        "library_versions": _library_versions(name, problem, report),
        "verdict": verdict,
        "cases": report.cases,
        "gave_up": sum(law.gave_up for law in laws),
        "undecided": sum(law.undecided for law in laws),
        "not_tried": _not_tried(name, problem, report),
        "withheld": len(found) - len(steady),
        "findings": findings,
    }


def _library_versions(name: str, problem: Problem, report: Report) -> dict[str, str]:
    distributions = problem.presets[name].distributions
    return {each: report.versions[each] for each in distributions} or dict(report.versions)


def _replaying(found: Sequence[Counterexample]) -> list[Counterexample]:
    """Those that fail again under each of the other kernels."""
    steady = list(found)
    for kernel in OTHER_KERNELS:
        if not steady:
            break
        with tempfile.TemporaryDirectory() as directory:
            files = [Path(directory, each.filename) for each in steady]
            for file, each in zip(files, steady, strict=True):
                write_atomic(file, each.content)
            command = [
                sys.executable,
                "-m",
                "sparsecheck",
                *steady[0].replay[:-1],
                *map(str, files),
                "--out",
                directory,
            ]
            subprocess.run(command, env=os.environ | {"OPENBLAS_CORETYPE": kernel}, capture_output=True)
            results = json.loads(Path(directory, "report.json").read_bytes())["results"]
        steady = [each for each, result in zip(steady, results, strict=True) if result["status"] == "failed"]
    return steady


def _sorted(name: str, problem: Problem, found: Counterexample) -> Record:
    """Which column a finding belongs in, and what is known of it."""
    witness, documented = read_witness(problem, found.record), problem.presets[name].documented
    features = problem.features_of(witness.case, incidental=True)
    if witness.symptom.law not in problem.laws.names:
        sort, remarks = "errors", []
    else:
        remarks = [f"Documented: {words}." for feature, words in documented.items() if feature in features]
        sort = "documented" if remarks else "wrong answers"
    remarks += [each.words for each in REMARKS if each.applies(name, features, found.evidence)]
    return {"sort": sort, "remarks": remarks}


def _not_tried(name: str, problem: Problem, report: Report) -> dict[str, str]:
    """The features that the run left out, each with the reason."""
    preset, excluded = problem.presets[name], report.settings["without"]
    return {
        each.name: preset.limits.get(
            each.name, "the preset does not take it" if each.keyword else "left out of this run"
        )
        for each in problem.all_features
        if each.name in excluded and each.part_of not in excluded and each.keyword not in preset.fixed
    }


def earlier_entries(out: Path) -> list[Record]:
    path = out / "scoreboard.json"
    return list(read_record(path, "scoreboard").get("rows", ())) if path.exists() else []


def write_scoreboard(entries: Sequence[Record], out: Path) -> None:
    """A later entry replaces an earlier one for the same preset and kind."""
    latest = {(each["preset"], each["kind"]): each for each in entries}
    wanted = [(name, problem.name) for name, problem in contestants()]
    rows = [latest[key] for key in wanted if key in latest]
    header = ("kind", "subject", "verdict", "cases", *SORTS, "gave up", "undecided")
    _, table = blocks_of([Section("", header=header, rows=tuple(map(_cells, rows)))])
    blocks = ["# Solver scoreboard", METHOD, table]
    if absent := [f"{name} on {kind}" for name, kind in wanted if (name, kind) not in latest]:
        blocks.append(f"Not run: {', '.join(absent)}.")
    blocks += [block for row in rows for block in _details(row)]
    write_atomic(out / "scoreboard.md", "\n\n".join(blocks) + "\n")
    write_atomic(out / "scoreboard.json", record_text("scoreboard", {"rows": rows}))


def _subject(row: Record) -> str:
    return f"{row['preset']} ({', '.join(' '.join(pair) for pair in row['library_versions'].items())})"


def _cells(row: Record) -> tuple[str, ...]:
    findings = [sum(each["sort"] == sort for each in row["findings"]) for sort in SORTS]
    counts = row["cases"], *findings, row["gave_up"], row["undecided"]
    verdict = row["verdict"] + ", but see below" * (
        row["verdict"] == "passed" and (row["preset"], row["kind"]) in NOTES
    )
    return row["kind"], _subject(row), verdict, *(f"{count:,}" for count in counts)


def _details(row: Record) -> Iterator[str]:
    note = NOTES.get((row["preset"], row["kind"]))
    if not (note or row["not_tried"] or row["findings"] or row["withheld"]):
        return
    yield f"## {escape(row['preset'])} on {row['kind']}"
    reasons: dict[str, list[str]] = {}
    for feature, why in row["not_tried"].items():
        reasons.setdefault(why, []).append(feature)
    if reasons:
        parts = [f"{', '.join(names)} ({why})" for why, names in reasons.items()]
        yield escape(f"Not tried: {'; '.join(parts)}.")
    if note:
        yield escape(note)
    if row["withheld"]:
        yield f"Findings left out, because they do not replay with other kernels: {row['withheld']}."
    for each in row["findings"]:
        title, evidence = blocks_of([Section(each["id"], preformatted=each["evidence"])], level=3)
        yield from (title, " ".join([*each["remarks"], f"[The case]({each['file']})."]), evidence)
