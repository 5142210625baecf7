"""What is known about the scoreboard's findings, from each library's tracker, manual or source."""

from dataclasses import dataclass

_SKLEARN = "https://github.com/scikit-learn/scikit-learn/issues"


@dataclass(frozen=True)
class Remark:
    """It applies to a finding of the preset whose case has these features and whose text has these words."""

    presets: tuple[str, ...]
    words: str
    features: tuple[str, ...] = ()
    text: str = ""

    def applies(self, preset: str, features: frozenset[str], evidence: str) -> bool:
        return preset in self.presets and features.issuperset(self.features) and self.text in evidence


REMARKS = (
    Remark(
        ("sklearn-lars",),
        f"Wrong answers on ties are known since 2014 (<{_SKLEARN}/2746>). The documented remedy is `jitter`.",
        ("ties",),
    ),
    Remark(
        ("sklearn-lars",),
        f"Its fixed tolerance is known to cost accuracy at small penalties (<{_SKLEARN}/23405>).",
        ("small-scale",),
    ),
    Remark(
        ("sklearn-saga",),
        f"Stopping too early at zero has been reported (<{_SKLEARN}/13021>).",
        text="returned   [0]  ",
    ),
    Remark(
        ("statsmodels",),
        "That its elastic net can differ from other solvers has been reported "
        "(<https://github.com/statsmodels/statsmodels/issues/9428>).",
        text="no warning",
    ),
    Remark(
        ("sklearn-saga",),
        "It stops when an epoch leaves the coefficients unchanged, whatever the intercept needs.",
        ("intercept",),
        "returned   [0], ",
    ),
    Remark(("cvxpy",), "cvxpy only states the problem. The answer is Clarabel's."),
    Remark(("glum",), "The error needs exactly one column.", ("one-column",), "setting an array element"),
    Remark(
        ("glum",),
        "Its matrix library, tabmat, takes a column whose spread is below 1e-7 for a constant one.",
        ("small-scale",),
        "no warning",
    ),
    Remark(
        ("statsmodels",),
        "Its ridge solver searches only the span of X's rows, which needs equal penalties.",
        ("ridge", "penalty-factor"),
    ),
    Remark(("celer",), "celer calls a private method that scikit-learn has removed.", text="_validate_data"),
)

# Faults that a run may not show, by preset and kind. Each was reproduced on the library itself.
NOTES = {
    ("sklearn", "lasso"): (
        "scikit-learn mishandles a sparse matrix that stores an entry twice. Take the CSC matrix "
        "X = [[0], [25], [0]], stored as 12.5 twice, with y = [0, 1, 0], τ = 2 and an intercept. "
        "The answer is 0.0256. Version 1.9.1 returns 0 and warns, which counts as giving up. "
        "Version 1.10.0, with the preset's settings, silently returns 1.3e153."
    ),
    ("adelie", "poisson"): (
        "With X = [[1], [-1]], y = [200, 30] and τ = 50, version 1.1.52 returns 17 and reports no error. "
        "The answer is 4.2487."
    ),
}
