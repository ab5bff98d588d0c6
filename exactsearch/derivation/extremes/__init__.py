"""Proposes the extreme of a goal, with values that attain it or a family that approaches it.

problem     the goal and its constraints, and the small points at which it is studied
surface     their circuit at one choice of the finite givens, and its values in floats
optimum     a numerical optimum at one of those points, with as few distinct masses as will do
runs        the goal at symbolic sizes, for vectors that are constant on a few runs of points
shapes      from a numerical optimum to such vectors, by solving for their masses
growth      the limit or the peak of such vectors as their size grows
candidates  the values that those give at every small point
assembly    which of them is best where: the formula and its cases
constants   the extreme at fixed sizes, for when there is no formula

All of it only proposes. Floats and SymPy steer the search, and `verify` judges the result.
"""
