"""Neo4j, which holds every fact. All Cypher is here, filed by subject."""
