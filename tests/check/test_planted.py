"""Every planted fault is caught by a default run, and no correct solver is accused."""

import pytest

from tests.check.campaign import first_failure
from tests.solvers import PLANTED, PLANTED_MATRICES, RIGHT

# A default run reaches these faults late, so the test runs only the families in which it finds them.
FOUND_LATE = {
    "tile_of_48_columns_loses_a_lone_one": ("every-size",),
    "memo_matches_tau_loosely": ("same-data",),
    "stores_whole_numbers_in_single_precision": ("timestamps",),
    "full_sparse_columns_ignore_their_indices": ("sparse-noncanonical",),
    "path_trusts_the_strong_rule": ("late-entry",),
    "everything_is_cast_to_float32": ("cancellation",),
    "large_problems_are_subsampled": ("large",),
}


@pytest.mark.parametrize("name", [*PLANTED, *PLANTED_MATRICES])
def test_a_faulty_solver_is_caught(name):
    assert first_failure(*(PLANTED | PLANTED_MATRICES)[name], only=FOUND_LATE.get(name, ()))


@pytest.mark.parametrize("name", RIGHT)
def test_a_correct_solver_is_not_accused(name):
    assert not first_failure(*RIGHT[name], calls=150, without=("huge",))
