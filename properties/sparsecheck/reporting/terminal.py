"""The terminal view."""

from sparsecheck.reporting.results import Report, Result


def result_text(result: Result) -> str:
    """One result with its evidence, as pytest shows it."""
    parts = [f"{result.status.upper()} {result.id} ({result.cases} cases) {result.message}"]
    parts += [f"{found.headline}\n{found.evidence}\n{found.snippet}" for found in result.counterexamples]
    return "\n".join(parts)


def plain_text(report: Report) -> str:
    sections = [str(section) for section in report.sections]
    return "\n".join([*map(result_text, report.results), *sections, *report.notes])
