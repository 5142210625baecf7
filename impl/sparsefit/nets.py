"""Finite subsets of the unit sphere that come within a known distance of every point of it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sparsefit import validation
from sparsefit.validation import Array

MAX_NET_POINTS = 5_000_000
MAX_HULL_DIMENSION = 6

# Added to each proved radius. It covers the rounding of the radius and of the normalised points.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Net:
    """Every unit vector is within `radius` of a row of `points`.

    The rows of `directions` are the same points before normalising: integers, for exact arithmetic.
    """

    directions: Array
    radius: float

    @cached_property
    def points(self) -> Array:
        return _unit_rows(self.directions)


def sphere_net(p: int, radius: float = 0.25) -> Net:
    """A net of the sphere in ℝᵖ, listed in full: the cell centres of a grid on each face of the cube.

    At radius 1/4 it has 16, 216, 2744 and 40960 points for p = 2 to 5. Past that use `LatticeNet`.
    """
    p, radius = validation.integer("p", p), _checked_radius(radius)
    # A face point is within h = √(p − 1)/k of a cell centre. The face is at distance 1 from the origin,
    # so the angle between them is at most 2·atan(h/2), a chord of h/√(1 + h²/4).
    k = max(1, math.ceil(math.sqrt((p - 1) * (1 / (radius - 2 * _ROUNDING) ** 2 - 1 / 4))))
    if math.log(2 * p) + (p - 1) * math.log(k) > math.log(MAX_NET_POINTS) or p > 32:
        raise ValueError(f"a net of radius {radius} for p={p} is too large to list; use LatticeNet")
    face = 2.0 * np.indices((k,) * (p - 1)).reshape(p - 1, k ** (p - 1)).T + 1 - k
    directions = np.vstack([np.insert(face, axis, side, axis=1) for axis in range(p) for side in (k, -k)])
    h = math.sqrt(p - 1) / k
    return Net(directions, h / math.sqrt(1 + h * h / 4) + _ROUNDING)


@dataclass(frozen=True)
class LatticeNet:
    """A net in any dimension, never listed: the directions of round(k·x) over all unit vectors x."""

    p: int
    radius: float = 0.25

    def __post_init__(self) -> None:
        validation.integer("p", self.p)
        _checked_radius(self.radius)

    @property
    def k(self) -> int:
        """Rounding moves k·x by at most √p/2, so it turns x by an angle whose sine is at most √p/(2k)."""
        chord = min(self.radius - _ROUNDING, 1.0)
        return math.ceil(math.sqrt(self.p) / (2 * chord * math.sqrt(1 - chord**2 / 4)))

    def direction(self, x: ArrayLike) -> Array:
        """An integer vector along a point of the net that is within `radius` of x/‖x‖."""
        x = validation.vector("x", x, self.p)
        if not x.any():
            raise ValueError("x must not be zero")
        return np.rint(self.k * _unit_rows(x))

    def point(self, x: ArrayLike) -> Array:
        """A point of the net that is within `radius` of x/‖x‖."""
        return _unit_rows(self.direction(x))


def covering_radius(directions: ArrayLike) -> float:
    """The largest distance from a unit vector to the nearest row of `directions`, once normalised.

    It is read off the facets of the convex hull in floating point, for p ≤ 6. Rows that all lie in one
    closed hemisphere leave a point at distance √2 or more, and get the trivial bound 2.
    """
    from scipy.spatial import ConvexHull, QhullError

    directions = validation.matrix("directions", directions)
    if not directions.any(axis=1).all():
        raise ValueError("directions must not have a zero row")
    points = _unit_rows(directions)
    if points.shape[1] > MAX_HULL_DIMENSION:
        raise ValueError(f"directions must have at most {MAX_HULL_DIMENSION} columns, got {points.shape[1]}")
    if points.shape[1] == 1:
        return 0.0 if points.min() < 0 < points.max() else 2.0
    try:
        cosine = -float(ConvexHull(points).equations[:, -1].max())
    except QhullError:  # The points lie in one hyperplane, hence in one hemisphere.
        return 2.0
    return math.sqrt(2 - 2 * cosine) if cosine > _ROUNDING else 2.0


def _checked_radius(radius: float) -> float:
    if not 1e-6 <= validation.real("radius", radius) <= 2:
        raise ValueError(f"radius must be between 1e-6 and 2, got {radius}")
    return float(radius)


def _unit_rows(rows: Array) -> Array:
    rows = rows / np.abs(rows).max(axis=-1, keepdims=True)
    unit: Array = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return unit
