"""The long campaigns behind docs/explanations/how-well-check-works.md, through the real engine.

    python -m tests.check.campaign faulty --seeds 5     every planted fault is caught
    python -m tests.check.campaign correct --seeds 20   no correct solver in tests/solvers is accused

Further arguments name the solvers to run. A run stops at its first failure, and so shrinks nothing.
"""

import argparse
import sys

from sparsecheck.checking import Settings, run_check
from sparsecheck.runner import Run
from sparsecheck.subjects import Target, close_shared_subjects
from tests.solvers import PLANTED, PLANTED_MATRICES, RIGHT


class _CaughtError(Exception):
    pass


def _stop(announcement):
    raise _CaughtError(announcement)


def first_failure(solve, kind, features, *, seed=0, **settings):
    """What `check` announces of its first failure, or "" if it finds none."""
    try:
        run_check(
            Target(function=solve), Run(seed, announce=_stop), Settings(kind, with_=features, **settings)
        )
    except _CaughtError as caught:
        return str(caught)
    finally:
        close_shared_subjects()
    return ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("campaign", choices=["faulty", "correct"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--calls", type=int)
    options = parser.parse_args()
    faulty, wrong = options.campaign == "faulty", 0
    solvers = PLANTED | PLANTED_MATRICES if faulty else RIGHT
    names = options.names or list(solvers)
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        for name in names:
            found = first_failure(*solvers[name], seed=seed, calls=options.calls)
            if bool(found) != faulty:
                wrong += 1
                print(f"seed {seed}: {name}: {found or 'missed'}", flush=True)
    fault = "missed the fault" if faulty else "accused the solver"
    print(f"{wrong} of {len(names) * options.seeds} runs {fault}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
