import numpy as np
import pytest
import scipy.sparse

import sparsefit as fit

I2 = np.eye(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit.soft_threshold([1, np.nan], 1), r"z has a NaN or infinite entry at \[1\]"),
        (lambda: fit.soft_threshold(["1"], 1), "z must be a rectangular array of real numbers"),
        (lambda: fit.soft_threshold([1j], 1), "z must be a rectangular array of real numbers"),
        (lambda: fit.soft_threshold([[1], [1, 2]], 1), "z must be a rectangular array"),
        (lambda: fit.soft_threshold(np.ma.masked_equal([1, 2], 1), 1), "z has masked entries"),
        (lambda: fit.soft_threshold(1, -1), "tau must be at least 0"),
        (lambda: fit.soft_threshold(1, 10**400), "tau must be finite"),
        (lambda: fit.coherence([1, 2]), "X must be 2-dimensional"),
        (lambda: fit.coherence(np.zeros((0, 2))), "at least one row"),
        (lambda: fit.coherence(scipy.sparse.csr_array([[np.inf]])), "X has a NaN"),
        (lambda: fit.is_incoherent(I2, 3), "s must be between 1 and 2"),
        (lambda: fit.is_incoherent(I2, 1.0), "s must be an integer"),
        (lambda: fit.hadamard(6), "the next order is 8"),
        (lambda: fit.hadamard(2**20), "past the limit"),
        (lambda: fit.incoherent_design(10, 20, 1), "Welch bound"),
        (lambda: fit.incoherent_design(150, 300, 1), "found no 150 x 300 design"),
        (lambda: fit.incoherent_design(4, 2, 1, seed=-1), "seed must be"),
        (lambda: fit.boundary_design([[0, 1], [0, 0]], 1), "pattern must be symmetric"),
        (lambda: fit.boundary_design(-np.ones((15, 15)), 1), "too many nonzero entries"),
        (lambda: fit.theorem_tau(1, 1, 1, 1), "delta must be strictly between 0 and 1"),
        (lambda: fit.lasso_bounds(1, 1, 1, 0, 0.5), "sigma must be greater than 0"),
        (lambda: fit.Noise("cauchy"), "law must be one of gaussian"),
        (lambda: fit.regression_model(I2, [1, 2, 3]), "theta must have length 2"),
        (lambda: fit.regression_model(I2, [1, 2], fit.Noise.along([1, 1, 1])), "length 3"),
        (lambda: fit.sphere_net(10**6), "use LatticeNet"),
        (lambda: fit.LatticeNet(2).point([0, 0]), "x must not be zero"),
        (lambda: fit.sample_covariance(scipy.sparse.eye(2)), "toarray"),
        (lambda: fit.sample_covariance([[1e200], [-1e200]]), "rescale X"),
        (lambda: fit.operator_loss(I2, np.eye(3)), "shape of Sigma"),
        (lambda: fit.in_sparse_class(I2, 1, 1), "q must be at least 0 and less than 1"),
        (lambda: fit.FiniteLaw(I2, [0.5, 0.6]), "adding up to 1"),
        (lambda: fit.GaussianLaw(-I2), "positive semidefinite"),
        (lambda: fit.risk([[1]], [I2], I2), "estimator must have"),
        (lambda: fit.minimax_risk([[0.5, 0.5]], [I2], n=20_000), "past the limit"),
    ],
)
def test_the_error_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
