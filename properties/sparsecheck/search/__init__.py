"""Guided search for the cases at which a claim comes nearest to failing. It knows no particular claim."""

from sparsecheck.search.driver import Found, extremes

__all__ = ["Found", "extremes"]
