"""What is true: each definition and claim, stated once and evaluated rigorously."""

from sparsespec.array import at_most as at_most
from sparsespec.array import equal as equal
from sparsespec.array import exp as exp
from sparsespec.array import log as log
from sparsespec.array import max_norm as max_norm
from sparsespec.array import norm1 as norm1
from sparsespec.array import norm2 as norm2
from sparsespec.array import sqrt as sqrt
from sparsespec.claim import Claim as Claim
from sparsespec.lasso_claims import LASSO_MODEL as LASSO_MODEL
