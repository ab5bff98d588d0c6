"""A rigorous decision procedure for conditions on one real variable, with logs, roots and exp.

terms       functions and conditions
resolve     their meaning wherever signs are known: branches taken, definedness checked
algebra     identities and factors
enclosure   signs away from zeros and poles
series      signs beside them
zeros       closed forms for the points at which to split
search      the bisection that puts these together
"""

from exactsearch.engines.univariate.search import Decision, Interval, decide

__all__ = ["Decision", "Interval", "decide"]
