"""Each bound inside `restricted_eigenvalue` is valid and tight. A later bound would hide a poor one."""

import itertools
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from properties.library.inputs import LAYOUTS, counting, design, examples, generators, patched
from properties.library.references import assert_close
from sparsecheck.claims.library.bracket import assert_bracket_is_sound
from sparsecheck.claims.library.calls import one_of
from sparsefit import restricted_eigenvalue
from sparsefit.restricted import branching
from sparsefit.restricted.bounds import coherence_bounds, verified_inverse
from sparsefit.restricted.descent import Incumbent, starts
from sparsefit.restricted.gram import Gram
from sparsefit.restricted.meter import Meter
from sparsefit.restricted.sector import ConePoint, solve_sector
from sparsespec.arithmetic.exact import fraction, matrix

CONES = st.sampled_from([0, 0.25, 1, 3])
NOT_STORED = {"restricted.gram._LARGEST_STORED": 0, "restricted.gram._BLOCK_ENTRIES": 10}


def gram_of(X):
    return Gram(X, Meter(None, 1e15))


def exact_square(X, v):
    image = matrix(X) * matrix(v)
    return fraction((image.transpose() * image)[0, 0])


def whole(point, d):
    return np.bincount(point.columns, point.values, d)


def ratio(X, v, support):
    return ((X @ v) ** 2).sum() / (v[support] ** 2).sum()


def without_the_cone(X, s):
    """Every support, and the least ‖Xv‖²/‖v_S‖² over all v for each."""
    H, supports = np.linalg.inv(X.T @ X), np.array(list(itertools.combinations(range(X.shape[1]), s)))
    return supports, np.array([1 / np.linalg.eigvalsh(H[np.ix_(S, S)])[-1] for S in supports])


@examples()
@given(n=st.integers(1, 9), d=st.integers(2, 9), power=st.sampled_from([0, 0, 300, -300]), rng=generators())
def test_the_bounds_on_the_gram_matrix_are_valid_and_tight(n, d, power, rng):
    X = design(rng, n, d, degenerate=True)
    X[0, 0] = X[0, 0] or 1
    with patched(one_of(rng, [{}, NOT_STORED])):
        gram = gram_of(one_of(rng, LAYOUTS)(np.ldexp(X, power)))
        off_diagonal = gram.off_diagonal
    X = X * float(Fraction(4) ** power / (gram.unit * n)) ** 0.5
    exact = np.vectorize(fraction)(np.array((matrix(X).transpose() * matrix(X)).tolist()))
    K, columns = exact.astype(float), rng.permutation(d)[:3]
    assert_close(gram.block(columns), K[np.ix_(columns, columns)], scale=K.max())
    assert all(
        Fraction(norm) ** 2 >= square for norm, square in zip(gram.norms, exact.diagonal(), strict=True)
    )
    assert_close(gram.norms, np.sqrt(K.diagonal()))
    largest = abs(exact - np.diag(exact.diagonal())).max(axis=1)
    assert (off_diagonal >= largest).all()
    assert_close(off_diagonal, largest.astype(float), scale=K.max())

    # The vector with the shortest image loses most to rounding.
    values = np.linalg.svd(X[:, columns])[2][-1] * one_of(rng, [1, 1e6, 1e-6])
    size = abs(values).max() * np.sqrt(K.max())
    product, error = gram.times(columns, values)
    misses = abs(np.vectorize(Fraction)(product) - exact[:, columns] @ np.vectorize(Fraction)(values))
    assert (misses <= error * gram.norms).all() and error <= 1e-12 * size
    above = gram.image_norm_above(columns, values)
    assert exact_square(X[:, columns], values) <= Fraction(above) ** 2
    assert above <= np.linalg.norm(X[:, columns] @ values) + 1e-12 * size


