"""Readers of files that other programs own, and the writer of the Brain folder."""
