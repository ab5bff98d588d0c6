"""Numbers as a guide. Floats say which steps are worth trying, and never that one is right.

floats     the values of a term at many points at once
samples    points at which a goal's hypotheses hold
"""
