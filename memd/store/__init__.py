"""The SQLite database: a module for each table, and the checks, backups and recovery that protect it."""
