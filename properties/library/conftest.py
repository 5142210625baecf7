"""Properties of `sparsefit` that belong to no claim. pytest runs them, and `audit` does not."""

import warnings

import pytest


@pytest.fixture(autouse=True)
def no_stray_warning():
    """Neither an overflow that the library expects nor a failure to converge may pass as a warning."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", category=RuntimeWarning)
        warnings.filterwarnings("error", message=".*did not converge")
        yield
