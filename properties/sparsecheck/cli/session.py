"""What every command does around its engine: the seed, progress, the reports and the exit code."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from sparsecheck.reporting.results import Report
from sparsecheck.runner import Run
from sparsecheck.storage import write_atomic


def generate(engine: Callable[[Run], Report], run: Run, out: Path | None) -> NoReturn:
    """Run an engine that generates cases: print the seed, show progress, then as `conclude`."""
    print(f"seed {run.seed}", flush=True)
    conclude(lambda: engine(run), out)


def conclude(engine: Callable[[], Report], out: Path | None, *, keep: Sequence[Path] = ()) -> NoReturn:
    """Run an engine, show and save its report, and exit. Files in `keep` are the run's own inputs."""
    report = engine()
    print(report)
    for result in report.results if out else ():
        for found in result.counterexamples:
            write_atomic(Path(str(out)) / "counterexamples" / found.filename, found.content)
    sys.exit(report.exit_code)
