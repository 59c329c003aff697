"""Incremental reading of JSON Lines transcripts. Each agent's format is in `memd.agents`."""
