"""Exhaustive enumeration, in arrays of integers and bits."""
