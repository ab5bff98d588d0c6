"""Exact numbers, distributions, target sets and measures."""
