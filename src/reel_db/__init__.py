"""Link biomedical mentions to ontology concepts, and keep them in Neo4j."""
