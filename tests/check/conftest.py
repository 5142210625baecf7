import pytest

from sparsecheck.subjects import close_shared_subjects


@pytest.fixture(autouse=True)
def _no_subject_outlives_a_test():
    yield
    close_shared_subjects()
