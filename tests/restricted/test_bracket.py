import itertools
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from sparsefit import restricted_eigenvalue
from sparsefit.restricted import gram

exactly = np.vectorize(Fraction, otypes=[object])


def bracket(X, s, **options):
    return restricted_eigenvalue(X, s, **{"budget": None, "work": 1e9, **options})


def assert_witnessed(found, X, s, cone=3):
    v = exactly(found.vector)
    inside = v[list(found.support)]
    assert len(set(found.support)) == s
    assert abs(v).sum() <= (1 + Fraction(cone)) * abs(inside).sum()
    image = exactly(X) @ v
    assert 0 <= found.lower <= image @ image / (len(X) * (inside @ inside)) <= found.upper


def by_faces(X, s, cone):
    """The constant, as the least feasible stationary point on any face of any cone. Needs full rank."""
    d = X.shape[1]
    G = X.T @ X / len(X)
    least = np.inf
    for signs in map(np.array, itertools.product((0, 1, -1), repeat=d)):
        active = np.flatnonzero(signs)
        if not len(active):
            continue
        H = np.linalg.inv(G[np.ix_(active, active)])
        for support in itertools.combinations(range(len(active)), min(s, len(active))):
            inside = np.isin(np.arange(len(active)), support)
            normal = signs[active] * np.where(inside, -cone, 1)
            on_boundary = H - np.outer(H @ normal, H @ normal) / (normal @ H @ normal)
            for M in (H, on_boundary):
                for u in np.linalg.eigh(M[np.ix_(inside, inside)])[1].T:
                    v = M[:, inside] @ u
                    slack = cone * abs(v[inside]).sum() - abs(v[~inside]).sum()
                    if abs(v[inside]).max() > 1e-9 and slack >= -1e-12 * abs(v).sum():
                        least = min(least, v @ G[np.ix_(active, active)] @ v / (v[inside] @ v[inside]))
    return least


@pytest.mark.parametrize(("s", "cone"), [(1, 3), (1, 0.4), (2, 3), (2, 0.3), (3, 0.1), (4, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_enumerating_every_face(s, cone, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6, 4)) + seed * rng.normal(size=(6, 1))
    found, truth = bracket(X, s, cone=cone), by_faces(X, s, cone)
    assert found.closed
    assert found.lower <= truth * (1 + 1e-10)
    assert found.lower == pytest.approx(truth, rel=2e-6)
    assert_witnessed(found, X, s, cone)


@pytest.mark.parametrize("s", [1, 2, 3])
def test_brackets_the_extremal_incoherent_design(s):
    d = 14 * s
    found = bracket(np.vstack([d * np.eye(d) - 1, np.zeros((d * d - d, d))]), s)
    assert found.lower <= Fraction(50, 91) <= found.upper < found.lower + 1e-9


def test_wide_design_agrees_with_cvxpy():
    import cvxpy as cp

    X = np.random.default_rng(0).normal(size=(25, 30))
    values = []
    for j in range(30):
        v = cp.Variable(30)
        values.append(
            cp.Problem(cp.Minimize(cp.sum_squares(X @ v) / 25), [v[j] == 1, cp.norm1(v) <= 4]).solve()
        )
    found = bracket(X, 1)
    assert found.lower == pytest.approx(min(values), rel=1e-5)
    assert found.upper == pytest.approx(min(values), rel=1e-5)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.data())
def test_degenerate_designs_at_any_scale_and_any_work_limit(data):
    n, d = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 5))
    X = np.reshape(data.draw(st.lists(st.integers(-2, 2), min_size=n * d, max_size=n * d)), (n, d))
    scales = data.draw(st.lists(st.sampled_from([1, 1, 1, 0.1, 1e8, 1e-170]), min_size=d, max_size=d))
    X = X * np.array(scales, float) * data.draw(st.sampled_from([1, 1e-100, 1e140]))
    s, cone = data.draw(st.integers(1, d)), data.draw(st.sampled_from([0, 0.5, 3]))
    full = bracket(X, s, cone=cone, work=2e7)
    cut = bracket(scipy.sparse.csr_array(X), s, cone=cone, work=data.draw(st.sampled_from([1, 1e5, 3e6])))
    assert_witnessed(full, X, s, cone)
    assert_witnessed(cut, X, s, cone)
    assert cut.lower <= full.upper
    assert full.lower <= cut.upper


@pytest.mark.parametrize("convert", [np.asarray, scipy.sparse.csc_array])
def test_same_bracket_when_the_gram_matrix_is_too_large_to_store(convert, monkeypatch):
    rng = np.random.default_rng(1)
    X = np.eye(12) + 0.05 * rng.normal(size=(12, 12)) * (rng.random((12, 12)) < 0.2)
    stored = bracket(X, 1)
    monkeypatch.setattr(gram, "_LARGEST_STORED", 0)
    monkeypatch.setattr(gram, "_BLOCK_ENTRIES", 20)
    assert bracket(convert(X), 1).lower == pytest.approx(stored.lower, rel=2e-6)
    assert 0 < bracket(convert(X), 3, work=1e8).lower <= bracket(X, 3).upper


def test_too_many_supports_still_gives_a_positive_bound():
    rng = np.random.default_rng(2)
    tall = bracket(rng.normal(size=(200, 60)), 10)
    assert tall.upper / 2 < tall.lower < tall.upper
    assert not tall.closed
    from scipy.linalg import hadamard

    assert bracket(hadamard(64)[1:], 5).lower > 0.3


def test_a_hundred_thousand_sparse_columns():
    d = 100_000
    X = scipy.sparse.eye_array(d) + 0.01 * scipy.sparse.eye_array(d, k=1)
    found = bracket(X * np.sqrt(d), 3, work=1e8)
    assert 0.75 < found.lower < found.upper < 1


def test_equal_columns_and_zero_columns():
    X = np.random.default_rng(3).normal(size=(9, 4))
    assert bracket(X[:, [0, 1, 2, 1]], 1).upper < 1e-25
    assert bracket(X * [1, 1, 0, 1], 2).upper == 0


def test_a_work_limit_is_repeatable_and_a_time_limit_ends_the_search():
    X = np.random.default_rng(4).normal(size=(60, 70))
    first, second = (bracket(X, 2, work=1e8) for _ in range(2))
    assert (first.lower, first.upper, first.support) == (second.lower, second.upper, second.support)
    assert not restricted_eigenvalue(X, 2, budget=0.01).closed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"s": 0}, "s must be between 1 and 2"),
        ({"s": 3}, "s must be between 1 and 2"),
        ({"cone": -1}, "cone must be at least 0"),
        ({"budget": 0}, "budget must be greater than 0"),
        ({"budget": None}, "cannot both be None"),
        ({"X": [[np.nan, 1]]}, "X has a NaN"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        restricted_eigenvalue(**{"X": np.eye(2), "s": 1, **options})
