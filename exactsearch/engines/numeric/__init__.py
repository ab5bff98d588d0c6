"""Circuits in floats, and numeric search on them. The hunt and `derive` both use it, and it decides nothing.

landscape     the values of a circuit at many points, and by how much a formula misses
box           where the points may lie: intervals and simplices
constraints   formulas as numbers that must be 0 or at least 0, and Newton's method to meet them
climbers      many points that each take the best of a few random moves
"""
