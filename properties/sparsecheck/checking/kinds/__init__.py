"""The kinds of subject that `check` knows. A new kind is one module and one entry here."""

from sparsecheck.checking.kinds.covariance import COVARIANCE
from sparsecheck.checking.kinds.kind import Kind
from sparsecheck.checking.kinds.lasso import LASSO, PATH
from sparsecheck.checking.kinds.soft_threshold import SOFT_THRESHOLD

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        LASSO,
        PATH,
        COVARIANCE,
        SOFT_THRESHOLD,
    )
}
