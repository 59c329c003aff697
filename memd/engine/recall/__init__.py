"""Explicit reads: search, ranking, get and list."""
