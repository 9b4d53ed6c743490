def storable(text: str) -> str:
    """A file's name may hold bytes that are no text, which SQLite and JSON would refuse."""
    return text.encode(errors="backslashreplace").decode()
