"""Entities, stated facts and lessons, read from text by rule and by meaning."""

RECIPE = 3  # raised whenever extraction changes, so that stores are read again
