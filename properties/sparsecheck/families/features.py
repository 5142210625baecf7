"""The features of a call. Each is read off the data, so that no family can let an excluded one slip in."""

from collections.abc import Callable

import numpy as np

from sparsecheck.families.calls import Call
from sparsecheck.families.family import Feature
from sparsecheck.families.forms import DTYPES, NONCANONICAL, SPARSE_FORMATS
from sparsecheck.families.problems import penalty_name, plain_data, tau_max
from sparsespec.problem import Floats

LARGE = 64  # rows or columns
FAR_FROM_ONE = 50.0  # the ratio beyond which a scale is no longer ordinary


def _has(*traits: str) -> Callable[[Call], bool]:
    return lambda call: not call.traits.isdisjoint(traits)


def _passes(keyword: str) -> Callable[[Call], bool]:
    return lambda call: keyword in call.values


def _peaks(call: Call) -> list[float]:
    return [float(np.abs(call[name]).max()) for name in ("X", "y") if call[name].any()]


def _constant_columns(call: Call) -> bool:
    X = call["X"]
    return len(X) > 1 and bool(((X[0] == X).all(axis=0) & (X[0] != 0)).any())


def _duplicate_columns(call: Call) -> bool:
    X = call["X"][:, call["X"].any(axis=0)]
    leading = X[(X != 0).argmax(axis=0), np.arange(X.shape[1])]
    # Adding zero turns −0 into +0, so that equal columns have equal bytes.
    return len({column.tobytes() for column in (X * np.sign(leading) + 0.0).T}) < len(leading)


def _nonzero_norms(A: Floats) -> Floats:
    norms: Floats = np.linalg.norm(A[:, A.any(axis=0)], axis=0)
    return norms


def _column_scales(call: Call) -> bool:
    norms = _nonzero_norms(call["X"])
    return norms.size > 1 and bool(norms.max() > FAR_FROM_ONE * norms.min())


def _ill_conditioned(call: Call) -> bool:
    A = plain_data(call)[0]
    norms = _nonzero_norms(A)
    if norms.size < 2:
        return False
    values = np.linalg.svd(A[:, A.any(axis=0)] / norms, compute_uv=False)
    return bool(values[0] > FAR_FROM_ONE * values[-1])


def _ties(call: Call) -> bool:
    A, b = plain_data(call)
    scores = np.sort(np.abs(b @ A))
    scores = scores[scores > 1e-9 * scores[-1]]
    return bool((np.diff(scores) <= 1e-6 * scores[1:]).any())


def _large_means(call: Call) -> bool:
    data = np.column_stack([call["X"], call["y"]])
    spread = np.ptp(data, axis=0)
    return len(data) > 2 and bool(((spread > 0) & (np.abs(data.mean(axis=0)) > 3 * spread)).any())


def _penalties(call: Call) -> Floats:
    return np.atleast_1d(call[penalty_name(call)])


# These apply to every kind of subject.
FORM_FEATURES = (
    Feature("fortran", "column-major order", _has("fortran")),
    Feature("strided", "a view with gaps or negative strides", _has("strided", "sliced", "backwards")),
    Feature("read-only", "an array that cannot be written", _has("read_only")),
    Feature("integer", "an integer dtype", _has(*set(DTYPES) - {"float32"})),
    Feature("float32", "single precision", _has("float32")),
)

# These apply wherever the first argument is a matrix X.
MATRIX_FEATURES = (
    Feature("one-row", "n = 1", lambda call: call.shape[0] == 1, incidental=True),
    Feature("one-column", "d = 1", lambda call: call.shape[1] == 1, incidental=True),
    Feature("wide", "d > n", lambda call: call.shape[1] > call.shape[0], incidental=True),
    Feature("large", f"more than {LARGE} rows or columns", lambda call: max(call.shape) > LARGE),
    Feature("zero-columns", "a column of zeros", lambda call: not call["X"].any(axis=0).all()),
    Feature("zero-rows", "a row of zeros", lambda call: not call["X"].any(axis=1).all(), incidental=True),
    Feature("zero-design", "X = 0", lambda call: not call["X"].any()),
    Feature(
        "constant-design", "all rows equal", lambda call: not np.ptp(call["X"], axis=0).any(), incidental=True
    ),
    Feature("constant-columns", "a constant column other than zero, with n > 1", _constant_columns),
    Feature("duplicate-columns", "two columns equal up to sign", _duplicate_columns),
    Feature("column-scales", f"column norms more than {FAR_FROM_ONE:g} times apart", _column_scales),
)

LASSO_FEATURES = (
    *FORM_FEATURES,
    *MATRIX_FEATURES,
    Feature("zero-response", "Q(0) = 0", lambda call: not plain_data(call)[1].any()),
    Feature(
        "constant-response",
        "every entry of y is the same",
        lambda call: not np.ptp(call["y"]),
        incidental=True,
    ),
    Feature(
        "ill-conditioned",
        f"condition number above {FAR_FROM_ONE:g}, at unit norms",
        _ill_conditioned,
        incidental=True,
    ),
    Feature("ties", "two columns equally correlated with y, to six digits", _ties),
    Feature(
        "small-scale",
        f"X or y wholly below 1/{FAR_FROM_ONE:g}",
        lambda call: min(_peaks(call), default=1) < 1 / FAR_FROM_ONE,
    ),
    Feature(
        "large-scale",
        f"an entry above {FAR_FROM_ONE:g}",
        lambda call: max(_peaks(call), default=1) > FAR_FROM_ONE,
    ),
    Feature("large-means", "a column, or y, whose mean is over three times its range", _large_means),
    Feature(
        "small-tau",
        "τ < τmax/100",
        lambda call: bool(_penalties(call).min() < 0.01 * tau_max(call)),
        incidental=True,
    ),
    Feature("tau-max", "τ ≥ τmax", lambda call: bool(_penalties(call).max() >= tau_max(call))),
    Feature("weights", "sample weights", _passes("sample_weight"), keyword="sample_weight"),
    Feature("zero-weights", "a weight of zero", lambda call: not np.all(call.values.get("sample_weight", 1))),
    Feature("intercept", "an intercept", _passes("fit_intercept"), keyword="fit_intercept"),
    Feature("warm-start", "a starting point", _passes("start"), keyword="start"),
    Feature("sparse", "a SciPy sparse array or matrix", _has(*SPARSE_FORMATS), default=False),
    Feature("sparse-coo", "COO format", _has("coo"), part_of="sparse"),
    Feature("sparse-int64", "64-bit indices", _has("int64_indices"), part_of="sparse"),
    Feature(
        "sparse-noncanonical",
        "stored zeros, unsorted indices or repeated entries",
        _has(*NONCANONICAL),
        part_of="sparse",
    ),
)
