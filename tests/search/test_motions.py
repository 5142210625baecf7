import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from sparsecheck.search.habits import habits_of
from sparsecheck.search.motions import fractions, motions

small = arrays(int, array_shapes(min_dims=0, max_dims=3, max_side=3), elements=st.integers(-3, 3))


@settings(derandomize=True, deadline=None, database=None)
@given(small, st.sampled_from([0, 1, -1]))
def test_every_motion_starts_at_the_value(value, mirror):
    if value.ndim == 2 and len(value) == value.shape[1]:
        value = value + mirror * value.T
    for motion in motions(fractions(value)):
        built = motion.build(motion.start)
        assert built.shape == value.shape
        assert (built == value).all()


def test_some_motion_keeps_each_structure_exactly():
    rng = np.random.default_rng(0)
    value = fractions([[4, 1, 0], [1, 4, 1], [0, 1, 4]])
    moved = [m.build(m.start + fractions(rng.random(len(m.start)))) for m in motions(value)]
    for invariant in (lambda A: A - A.T, lambda A: A.sum(axis=1), lambda A: A.T @ A, np.diag, np.trace):
        assert any(np.all(invariant(A) == invariant(value)) and (value != A).any() for A in moved)


def test_habits_are_what_every_value_shares():
    rng = np.random.default_rng(0)
    habits = habits_of([B @ B.T for B in rng.normal(size=(20, 3, 3))])
    assert habits.shaped(fractions(np.eye(3)))
    assert not habits.shaped(fractions(np.tri(3)))
    assert habits.slacks(fractions(np.eye(3)))[1]
    assert not habits.slacks(fractions(np.diag([1, 1, -1])))[1]
    assert habits_of(list(rng.choice([-1.0, 1.0], (20, 3)))) is None
