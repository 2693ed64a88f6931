"""Moved to `reel_db.index.related`."""

from reel_db.index.related import SHARED, RelationReport, relate, report

__all__ = ["SHARED", "RelationReport", "relate", "report"]
