"""The hunt for counterexamples. Floats guide it, and only the exact evaluator accepts a point.

space       the blocks as columns of an array: structured points, random ones, and rounding
equations   moving a point onto the equalities that are assumed
terrain     the numeric search, by the climbers of `engines.numeric`
chase       the order of these, and the way to a small exact witness
structures  local search over the bits of sets, families and functions
engine      which choices are hunted, and by which of these
"""

from exactsearch.engines.hunt.engine import hunt, shrink

__all__ = ["hunt", "shrink"]
