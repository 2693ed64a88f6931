"""An ontology as memory-mapped arrays: its ids, names and hierarchy, their cache, and concept search."""
