"""A goal that is a polynomial in sums, as a total of summed terms that are each plainly not negative.

monomials  a product of sums as one sum, and the values at which a statement speaks of its term
knowledge  what the hypotheses and the meanings of the goal's atoms say, at all indices
gaps       the bounds that bear on one monomial
steps      the summed products of gaps and squares that have that monomial
frontier   the search for steps that add up to the goal
tactic     the proof from them
"""
