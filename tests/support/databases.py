"""Agents' databases, built from SQL text."""

import sqlite3


def build_database(path, script):
    """Returns the writer's connection. While it is open, its changes are only in the write-ahead log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(f"PRAGMA journal_mode = WAL; {script.read_text()}")
    return connection
