"""Notes that a team shares through its repository: writing one, accepting a repository, and following it."""
