"""A namespace's state, with the one way to write it (`Namespace.write`) and the one way to read it (`Viewer`)."""
