"""Lessons as a caller sees them: merged, ranked, listed and dropped."""
