"""The people, projects, tools, files and symbols that records name, and their graph."""
