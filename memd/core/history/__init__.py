"""Recorded work: turns, commands and their outcomes, and who spoke."""
