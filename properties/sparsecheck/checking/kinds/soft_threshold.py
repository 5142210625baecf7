"""The kind `soft-threshold`: move each entry towards 0 by τ, stopping at 0."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparsecheck.checking.kinds.accuracy_proof import explain, follows, prove
from sparsecheck.checking.kinds.kind import Kind, Move
from sparsecheck.checking.moves import decade
from sparsecheck.families.calls import Call
from sparsecheck.families.signals import THRESHOLD_FAMILIES, THRESHOLD_FEATURES
from sparsecheck.laws.accuracy import ACCURATE, Miss, expected_threshold, judge_threshold
from sparsespec.problem import Floats


def _at(factor: float, miss: Miss) -> Floats:
    return expected_threshold(miss.call.changed(tau=factor * miss.call["tau"])).exact


def _is_hard(miss: Miss) -> bool:
    z = miss.call["z"]
    on_the_edge = np.isclose(np.abs(z), miss.call["tau"], rtol=1e-6, atol=0) & (miss.returned == 0)
    return bool(
        ((miss.returned == z) | on_the_edge | ((miss.returned == 0) & (miss.expected.exact == 0))).all()
    )


_ACCOUNTS = {
    "These answers are right for 2τ.": follows(partial(_at, 2.0)),
    "These answers are right for τ/2.": follows(partial(_at, 0.5)),
    "These answers keep only the positive entries.": follows(lambda miss: np.maximum(miss.expected.exact, 0)),
    "These answers have lost their signs.": follows(lambda miss: np.abs(miss.expected.exact)),
    "These answers do not shrink the entries that they keep, as in hard thresholding.": _is_hard,
}


def _moves(call: Call) -> Iterator[Move]:
    for part in (1, 2, 4):
        yield partial(_rescaled, 10.0 ** -int(decade(call["z"]) / part))
    if call["tau"]:
        yield partial(_rescaled, 1 / call["tau"])
    for share in (0.5, 1.0):
        yield partial(_with_tau, share)


def _rescaled(unit: float, call: Call) -> Call:
    return call.changed(z=call["z"] * unit, tau=call["tau"] * unit)


def _with_tau(share: float, call: Call) -> Call:
    return call.changed(tau=share * float(np.abs(call["z"]).max()))


SOFT_THRESHOLD = Kind(
    name="soft-threshold",
    families=THRESHOLD_FAMILIES,
    features=THRESHOLD_FEATURES,
    axes={"z": ("row", "column"), "tau": ()},
    answer_shape=lambda call: call.shape,
    own_laws=(ACCURATE,),
    judge=judge_threshold,
    prove=prove,
    any_rank=True,
    in_domain=lambda call: call["tau"] >= 0 and bool(call.shape),
    moves=_moves,
    explain=partial(explain, _ACCOUNTS),
)
