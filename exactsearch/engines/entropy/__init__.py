"""Decides claims with logs, roots and exp by reducing them to one real variable.

translation   a circuit as a term
paths         a formula as cases, each a system of sign constraints
grouping      many masses as their sum and their sum of x ln x
elimination   one variable fewer, by an equation, by linearity, by monotonicity or by convexity
shapes        where a term rises, falls or is convex
identities    terms that cancel exactly
reduction     all of these in turn, and the way back to a point
"""

from exactsearch.engines.entropy.reduction import decide

__all__ = ["decide"]
