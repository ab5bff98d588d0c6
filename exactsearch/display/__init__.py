"""Statements and results as typeset mathematics: in reports, in LaTeX and in notebooks."""
