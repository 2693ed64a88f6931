"""Finding the mentions in raw text."""

from reel_db.finder.annotator import Annotator

__all__ = ["Annotator"]
