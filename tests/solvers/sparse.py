"""Solvers that are right on dense designs and wrong on some sparse ones."""

import numpy as np
from scipy.sparse import issparse, isspmatrix

from tests.solvers.parts import best, best_on


def repeated_entries_overwrite_each_other(X, y, tau):
    if issparse(X):
        entries, X = X.tocoo(), np.zeros(X.shape)
        X[entries.row, entries.col] = entries.data
    return best(X, y, tau)


def square_csr_is_read_as_csc(X, y, tau):
    return best(X.T if issparse(X) and X.format == "csr" and X.shape[0] == X.shape[1] else X, y, tau)


def wide_indices_are_refused(X, y, tau):
    if getattr(X, "indices", np.int32(0)).dtype == np.int64:
        raise ValueError("Buffer dtype mismatch, expected 'int' but got 'long'")
    return best(X, y, tau)


def only_matrices_count_as_sparse(X, y, tau):
    return best(X if isspmatrix(X) else np.asarray(X, dtype=float), y, tau)


def scan_stops_at_an_empty_column(X, y, tau):
    if not issparse(X):
        return best(X, y, tau)
    return best_on(np.cumprod(X.toarray().any(axis=0)) == 1, X.toarray(), y, tau)
