"""The call that glasso.R makes, in a form short enough to quote in a bug report. No run goes through it."""

import subprocess
from typing import Any

import numpy as np


def solve(S: Any, tau: float) -> Any:
    entries = ", ".join(float(value).hex() for value in np.ravel(S))
    program = (
        f"fit <- glasso::glasso(matrix(c({entries}), {len(S)}), {float(tau).hex()}, thr = 1e-10, "
        "penalize.diagonal = FALSE); cat(sprintf('%.17g', t(fit$wi)))\n"
    )
    output = subprocess.check_output(["Rscript", "-"], input=program, text=True)
    return {"precision": np.array(output.split(), dtype=float).reshape(np.shape(S))}
