"""Mutation testing: `make mutation`. docs/guides/development.md explains it."""

import ast
import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import click
from scipy.stats import binomtest

from sparsecheck.runner import SINGLE_THREADED

ROOT = Path(__file__).parent.parent
WORK = ROOT / "build" / "mutation"
# Compiled kernels outlive a run, which spares the next one half a minute.
KERNELS = ROOT / "build" / "mutation-kernels"

# mutmut names a mutant by its path, which must therefore be the path of its import.
PACKAGES = {
    "spec/sparsespec": "sparsespec",
    "impl/sparsefit": "sparsefit",
    "properties/sparsecheck": "sparsecheck",
}

# The decorators of the functions that numba compiles. mutmut skips them as long as they stay decorated.
COMPILED = {"kernel", "helper", "summing"}

# A mutant needs only its first failure, and each must meet the same cases.
PROFILE = """
from hypothesis import Phase, settings

settings.register_profile("mutation", phases=[Phase.generate], derandomize=True, database=None)
settings.load_profile("mutation")
"""


@dataclass(frozen=True)
class Target:
    """The files to mutate, the tests to copy and those to run, and the share that they must kill."""

    mutated: list[str]
    spared: list[str]
    copied: dict[str, str]
    selection: list[str]
    required: float


TARGETS = {
    "verdicts": Target(
        mutated=[
            "sparsespec/*",
            "sparsecheck/auditing/judging.py",
            "sparsecheck/checking/conduct.py",
            "sparsecheck/problems/accuracy.py",
            "sparsecheck/problems/optimality.py",
            "sparsecheck/problems/regression/objective.py",
        ],
        spared=[],
        copied={f"tests/{name}/*.py": f"tests/{name}" for name in ("spec", "laws", "vocabulary")},
        # Running and shrinking Hypothesis tests for every one of these mutants would take hours.
        selection=["tests", "-k", "not is_hypothesis_test"],
        required=0.9,
    ),
    "sparsefit": Target(
        mutated=["sparsefit/*"],
        # These two compile the kernels, before any mutant is switched on.
        spared=["sparsefit/solver/jit.py", "sparsefit/solver/instructions.py"],
        copied={"properties/test_*.py": "properties", "properties/library/*.py": "properties/library"},
        selection=["properties"],
        required=0.85,
    ),
}


class Undecorate(ast.NodeTransformer):
    """mutmut skips decorated functions, so write `@property def f` as `def f` and `f = property(f)`."""

    def visit_FunctionDef(self, function):
        decorators = [ast.unparse(decorator) for decorator in reversed(function.decorator_list)]
        if COMPILED.intersection(decorators):
            return function
        function.decorator_list = []
        # A cache that was filled before the fork would answer in place of the mutant.
        kept = [decorator for decorator in decorators if not decorator.startswith("lru_cache")]
        return [function, *(ast.parse(f"{function.name} = {each}({function.name})").body[0] for each in kept)]


def copy_sources(target):
    shutil.rmtree(WORK, ignore_errors=True)
    for source, name in PACKAGES.items():
        shutil.copytree(ROOT / source, WORK / name, ignore=shutil.ignore_patterns("__pycache__"))
    for pattern, folder in target.copied.items():
        (WORK / folder).mkdir(parents=True)
        for path in ROOT.glob(pattern):
            shutil.copy(path, WORK / folder)
    (WORK / target.selection[0] / "conftest.py").write_text(PROFILE, encoding="utf-8")
    for path in WORK.rglob("*.py"):
        name = path.relative_to(WORK).as_posix()
        if matches(name, target.mutated) and not matches(name, target.spared):
            tree = Undecorate().visit(ast.parse(path.read_bytes()))
            path.write_text(ast.unparse(tree) + "\n", encoding="utf-8")


def configure(target):
    settings = {
        "source_paths": list(PACKAGES.values()),
        "also_copy": target.selection[:1],
        "only_mutate": target.mutated,
        "do_not_mutate": target.spared,
        "pytest_add_cli_args_test_selection": target.selection,
        "pytest_add_cli_args": ["--assert=plain", "--tb=no", "--capture=no", "-p", "no:cacheprovider"],
        "timeout_multiplier": 3.0,
        "use_git_change_detection": False,
    }
    table = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    (WORK / "pyproject.toml").write_text(f"{project}\n[tool.mutmut]\n{table}", encoding="utf-8")


def matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)


def mutmut(*arguments, **options):
    # Loading the installed pytest plugins would cost more than most mutants' tests.
    environment = {**os.environ, **SINGLE_THREADED, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment["NUMBA_CACHE_DIR"] = str(KERNELS)
    command = [sys.executable, "-m", "mutmut", *arguments]
    return subprocess.run(command, cwd=WORK, env=environment, text=True, **options)


def statuses():
    lines = mutmut("results", "--all", "true", capture_output=True, check=True).stdout.splitlines()
    return dict(line.strip().split(": ") for line in lines)


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--of", type=click.Choice(list(TARGETS)), default="verdicts", help="The code to mutate.")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Mutants tested at once.")
@click.option("--sample", type=click.IntRange(1), help="Test this many mutants, drawn uniformly.")
@click.option("--seed", default=0, help="For --sample.")
def main(patterns, of, jobs, sample, seed):
    """Test all mutants, or those whose names match PATTERNS, such as 'sparsespec.arithmetic.tails.*'."""
    target = TARGETS[of]
    copy_sources(target)
    configure(target)
    run = ("run", "--max-children", str(jobs))
    chosen = []
    if patterns or sample:
        # mutmut has no command that only writes the mutants. Asked for one that does not exist, it writes
        # them all and stops.
        mutmut(*run, "none", capture_output=True)
        names = [name for name in statuses() if matches(name, patterns or ["*"])]
        if not names:
            raise click.UsageError("no mutant matches")
        chosen = random.Random(seed).sample(sorted(names), min(sample or len(names), len(names)))
    if mutmut(*run, *chosen).returncode:
        raise click.ClickException("mutmut could not run")
    found = statuses()
    counts = Counter(found[name] for name in chosen or found)
    # Only a failed test is a kill. A time-out may be an endless loop, but also a busy machine.
    total, killed = counts.total(), counts.pop("killed", 0)
    click.echo(f"Killed {killed}/{total} ({killed / total:.1%}). The rest: {dict(counts)}")
    if sample:
        low, high = binomtest(killed, total).proportion_ci()
        click.echo(f"A sample of {len(names)} mutants, seed {seed}. 95% interval: {low:.1%} to {high:.1%}")
    sys.exit(killed < target.required * total)


if __name__ == "__main__":
    main()
