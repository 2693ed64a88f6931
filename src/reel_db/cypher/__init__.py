"""The graph in Neo4j: every Cypher statement, the schema, and the only use of the driver."""
