"""Time adelie in its own interpreter. The protocol is described in benchmarks/external.py."""

import sys
import time
from typing import Any

import adelie
import numpy as np
import scipy.sparse


def load(n: int, d: int, sparse: int, fortran: int) -> Any:
    """The design, in the layout that the other solvers were given."""
    if sparse:
        structure = (np.fromfile(name, np.int32) for name in ("indices", "indptr"))
        return scipy.sparse.csc_matrix((np.fromfile("X"), *structure), shape=(n, d))
    return np.asarray(np.fromfile("X").reshape(d, n).T, order="F" if fortran else "C")


def run(X: Any, tol: float, repeats: int) -> float:
    """Write the coefficients, zero where the path was cut short, and return the seconds a call."""
    y, taus = np.fromfile("y"), np.fromfile("taus")
    began = time.process_time()
    for _ in range(repeats):
        state = adelie.grpnet(
            np.asfortranarray(X) if isinstance(X, np.ndarray) else adelie.matrix.sparse(X),
            adelie.glm.gaussian(y),
            lmda_path=taus,
            tol=tol,
            max_iters=10**7,
            intercept=False,
            early_exit=False,
            progress_bar=False,
        )
    elapsed = time.process_time() - began
    coefs = np.zeros((len(taus), X.shape[1]))
    coefs[: len(state.lmdas)] = state.betas.toarray()
    coefs.tofile("coefs")
    return elapsed / repeats


if __name__ == "__main__":
    print(0, flush=True)
    for line in sys.stdin:
        request, *arguments = line.split()
        if request == "load":
            design = load(*map(int, arguments))
        print(0 if request == "load" else run(design, float(arguments[1]), int(arguments[2])), flush=True)
