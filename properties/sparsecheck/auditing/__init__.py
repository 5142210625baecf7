"""The audit engine: is a claim true, how sharp is it, and is each premise needed?"""

from sparsecheck.auditing.engine import audit
from sparsecheck.auditing.plain_test import as_test
from sparsecheck.auditing.property import Property, Sharp, Without
from sparsecheck.auditing.rates import fit_rate
from sparsecheck.auditing.replay import replay_claim

__all__ = ["Property", "Sharp", "Without", "as_test", "audit", "fit_rate", "replay_claim"]
