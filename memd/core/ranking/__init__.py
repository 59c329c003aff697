"""Ranking: from a query and its evidence to relevance and a score."""
