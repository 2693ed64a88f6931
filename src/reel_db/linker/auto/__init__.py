"""The default method: candidates by key, spelling and meaning, scored by a learned ranker."""

from reel_db.linker.auto.method import Auto

__all__ = ["Auto"]
