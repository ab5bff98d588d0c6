"""Means of random variables: each is brought to a simplest form, and the goal is restated with that.

identities    a sum's other form, with the way to prove it term by term
means         a sum over the outcomes, and the random variables in it
conditioning  the tower property
independence  a mean of independent variables, as one over two outcomes
laws          a mean from a variable's law, or value by value
tactic        the simplest form of each mean in a goal
sure          events of probability 1
spread        that conditioning narrows a variable
multipliers   a goal at each outcome, once terms with the mean 0 are added; `numbers` is how it sees one
candidates    the multipliers that it may use
classes       a sure comparison of conditional means, on one class of outcomes
pairs         a goal at each pair of outcomes
pieces        a term with tests or absolute values, piece by piece
cells         variables with few values; `fractions` clears the denominators
null_cells    the cells that a sure event rules out
schwarz       squares and roots of means
covariances   a goal in the covariances of a few variables; `moment_facts` bounds tails by them, and
              `abbreviations` does the arithmetic
moments       inequalities between the first two moments
convexity     Jensen's and Holder's inequalities, and a mean that is as small as it can be
measures      a mean under one law, from the moments under another
order         monotone functions, the stochastic order, and p-values
passages      the first of a few variables to reach a level
guesses       the best of several means, against any guess
estimates     a goal gives way to a plainer one
chances       an event gives way to a plainer one
draws         a sum over the samples of independent draws
tails         the estimates that concentration inequalities give
"""
