"""Mentions to concepts: candidates, disambiguation graph, coherence, rank. No files and no Cypher."""
