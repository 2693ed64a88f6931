"""Relations between concepts, from the sentences that mention them. docs/relations.md describes both extractors."""

from reel_db.extraction.found import Extraction, Found
from reel_db.extraction.run import extract, train

__all__ = ["Extraction", "Found", "extract", "train"]
