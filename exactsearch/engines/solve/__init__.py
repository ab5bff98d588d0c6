"""Settles a circuit for all values: by identities, by the entropy method or by Z3."""
