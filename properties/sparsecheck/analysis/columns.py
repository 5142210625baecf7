"""Means, spreads and rescaling of the columns of a dense or sparse design."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from sparsespec.problem import Floats

_BLOCK_ENTRIES = 2**20
# A spread this small beside the mean is rounding error in the mean of a constant column.
_CONSTANT = 1e-13


@dataclass(frozen=True, eq=False)
class Moments:
    """Under the row weights, with their total as the divisor, as in glmnet and StandardScaler."""

    shares: Floats  # the weights, with total 1
    means: Floats
    variances: Floats

    def squares(self, centred: bool) -> Floats:
        return self.variances if centred else self.variances + self.means**2

    def scales(self, centred: bool = True) -> Floats:
        """What to divide each column by for a mean square of 1. A column of zeros is left alone."""
        squares = self.squares(centred)
        return np.sqrt(np.where(squares > 0, squares, 1.0))


def moments(X: Any, weights: Floats | None = None) -> Moments:
    n, d = X.shape
    shares = np.ones(n) if weights is None else weights / weights.max()
    shares /= shares.sum()
    means = shares @ X
    variances: Any
    if sparse.issparse(X):
        entries = X.tocoo()
        stored = shares[entries.row]
        absent = np.maximum(1 - np.bincount(entries.col, stored, d), 0)
        absent[np.bincount(entries.col, minlength=d) == n] = 0
        variances = np.bincount(entries.col, stored * (entries.data - means[entries.col]) ** 2, d)
        variances = variances + absent * means**2
    else:
        variances = np.zeros(d)
        step = max(_BLOCK_ENTRIES // d, 1)
        for top in range(0, n, step):
            variances += shares[top : top + step] @ (X[top : top + step] - means) ** 2
    variances[np.sqrt(variances) <= _CONSTANT * np.abs(means)] = 0
    return Moments(shares, means, variances)


def divided(X: Any, scales: Floats) -> Any:
    """A copy of X with each column divided by its scale."""
    return X @ sparse.diags_array(1 / scales) if sparse.issparse(X) else X / scales
