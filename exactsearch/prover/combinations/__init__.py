"""A goal that is a polynomial in sums, as a total of summed terms that are each plainly not negative.

monomials  a product of sums as one sum, and the values at which a statement speaks of its term
gaps       what is known of a term's factors, from the hypotheses or from their meaning
steps      the summed products of gaps that have a given monomial
tactic     the search outwards from the goal's monomials, and the linear programme that weighs the steps
"""
