"""Documents in and out, in the formats of the field. docs/formats.md describes each."""

from reel_db.documents.reading import from_json, read_documents
from reel_db.documents.reel_json import to_json
from reel_db.documents.registry import FORMATS
from reel_db.documents.writing import write_documents

__all__ = ["FORMATS", "from_json", "read_documents", "to_json", "write_documents"]
