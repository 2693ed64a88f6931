from reel_db.documents.tables.link_columns import link_fields, score

__all__ = ["link_fields", "score"]
