"""Scopes, the order of engines, cores and workers, and verdicts."""
