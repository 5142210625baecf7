"""What computes: the Lasso, thresholds, covariances, norms, nets and models."""

from sparsefit.solver.api import ConvergenceWarning as ConvergenceWarning
from sparsefit.solver.api import LassoFit as LassoFit
from sparsefit.solver.api import lasso as lasso
from sparsefit.solver.api import lasso_path as lasso_path
