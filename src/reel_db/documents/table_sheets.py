from reel_db.documents.tables.sheets import Sheet, read_sheets

__all__ = ["Sheet", "read_sheets"]
