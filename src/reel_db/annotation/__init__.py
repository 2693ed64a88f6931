"""Finding the mentions in raw text."""

from reel_db.annotation.annotator import Annotator

__all__ = ["Annotator"]
