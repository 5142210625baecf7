"""Every planted fault is caught by a default run, and no correct solver is accused."""

import pytest

from sparsecheck.checking.scope import CheckScope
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
    "a_factor_loses_its_first_level": ("factors",),
}


@pytest.fixture(autouse=True, scope="module")
def _each_case_is_drawn_once():
    """Solvers with the same keywords meet the same first cases, which take longer to draw than to solve."""
    draw, drawn = CheckScope.case, {}

    def case(scope, which):
        key = (scope.kind, *map(frozenset, (scope.unsupported, scope.unwanted)), scope.required, which)
        if key not in drawn:
            drawn[key] = draw(scope, which)
        return drawn[key] if sum(call.size for call in drawn[key]) < 50_000 else drawn.pop(key)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CheckScope, "case", case)
        yield


@pytest.mark.parametrize("name", [*PLANTED, *PLANTED_MATRICES])
def test_a_faulty_solver_is_caught(name):
    assert first_failure(*(PLANTED | PLANTED_MATRICES)[name], only=FOUND_LATE.get(name, ()))


@pytest.mark.parametrize("name", RIGHT)
def test_a_correct_solver_is_not_accused(name):
    assert not first_failure(*RIGHT[name], calls=150, without=("huge",))
