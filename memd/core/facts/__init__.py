"""Entities and stated facts, read from text by rule and by meaning."""

RECIPE = 2  # raised whenever extraction changes, so that stores are read again
