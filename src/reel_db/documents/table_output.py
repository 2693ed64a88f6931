from reel_db.documents.tables.output import write_csv, write_tsv, write_xlsx

__all__ = ["write_csv", "write_tsv", "write_xlsx"]
