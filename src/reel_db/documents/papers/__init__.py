"""Papers, as a literature search or a reference manager hands them over. docs/papers.md describes each format."""
