"""Solvers that test the checks: wrong ones with one subtle fault each, and right ones with odd habits.

Each registry maps a name to a module-level function, so `tests.solvers.MODULE:NAME` is also a target.
"""

from tests.solvers import (
    correct,
    correct_covariances,
    correct_thresholds,
    covariance_options,
    covariances,
    degenerate,
    from_real_data,
    groups,
    keywords,
    layouts,
    logistic,
    numerics,
    paths,
    penalties,
    penalty_options,
    poisson,
    precisions,
    screening,
    shrinkages,
    sizes,
    sparse,
    state,
    tasks,
    thresholds,
)


def defined_in(*modules):
    """The public functions that these modules define, by name."""
    return {
        name: function
        for module in modules
        for name, function in vars(module).items()
        if getattr(function, "__module__", None) == module.__name__ and not name.startswith("_")
    }


FAULTY = defined_in(penalties, screening, degenerate, sizes, numerics, layouts, state, keywords)
FAULTY_SPARSE = defined_in(sparse)  # caught only with the `sparse` feature
FAULTY_PATHS = defined_in(paths)
CORRECT = defined_in(correct)

FAULTY_COVARIANCES, CORRECT_COVARIANCES = defined_in(covariances), defined_in(correct_covariances)
FAULTY_THRESHOLDS, CORRECT_THRESHOLDS = defined_in(thresholds), defined_in(correct_thresholds)


def _as(kind, solvers, *features):
    return {name: (solve, kind, features) for name, solve in solvers.items()}


# By name: the function, its kind, and the features to ask for.
PLANTED = (
    _as("lasso", FAULTY)
    | _as("lasso", FAULTY_SPARSE, "sparse")
    | _as("path", FAULTY_PATHS, "unsorted-taus")
    | _as("lasso", defined_in(from_real_data, penalty_options, groups))
    | _as("logistic", defined_in(logistic))
    | _as("poisson", defined_in(poisson))
    | _as("multi-task", defined_in(tasks))
)
_MISSING = {name: solve for name, solve in defined_in(covariance_options).items() if "missing" in name}
PLANTED_MATRICES = (
    _as("covariance", defined_in(covariance_options))
    | _as("covariance", _MISSING, "missing")
    | _as("ledoit-wolf", defined_in(shrinkages))
    | _as("graphical-lasso", defined_in(precisions))
)
RIGHT = _as("lasso", CORRECT)
