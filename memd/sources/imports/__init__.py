"""Readers of other tools' memory, each of which yields `Memory` values."""
