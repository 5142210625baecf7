"""Hypothesis strategies for your own tests and claims. What each promises holds by construction.

Names load on first use, so that importing one module of this package does not import the others.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparsecheck.strategies.cones import ConeVector as ConeVector
    from sparsecheck.strategies.cones import cone_vectors as cone_vectors
    from sparsecheck.strategies.designs import IncoherentDesign as IncoherentDesign
    from sparsecheck.strategies.designs import incoherent_designs as incoherent_designs
    from sparsecheck.strategies.matrices import symmetric_matrices as symmetric_matrices
    from sparsecheck.strategies.noise import NoiseVector as NoiseVector
    from sparsecheck.strategies.noise import noise_vectors as noise_vectors
    from sparsecheck.strategies.problems import SolvedProblem as SolvedProblem
    from sparsecheck.strategies.problems import lasso_problems as lasso_problems
    from sparsecheck.strategies.sphere import nets as nets

_HOMES = {
    "ConeVector": "cones",
    "IncoherentDesign": "designs",
    "NoiseVector": "noise",
    "SolvedProblem": "problems",
    "cone_vectors": "cones",
    "incoherent_designs": "designs",
    "lasso_problems": "problems",
    "nets": "sphere",
    "noise_vectors": "noise",
    "symmetric_matrices": "matrices",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
