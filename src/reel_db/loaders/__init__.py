"""Files in: ontologies and relations."""

from reel_db.loaders.ontologies import read_ontology
from reel_db.loaders.relations import read_relations
from reel_db.loaders.sources import SOURCES, Download, download

__all__ = ["SOURCES", "Download", "download", "read_ontology", "read_relations"]
