"""Presets, end to end."""

import pytest

from sparsecheck import check_solver


def test_scikit_learn_is_not_accused():
    pytest.importorskip("sklearn")
    report = check_solver("sklearn", effort="quick")
    assert report.ok, report
    assert report.cases > 1500
