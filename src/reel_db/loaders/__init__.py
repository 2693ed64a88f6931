"""Files in: ontologies and relations."""

from reel_db.loaders.ontologies import read_ontology

__all__ = ["read_ontology"]
