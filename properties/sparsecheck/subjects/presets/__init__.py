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
    distributions: tuple[str, ...]
    kinds: tuple[Kind, ...] = ("lasso", "path")
    supports: tuple[str, ...] = ()
    limits: Mapping[str, str] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return Path(__file__).parent / self.file

    @property
    def install(self) -> str:
        return "pip install " + " ".join(self.distributions)


PRESETS = {
    "reference": Preset("reference.py", ("sparsecheck",)),
    "sklearn": Preset("sklearn_lasso.py", ("scikit-learn",)),
}
