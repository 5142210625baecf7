"""Ready-made subjects. Each file here is a whole adapter, run by the worker and quoted in bug reports.

Its `solve` serves the preset's first kind; a function named after any other kind serves that one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sparsecheck.subjects.interface import Kind


@dataclass(frozen=True)
class Preset:
    file: str
    distributions: tuple[str, ...] = ()  # on PyPI; the first is the library itself
    kinds: tuple[Kind, ...] = ("lasso", "path")
    supports: tuple[str, ...] = ()  # kinds of input that are left out unless asked for
    limits: Mapping[str, str] = field(default_factory=dict)  # those that the library refuses, and how
    hint: str = ""  # how to install it, where `pip install` of the distributions is not enough

    @property
    def path(self) -> Path:
        return Path(__file__).parent / self.file

    @property
    def install(self) -> str:
        return self.hint or "pip install " + " ".join(self.distributions)


_SPARSE = ("sparse", "unsorted-taus")
_NARROW_INDICES = {"sparse-int64": "it accepts only 32-bit sparse indices"}

PRESETS = {
    "reference": Preset(
        "reference.py", ("sparsecheck",), ("lasso", "path", "covariance", "soft-threshold"), _SPARSE
    ),
    "sklearn": Preset("sklearn_lasso.py", ("scikit-learn",), supports=_SPARSE, limits=_NARROW_INDICES),
    "sklearn-lars": Preset("sklearn_lars.py", ("scikit-learn",), supports=("unsorted-taus",)),
    "celer": Preset("celer_lasso.py", ("celer",), supports=("unsorted-taus",), limits=_NARROW_INDICES),
    "skglm": Preset("skglm_lasso.py", ("skglm",), limits=_NARROW_INDICES),
    "glum": Preset("glum_lasso.py", ("glum",)),
    "statsmodels": Preset("statsmodels_lasso.py", ("statsmodels",), ("lasso",)),
    "spams": Preset("spams_lasso.py", ("spams-bin",), ("lasso",)),
    "adelie": Preset(
        "adelie_lasso.py",
        ("adelie",),
        supports=("unsorted-taus",),
        hint="pip install adelie in an environment of its own, as it needs NumPy 1, and give --python",
    ),
    "cvxpy": Preset("cvxpy_lasso.py", ("cvxpy", "clarabel"), ("lasso",)),
    "glmnet": Preset(
        "glmnet.R",
        supports=("unsorted-taus",),
        limits={
            "one-row": "it refuses a single observation",
            "one-column": "it needs two or more columns",
            "zero-response": "it refuses a response with no deviance",
            "constant-design": "it refuses a design in which no column varies",
        },
        hint="apt install r-cran-glmnet r-cran-jsonlite",
    ),
    "numpy-cov": Preset("numpy_cov.py", ("numpy",), ("covariance",)),
    "sklearn-cov": Preset("sklearn_cov.py", ("scikit-learn",), ("covariance",)),
}
