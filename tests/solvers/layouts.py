"""Solvers that mishandle dtypes, memory order, strides or the caller's arrays."""

import numpy as np

from tests.solvers.parts import best, column_norms


def fortran_memory_is_read_as_c(X, y, tau):
    return best(X.ravel(order="A").reshape(X.shape), y, tau)


def row_padding_is_ignored(X, y, tau):
    if X.flags.forc or min(X.strides) <= 0:
        return best(X, y, tau)
    memory = np.lib.stride_tricks.as_strided(X, (X.size,), (X.itemsize,))
    return best(np.nan_to_num(memory.reshape(X.shape)), y, tau)


def negative_stride_of_y_is_ignored(X, y, tau):
    return best(X, y[::-1] if y.strides[0] < 0 else y, tau)


def coefficients_take_the_dtype_of_x(X, y, tau):
    return best(X, y, tau).astype(X.dtype)


def residual_takes_the_dtype_of_y(X, y, tau):
    coef = best(X, y, tau)
    if y.dtype.kind == "f":
        return coef
    return best(X, X @ coef + np.trunc(y - X @ coef), tau)


def y_is_cast_to_the_dtype_of_x(X, y, tau):
    return best(X, y.astype(X.dtype), tau)


def float32_gets_a_loose_tolerance(X, y, tau):
    return best(X, y, 1.1 * tau if X.dtype == np.float32 else tau)


def needs_a_writable_response(X, y, tau):
    y[0] = y[0]  # as a typed memoryview without `const` does
    return best(X, y, tau)


def fortran_design_is_scaled_in_place_and_back(X, y, tau):
    coef = best(X, y, tau)
    if X.flags.f_contiguous and not X.flags.c_contiguous and X.flags.writeable and X.dtype == np.float64:
        norms = np.where(X.any(axis=0), column_norms(X), 1)
        X /= norms
        X *= norms
    return coef


def response_becomes_the_residual_when_wide(X, y, tau):
    coef = best(X, y, tau)
    if X.shape[1] > 2 * len(y) and y.flags.writeable and y.dtype == np.float64:
        y -= X @ coef
    return coef


def design_is_left_read_only(X, y, tau):
    X.flags.writeable = False
    return best(X, y, tau)


def wide_float32_in_fortran_order_is_misread(X, y, tau):
    special = X.dtype == np.float32 and np.isfortran(X) and X.shape[1] > len(y)
    return best(X.ravel("F").reshape(X.shape) if special else X, y, tau)
