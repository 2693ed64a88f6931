from reel_db.documents.tables.rows import TABLE_SUFFIXES, row_bytes, write_rows

__all__ = ["TABLE_SUFFIXES", "row_bytes", "write_rows"]
