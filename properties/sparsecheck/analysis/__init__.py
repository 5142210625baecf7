"""Questions about a user's own data: is this fit optimal, and does the theory apply to this design?"""

from sparsecheck.analysis.certificate import Certificate, certify
from sparsecheck.analysis.guarantees import DesignAnalysis, design

__all__ = ["Certificate", "DesignAnalysis", "certify", "design"]
