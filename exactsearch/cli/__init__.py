"""The `exactsearch` command."""
