"""The NumPy calls that reach the enclosures when they are given an `Array`.

Each stand-in has NumPy's signature. It returns NotImplemented for what it cannot enclose, such as complex
eigenvalues, and NumPy then works in floats.
"""

from collections import namedtuple
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb

from sparsespec.arithmetic.array import ELEMENTWISE, FUNCTIONS, max_norm, norm1, norm2
from sparsespec.arithmetic.real import Real, real, working_precision
from sparsespec.vocabulary import linear_algebra
from sparsespec.vocabulary.distributions import normal_cdf, normal_quantile
from sparsespec.vocabulary.eigenvectors import eigensystem, singular_system
from sparsespec.vocabulary.operands import (
    INFINITY,
    array_of,
    as_array,
    as_square,
    is_asymmetric,
    is_rational,
    least,
    mirrored,
)
from sparsespec.vocabulary.spectra import nuclear_norm, operator_norm, real_roots, singular_values, spectrum

EighResult = namedtuple("EighResult", "eigenvalues eigenvectors")
SVDResult = namedtuple("SVDResult", "U S Vh")
QRResult = namedtuple("QRResult", "Q R")
SlogdetResult = namedtuple("SlogdetResult", "sign logabsdet")

_SAME_NAME_IN_ARB = "cos cosh erf erfc erfcinv erfinv expm1 gamma log1p sin sinh tan tanh"


def _triangle(a: Any, UPLO: str) -> Any:
    return mirrored(as_square(a) if UPLO.upper() == "L" else as_square(a).T)


def _eigvalsh(a: Any, UPLO: str = "L") -> Any:
    return array_of(spectrum(_triangle(a, UPLO)))


def _eigh(a: Any, UPLO: str = "L") -> Any:
    return EighResult(*eigensystem(_triangle(a, UPLO)))


def _eigvals(a: Any) -> Any:
    A = as_square(a)
    if not is_rational(A):
        return NotImplemented
    roots = real_roots(A.rationals().charpoly())
    return array_of(roots) if len(roots) == len(A) else NotImplemented


def _eig(a: Any) -> Any:
    A = as_square(a)
    return _eigh(A) if is_rational(A) and not is_asymmetric(A) else NotImplemented


def _svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    a = _triangle(a, "L") if hermitian else a
    return SVDResult(*singular_system(a, full_matrices)) if compute_uv else singular_values(a)


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = as_array(x)
    axes = [int(each) for each in (range(x.ndim) if axis is None else np.atleast_1d(axis))]
    if len(axes) > 2 and ord is not None:
        return NotImplemented
    moved = np.moveaxis(np.asarray(x), axes, range(-len(axes), 0))
    shape = moved.shape[: x.ndim - len(axes)]
    norm = _matrix_norm if len(axes) == 2 else _vector_norm
    norms = array_of((norm(as_array(moved[index]), ord) for index in np.ndindex(shape)), shape)
    return np.expand_dims(norms, tuple(axes)) if keepdims else norms[()]


def _vector_norm(v: Any, order: Any) -> Real:
    if order is None or order == 2:
        return norm2(v)
    if order == 1:
        return norm1(v)
    if order == 0:
        return real(np.count_nonzero(v))
    if order in (np.inf, -np.inf):
        return max_norm(v) if order > 0 else least(abs(v))
    return sum((abs(entry) ** order for entry in v), real(0)) ** (1 / real(order))


def _matrix_norm(A: Any, order: Any) -> Real:
    if order in (None, "fro", "f"):
        return norm2(A)
    if order == "nuc":
        return nuclear_norm(A)
    if order in (2, -2):
        return operator_norm(A) if order > 0 else real(singular_values(A)[-1])
    if order not in (1, -1, np.inf, -np.inf):
        raise ValueError(f"{order!r} is not the order of a matrix norm")
    sums = [norm1(line) for line in (A.T if order in (1, -1) else A)]
    return max_norm(sums) if order > 0 else least(sums)


def _cond(x: Any, p: Any = None) -> Any:
    if p not in (None, 2):
        return _matrix_norm(as_array(x), p) * _matrix_norm(linear_algebra.inverse(x), p)
    values = singular_values(x)
    return INFINITY if values[-1].ball.is_zero() else values[0] / values[-1]


