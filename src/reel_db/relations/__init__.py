"""Relations between concepts, from the sentences that mention them. docs/relations.md describes both extractors."""

from reel_db.relations.extractor import Extractor
from reel_db.relations.found import Extraction, Found
from reel_db.relations.run import extract, train

__all__ = ["Extraction", "Extractor", "Found", "extract", "train"]
