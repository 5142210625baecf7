"""The kind `covariance`: the sample-centred covariance with divisor n."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparsecheck.checking.kinds.accuracy_proof import explain, follows, prove
from sparsecheck.checking.kinds.kind import Kind, Move
from sparsecheck.checking.moves import decade
from sparsecheck.families.calls import Call
from sparsecheck.families.samples import COVARIANCE_FAMILIES, COVARIANCE_FEATURES
from sparsecheck.laws.accuracy import ACCURATE, Miss, judge_covariance
from sparsecheck.laws.allowance import input_roundoff
from sparsespec.problem import Floats


def _unbiased(miss: Miss) -> Floats:
    n = miss.call.shape[0]
    return miss.expected.exact * n / max(n - 1, 1)


def _uncentred(miss: Miss) -> Floats:
    return np.asarray(miss.call["X"].T @ miss.call["X"] / miss.call.shape[0])


def _cancels(miss: Miss) -> bool:
    """Whether a variance is wrong, by no more than the rounding of the products of the raw entries."""
    peak = np.abs(miss.call["X"]).max(axis=0)
    products = np.outer(peak, peak)
    bound = 4 * (miss.call.shape[0] + 4) * input_roundoff(miss.call) * products
    errors = np.abs(miss.returned - miss.expected.exact)
    return bool((errors <= bound).all() and np.diag(errors > miss.expected.allowed(miss.tol)).any())


_ACCOUNTS = {
    "These answers divide by n − 1. The covariance checked here divides by n.": follows(_unbiased),
    "These answers are not centred: they are X'X/n.": follows(_uncentred),
    "These answers are the sums of products, not divided by n.": follows(
        lambda miss: miss.expected.exact * miss.call.shape[0]
    ),
    "These answers are correlations.": follows(lambda miss: miss.expected.exact / miss.expected.scale),
    "These errors are of the size that the one-pass formula, X'X/n − mean·mean', loses to cancellation. "
    "Centre the data first.": _cancels,
}


def _moves(call: Call) -> Iterator[Move]:
    for part in (1, 2, 4):
        yield partial(_rescaled, 10.0 ** -int(decade(call["X"]) / part))
    yield lambda call: call.changed(X=call["X"] - call["X"][0])
    yield lambda call: call.changed(X=np.round(call["X"]))


def _rescaled(unit: float, call: Call) -> Call:
    return call.changed(X=call["X"] * unit)


COVARIANCE = Kind(
    name="covariance",
    families=COVARIANCE_FAMILIES,
    features=COVARIANCE_FEATURES,
    axes={"X": ("row", "column")},
    answer_shape=lambda call: call.shape[1:] * 2,
    own_laws=(ACCURATE,),
    judge=judge_covariance,
    prove=prove,
    moves=_moves,
    explain=partial(explain, _ACCOUNTS),
)
