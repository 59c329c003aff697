"""Forgetting: archive, purge and restore."""
