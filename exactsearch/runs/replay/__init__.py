"""Ordinary randomised code, followed exactly: it is run once along each way that it can go."""
