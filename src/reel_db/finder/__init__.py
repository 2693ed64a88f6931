"""Finding the mentions in raw text."""

from reel_db.finder.annotator import Annotator
from reel_db.finder.finder import prepare

__all__ = ["Annotator", "prepare"]
