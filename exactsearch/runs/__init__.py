"""Algorithms, runs, metrics, learners and tables. Each ends in a distribution."""
