"""Proposes formulas and variations on claims, and puts each to `verify`."""
