import numpy as np
import pytest

import sparsefit


def test_risk_of_the_sample_mean_of_a_coin():
    heads = np.array([0.1, 0.5])
    estimator = np.indices((2, 2, 2)).mean(axis=0)[..., None, None]
    risks = sparsefit.risk(np.c_[1 - heads, heads], heads[:, None, None], estimator, n=3)
    np.testing.assert_allclose(risks, heads * (1 - heads) / 3)


@pytest.mark.parametrize("n", [1, 4, 9])
def test_the_minimax_risk_of_a_coin(n):
    heads = np.linspace(0, 1, 21)
    found = sparsefit.minimax_risk(np.c_[1 - heads, heads], heads[:, None, None], n=n)
    assert (found.lower, found.upper) == pytest.approx((1 / (4 * (1 + n**0.5) ** 2),) * 2, rel=1e-6)
    np.testing.assert_allclose(
        found.estimator.ravel(), (found.counts[:, 1] + n**0.5 / 2) / (n + n**0.5), 1e-3
    )


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
@pytest.mark.parametrize("seed", range(8))
def test_the_bracket_is_tight_and_its_upper_end_is_attained(seed, scale):
    rng = np.random.default_rng(seed)
    laws = rng.dirichlet(np.full(3, 0.5), 4)
    targets = scale * (rng.normal(size=(4, 2, 2)) + 1000)
    found = sparsefit.minimax_risk(laws, targets)
    assert found.lower <= found.upper <= found.lower * (1 + 1e-5)
    assert sparsefit.risk(laws, targets, found.estimator).max() == pytest.approx(
        found.upper, rel=1e-12, abs=0
    )


def test_families_whose_minimax_risk_is_zero():
    assert sparsefit.minimax_risk([], []).upper == 0
    assert sparsefit.risk([], [], np.zeros((2, 1, 1))).size == 0
    assert sparsefit.minimax_risk([[0.5, 0.5]], [np.eye(2)]).upper == 0
    assert sparsefit.minimax_risk(np.eye(2), [np.eye(2), -np.eye(2)]).upper < 1e-15