@examples(0.6)
@given(d=st.integers(3, 7), s=st.integers(1, 3), cone=CONES, rng=generators())
def test_the_bounds_without_optimisation_are_those_of_their_formulas(d, s, cone, rng):
    X = (np.eye(d + 2, d) + one_of(rng, [0.01, 0.05, 0.3]) * rng.normal(size=(d + 2, d))) * one_of(
        rng, [1e-3, 1, 1e3]
    )
    gram, K, (supports, least) = gram_of(X), X.T @ X, without_the_cone(X, s)
    inverse, H = verified_inverse(gram), np.linalg.inv(K)
    assert (inverse.bounds(supports) <= least).all()
    assert_close(inverse.bounds(supports), least, 1e-6)
    tops = (
        np.sort(H.diagonal())[-s:].sum(),
        np.sort(abs(H))[:, -s:].sum(axis=1).max(),
        np.linalg.eigvalsh(H)[-1],
    )
    assert (1 - 1e-6) / min(tops) <= inverse.overall_bound(gram, s) <= least.min()
    assert verified_inverse(gram_of(np.c_[X, X[:, 0] + one_of(rng, [0, 1e-9]) * X[::-1, 1]])) is None

    off = abs(K - np.diag(K.diagonal())).max(axis=1)[supports]
    a = (K.diagonal()[supports] - (s - 1) * off).min(axis=1)
    expected = np.maximum(a - cone * s * off.max(axis=1), 0) ** 2 / abs(a)
    assert_close(coherence_bounds(gram, s, cone, supports), expected, scale=K.max())


@examples()
@given(n=st.integers(2, 40), d=st.integers(4, 80), s=st.integers(1, 3), cone=CONES, rng=generators())
def test_the_vector_of_a_sector_is_its_shortest_mixture_and_earns_its_bound(n, d, s, cone, rng):
    """No corner of the sector makes a sharper angle with the vector's image, so no mixture is shorter."""
    X = rng.normal(size=(n, d)) * rng.uniform(0.5, 2, d) * one_of(rng, [1e-3, 1, 1e3])
    support, rays = (
        rng.permutation(d)[:s],
        rng.dirichlet(np.ones(s), one_of(rng, [1, s])) * rng.choice([-1, 1], s),
    )
    start = one_of(rng, [None, ConePoint(rng.permutation(d)[:4], rng.normal(size=4))])
    gram, off, scale = gram_of(X), ~np.isin(np.arange(d), support), (X * X).sum(axis=0).max()
    with counting(Gram, "times") as rounds:
        point, certificate = solve_sector(gram, support, rays, cone, start, np.inf)
    v = whole(point, d)
    assert np.array_equal(point.columns[:s], support) and rounds.call_count <= 12
    assert abs(v[off]).sum() <= cone * abs(v[support]).sum() * (1 + 1e-9)
    g, energy = X.T @ (X @ v), ((X @ v) ** 2).sum()
    slope = ((rays @ g[support] - cone * abs(g[off]).max()) / np.linalg.norm(rays, axis=1)).min()
    assert_close(slope, energy, 1e-7, scale=scale)
    assert_close(certificate.bound(rays), energy, 1e-7, scale=scale)
    assert certificate.bound(rays) <= ratio(X, v, support) and exact_square(X, v) <= certificate.energy

    with counting(
        Gram, "times"
    ) as rounds:  # It starts where it is told to, and stops at a bound that will do.
        solve_sector(gram, support, rays, cone, point, np.inf)
        solve_sector(gram, support, rays, cone, None, 0)
    assert rounds.call_count <= 3 or energy < 1e-9 * scale


@examples()
@given(d=st.integers(3, 8), s=st.integers(1, 3), cone=CONES, fixed=st.booleans(), rng=generators())
def test_an_offer_is_moved_into_the_cone_and_the_best_is_kept(d, s, cone, fixed, rng):
    X, given = rng.normal(size=(4, d)), np.sort(rng.permutation(d)[:s]) if fixed else None
    best = Incumbent(gram_of(X), s, cone, 1e-6, given)
    least = (X * X).sum(axis=0)[given].min()
    for _ in range(4):
        assert_close(best.value, least)
        assert_close(ratio(X, whole(best.vector, d), best.vector.columns[:s]), least)
        assert_close(best.enough, least * (1 - 1e-6), scale=100)
        v, order = rng.normal(size=d) * one_of(rng, [1e-6, 1, 1e6]), rng.permutation(d)
        point, value = best.offer(ConePoint(order, v[order]))
        inside = np.isin(np.arange(d), given if fixed else np.argsort(-abs(v))[:s])
        v[~inside] *= min(1, cone * abs(v[inside]).sum() / (abs(v[~inside]).sum() or 1))
        assert_close(value, ratio(X, v, inside))
        assert exact_square(X, whole(point, d)) <= Fraction(value) * exact_square(np.eye(s), point.values[:s])
        least = min(least, value)


