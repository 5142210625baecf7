"""The modules of this package whose properties `audit` runs, in the order of the report."""

MODULES = (
    "minimizer_set",
    "basic_inequality",
    "restricted_eigenvalue",
    "lasso_rates",
    "net_lemma",
    # one line for each module
)
