"""Every planted fault is caught by a default run, and no correct solver is accused."""

import pytest

from tests.check.campaign import CORRECT, FAULTY, failures


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_is_caught(name):
    assert failures(*FAULTY[name], seed=0, enough=1)


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_solver_is_not_accused(name):
    assert not failures(*CORRECT[name], seed=0, enough=1, share=0.05)