@examples(0.2)
@given(d=st.integers(3, 7), s=st.integers(2, 3), cone=st.sampled_from([0.1, 0.5, 1e3]), rng=generators())
def test_descent_alone_mostly_reaches_the_constant_from_near_its_vector(d, s, cone, rng):
    """It stops short on about one design in a thousand, so two of three must do."""
    reached = 0
    for _ in range(3):
        X = rng.normal(size=(d + 3, d)) * rng.uniform(0.5, 2, d) * one_of(rng, [1e-3, 1, 1e3])
        support = np.sort(rng.permutation(d)[:s])
        found = restricted_eigenvalue(X, s, support=support, cone=cone, budget=None, work=1e10)
        best = Incumbent(gram_of(X), s, cone, 1e-6, support)
        with counting(Incumbent, "_along_face") as steps:
            best.descend(ConePoint(np.arange(d), found.vector * (1 + 0.05 * rng.normal(size=d))))
        assert found.closed and found.lower <= best.value / len(X)
        reached += best.value / len(X) <= found.upper * (1 + 1e-5) and steps.call_count <= 6
    assert reached >= 2


@examples(0.3)
@given(d=st.integers(20, 60), s=st.integers(2, 3), tall=st.booleans(), rng=generators())
def test_one_of_the_starts_finds_a_pair_of_columns_that_nearly_cancel(d, s, tall, rng):
    X, (j, k) = rng.normal(size=(4 * d if tall else d - 1, d)), rng.permutation(d)[:2]
    X[:, j] = one_of(rng, [1, -1]) * X[:, k] + 1e-3 * X[:, j]
    gram = gram_of(X / np.linalg.norm(X, axis=0) * one_of(rng, [1e-3, 1e3]))
    for inverse in (None, verified_inverse(gram)):
        first = [whole(start, d) for start in itertools.islice(starts(gram, s, inverse), 1 if inverse else 3)]
        assert any(
            abs(v[[j, k]]).min() > abs(v).max() / 2 and v[j] * v[k] * X[:, j] @ X[:, k] < 0 for v in first
        )


@examples(0.4)
@given(d=st.integers(3, 14), s=st.integers(1, 3), rng=generators())
def test_where_the_cone_does_not_bind_the_bracket_closes_without_branching(d, s, rng):
    X = rng.normal(size=(2 * d + 5, d))
    with patched({"restricted.branching._CHUNK_ENTRIES": 50}), counting(branching, "_refine") as sectors:
        found = restricted_eigenvalue(X, s, cone=1e3)
        best = Incumbent(gram_of(X), s, 1e3, 1e-6)
        lower = branching.branch_and_bound(best, verified_inverse(best.gram))
    constant = without_the_cone(X, s)[1].min()
    assert found.closed and not sectors.called
    assert_close(
        np.array([found.lower * len(X), found.upper * len(X), lower, best.value]), np.full(4, constant), 2e-6
    )


@examples(0.3)
@given(d=st.integers(4, 6), s=st.integers(1, 3), cone=st.sampled_from([0.1, 0.3]), rng=generators())
def test_branching_alone_closes_on_the_same_constant(d, s, cone, rng):
    X = rng.normal(size=(d, d))
    found, best = (
        restricted_eigenvalue(X, s, cone=cone, budget=None, work=1e10),
        Incumbent(gram_of(X), s, cone, 1e-3),
    )
    with counting(branching, "_refine") as sectors:
        lower = branching.branch_and_bound(best, None)
    assert found.closed and best.enough <= lower <= found.upper * d and found.lower * d <= best.value
    assert sectors.call_count <= 1000


@examples(0.2)
@given(d=st.integers(6, 12), s=st.integers(2, 3), rng=generators())
def test_with_too_many_supports_the_lower_end_comes_from_sparsity_one(d, s, rng):
    X, options = rng.normal(size=(d - 1, d)), {"budget": None, "work": 1e10}
    with patched({"restricted.branching._MOST_SUPPORT_ENTRIES": 0}):
        found = restricted_eigenvalue(X, s, cone=0.1, **options)
    assert_bracket_is_sound(X, s, found, 0.1)
    assert_close(
        found.lower, restricted_eigenvalue(X, 1, cone=1.1 * s - 1, **options).upper / s, 1e-5, scale=1
    )
