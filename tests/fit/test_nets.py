import numpy as np
import pytest

import sparsefit


@pytest.mark.parametrize("p", [1, 2, 3, 4])
@pytest.mark.parametrize("radius", [0.25, 0.5, 1.3, 2])
def test_a_listed_net_covers_within_its_radius(p, radius):
    net = sparsefit.sphere_net(p, radius)
    np.testing.assert_allclose(np.linalg.norm(net.points, axis=1), 1)
    assert np.array_equal(net.directions, np.rint(net.directions))
    assert sparsefit.covering_radius(net.directions) <= net.radius <= radius


@pytest.mark.parametrize("p", [1, 2, 7, 500])
@pytest.mark.parametrize("radius", [0.01, 0.25, 1.5])
def test_the_lattice_net_has_a_point_near_every_vector(p, radius):
    net = sparsefit.LatticeNet(p, radius)
    rng = np.random.default_rng(p)
    for x in [np.ones(p), *rng.normal(size=(30, p)), *(rng.integers(0, 3, (30, p)) + 0.5)]:
        assert np.linalg.norm(net.point(1e200 * x) - x / np.linalg.norm(x)) <= radius


def test_covering_radius_of_known_sets():
    angles = 2 * np.pi * np.arange(12) / 12
    assert sparsefit.covering_radius(np.c_[np.cos(angles), np.sin(angles)]) == pytest.approx(
        2 * np.sin(np.pi / 24)
    )
    assert sparsefit.covering_radius(np.r_[np.eye(3), -np.eye(3)]) == pytest.approx(np.sqrt(2 - 2 / 3**0.5))
    assert sparsefit.covering_radius(np.eye(3)) == sparsefit.covering_radius([[1, 0], [1, 1], [0, 1]]) == 2
