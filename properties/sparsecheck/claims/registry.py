"""The modules of this package whose properties `audit` runs, in the order of the report."""

MODULES = (
    "minimizer_set",
    "basic_inequality",
    "restricted_eigenvalue",
    "lasso_rates",
    "net_lemma",
    "score_event",
    "subgaussian_product",
    "operator_norm",
    "covariance_rate",
    "models",
    "covariance",
    "minimax_risk",
    # one line for each module
)
