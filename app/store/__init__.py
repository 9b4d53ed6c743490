"""The inspection log in SQLite."""
