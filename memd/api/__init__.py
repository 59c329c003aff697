"""The socket's methods and their types. No handlers live here."""
