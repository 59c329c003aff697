"""GitHub references, and where text mentions them."""
