"""Budgets, scopes, the order of engines, and workers."""