def _matrix_rank(A: Any) -> Any:
    A = as_array(A)
    if is_rational(A):
        return A.rationals().rank()
    values = [value.ball for value in singular_values(A)]
    known = all(value > 0 or value.is_zero() for value in values)
    return sum(value > 0 for value in values) if known else NotImplemented


def _slogdet(a: Any) -> Any:
    value = linear_algebra.determinant(a)
    if value.ball.is_zero():
        return SlogdetResult(value, -INFINITY)
    return SlogdetResult(real(1 if value > 0 else -1), abs(value).log())


def _lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
    A, b = as_array(a), as_array(b)
    if rcond is not None or (rank := _matrix_rank(A)) is NotImplemented:
        return NotImplemented
    x = linear_algebra.pseudoinverse(A) @ b
    squares = ((b - A @ x) ** 2).reshape(len(b), -1).sum(axis=0)
    return x, squares if len(A) > rank == A.shape[1] else squares[:0], rank, singular_values(A)


def _qr(a: Any, mode: str = "reduced") -> Any:
    A = as_array(a)
    if mode != "reduced" or _matrix_rank(A) != A.shape[1]:
        return NotImplemented
    return QRResult(linear_algebra.orthonormal(A), linear_algebra.cholesky(A.T @ A).T)


def _cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: Any = None) -> Any:
    samples = [as_array(each) if rowvar else as_array(each).T for each in (m, y) if each is not None]
    rows = as_array(np.vstack(samples))
    n = rows.shape[1]
    centred = rows - rows.sum(axis=1)[:, None] / n
    return mirrored(centred @ centred.T / (n - (int(not bias) if ddof is None else ddof))).squeeze()[()]


def _corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    C = as_array(np.atleast_2d(_cov(x, y, rowvar, bias=True)))
    deviations = np.sqrt(C.diagonal())
    return mirrored(C / deviations / deviations[:, None]).squeeze()[()]


def _on_one_matrix(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy's linear algebra also takes a stack of matrices, which is left to floats."""

    def call(a: Any, *arguments: Any, **keywords: Any) -> Any:
        return function(a, *arguments, **keywords) if np.ndim(a) == 2 else NotImplemented

    call.__wrapped__ = function  # type: ignore[attr-defined]
    return call


def _on_a_ball(function: Callable[[Any], Any]) -> Callable[[Real], Real]:
    def call(x: Real) -> Real:
        with working_precision():
            value = function(x.ball)
        return Real(value.fmpq() if value.is_exact() and abs(value) <= 2**64 else value)

    return call


def register() -> None:
    """Make `Array` hand these calls to the stand-ins."""
    on_matrices: dict[str, Callable[..., Any]] = {
        "cholesky": linear_algebra.cholesky,
        "cond": _cond,
        "det": linear_algebra.determinant,
        "eig": _eig,
        "eigh": _eigh,
        "eigvals": _eigvals,
        "eigvalsh": _eigvalsh,
        "inv": linear_algebra.inverse,
        "lstsq": _lstsq,
        "matrix_norm": lambda x, *, ord="fro": _norm(x, ord),
        "matrix_rank": _matrix_rank,
        "pinv": linear_algebra.pseudoinverse,
        "qr": _qr,
        "slogdet": _slogdet,
        "solve": linear_algebra.solve,
        "svd": _svd,
        "svdvals": singular_values,
    }
    FUNCTIONS.update({getattr(np.linalg, name): _on_one_matrix(each) for name, each in on_matrices.items()})
    FUNCTIONS.update({np.linalg.norm: _norm, np.cov: _cov, np.corrcoef: _corrcoef})
    FUNCTIONS[np.ones_like] = lambda a: as_array(np.ones(np.shape(a), int))
    ELEMENTWISE.update({name: _on_a_ball(getattr(arb, name)) for name in _SAME_NAME_IN_ARB.split()})
    ELEMENTWISE.update(
        arccos=_on_a_ball(arb.acos),
        arcsin=_on_a_ball(arb.asin),
        arctan=_on_a_ball(arb.atan),
        arctanh=_on_a_ball(arb.atanh),
        exp2=lambda x: 2**x,
        expit=lambda x: 1 / (1 + (-x).exp()),
        fabs=abs,
        gammaln=_on_a_ball(arb.lgamma),
        log10=_on_a_ball(lambda x: x.log_base(10)),
        log2=_on_a_ball(lambda x: x.log_base(2)),
        ndtr=normal_cdf,
        ndtri=normal_quantile,
        psi=_on_a_ball(arb.digamma),
    )
