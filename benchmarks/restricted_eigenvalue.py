"""The width of the restricted eigenvalue bracket, and its CPU time, on designs of several shapes.

Run it with one BLAS thread: OMP_NUM_THREADS=1 python benchmarks/restricted_eigenvalue.py
"""

import time
from collections.abc import Iterator
from typing import Any

import cvxpy
import numpy as np
import scipy.sparse

import sparsefit

BUDGET = 5.0


def designs(rng: np.random.Generator) -> Iterator[tuple[str, Any, int]]:
    for n, d, s in [(100, 200, 1), (40, 20, 5), (1000, 1000, 1), (40, 30, 3), (60, 70, 2), (5000, 1000, 10)]:
        yield "Gaussian", rng.standard_normal((n, d)), s
    yield "Gaussian", rng.standard_normal((50, 1_000_000)), 2
    d = 1_000_000
    noise = scipy.sparse.random_array((d, d), density=2 / d, rng=rng)
    yield "sparse, nearly orthogonal", d**0.5 * (scipy.sparse.eye_array(d) + noise / 100), 3


def by_cvxpy(X: Any) -> float:
    """The usual way at s = 1: a quadratic program for each column, compiled once. It proves nothing."""
    v, column = cvxpy.Variable(X.shape[1]), cvxpy.Parameter(X.shape[1])
    loss = cvxpy.sum_squares(X @ v) / len(X)
    problem = cvxpy.Problem(cvxpy.Minimize(loss), [column @ v == 1, cvxpy.norm1(v) <= 4])
    values = []
    for column.value in np.eye(X.shape[1]):
        values.append(float(problem.solve()))
    return min(values)


def main() -> None:
    sparsefit.restricted_eigenvalue(np.tri(2, 3), 1)  # loads SciPy
    print("| Design | n × d | s | lower | upper | closed | seconds |\n|---|---|---|---|---|---|---|")
    for name, X, s in designs(np.random.default_rng(0)):
        start = time.process_time()
        found = sparsefit.restricted_eigenvalue(X, s, budget=None, work=BUDGET * 1e9)
        print(
            f"| {name} | {X.shape[0]:,} × {X.shape[1]:,} | {s} | {found.lower:.6g} | {found.upper:.6g} "
            f"| {'yes' if found.closed else 'no'} | {time.process_time() - start:.2f} |"
        )
    X = next(designs(np.random.default_rng(0)))[1]
    start = time.process_time()
    print(f"\ncvxpy on the first: {by_cvxpy(X):.6g} in {time.process_time() - start:.2f} seconds")


if __name__ == "__main__":
    main()
