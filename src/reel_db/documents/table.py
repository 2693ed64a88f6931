from reel_db.documents.tables.reading import find_header, read

__all__ = ["find_header", "read"]
