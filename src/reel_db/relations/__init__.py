"""Relations between concepts, from the sentences that mention them. docs/relations.md describes each way."""

from reel_db.relations.extractor import Extractor

__all__ = ["Extractor"]
