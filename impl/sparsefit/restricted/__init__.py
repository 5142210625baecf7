"""The restricted eigenvalue constant of a given design, as a proved bracket.

Optimisers only propose vectors here. Each end of the bracket is then evaluated with a bound on its
rounding error, so a poor proposal widens the bracket and never makes it wrong.
"""
