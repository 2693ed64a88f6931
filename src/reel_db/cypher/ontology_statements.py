"""The statements that `ontologies` runs. `$prefix` plus an id is a concept's key."""

from reel_db.cypher.documents import REFRESH_LOWEST_SCORE

STATE = "OPTIONAL MATCH (o:Ontology {reel_key: $name}) RETURN o.ready, o.file_digest"
DESCRIBE = "MATCH (o:Ontology {reel_key: $name}) SET o += $about"
CLAIM = "MERGE (o:Ontology {reel_key: $name}) SET o.name = $name, o.ready = false, o.revision = $revision"
CLAIM_TO_DROP = f"{CLAIM}, o.file_digest = null"
# The SET takes the node's lock before the revision is read, and holds it until the batch commits.
HOLD_CLAIM = "MATCH (o:Ontology {reel_key: $name}) SET o.name = $name WITH o WHERE o.revision = $revision RETURN true"
FINISH = f"{DESCRIBE}, o.ready = true, o.loaded = datetime()"

DELETE_ONTOLOGY = """
MATCH (o:Ontology {reel_key: $name})
REMOVE o.reel_key
WITH o WHERE NOT (o)--()
DELETE o"""

_PROPERTIES = """name: row[1], synonyms: row[2], synonym_scopes: row[3], definition: row[4], alt_ids: row[5],
  xrefs: row[6], parents: row[7], relation_types: row[8], relation_targets: row[9], obsolete: row[10],
  replaced_by: row[11]"""

CREATE_CONCEPTS = f"""
UNWIND $rows AS row
CREATE (:Concept {{reel_key: $prefix + row[0], ontology: $name, id: row[0], {_PROPERTIES}}})"""

UPDATE_CONCEPTS = f"""
UNWIND $rows AS row
MATCH (c:Concept {{reel_key: $prefix + row[0]}})
SET c += {{{_PROPERTIES}, vanished: null}}"""

CONCEPT_IDS = "MATCH (c:Concept) WHERE $after < c.reel_key < $end RETURN collect(c.id)"

RETIRE = """
UNWIND $rows AS row
MATCH (c:Concept {reel_key: $prefix + row[0]})
SET c.reel_key = $prefix + row[1], c.id = row[1], c.obsolete = true, c.vanished = true, c.replaced_by = null"""

MARK_VANISHED = """
UNWIND $rows AS row
MATCH (c:Concept {reel_key: $prefix + row[0]})
SET c.obsolete = true, c.vanished = true, c.replaced_by = CASE WHEN row[1] IS NOT NULL THEN [row[1]] END"""

MARK_LEFTOVERS = """
MATCH (c:Concept) WHERE $after < c.reel_key < $end
SET c.obsolete = true, c.vanished = true, c.added_synonyms = null, c.added_scopes = null"""

DELETE_BARE_CONCEPTS = """
UNWIND $rows AS id
MATCH (c:Concept {reel_key: $prefix + id}) WHERE NOT (c)--()
DELETE c
RETURN count(*)"""

ADD_SYNONYMS = """
UNWIND $rows AS row
MATCH (c:Concept {reel_key: $prefix + row[0]})
WITH c, row, [i IN range(0, size(row[1]) - 1) WHERE NOT row[1][i] IN coalesce(c.added_synonyms, [])] AS fresh
SET c.added_synonyms = coalesce(c.added_synonyms, []) + [i IN fresh | row[1][i]],
    c.added_scopes = coalesce(c.added_scopes, []) + [i IN fresh | row[2][i]]"""

EXTEND = f"""
MATCH (o:Ontology {{reel_key: $name}})
SET o.digest = $digest, o.revision = randomUUID()
WITH o {ADD_SYNONYMS}"""

# reel_edge is 0 on an edge of the ontology, and a hash on an extracted relation.
EDGES = """
UNWIND $rows AS id
MATCH (:Concept {reel_key: $prefix + id})-[edge {reel_edge: 0}]->(target)
RETURN collect(type(edge)), collect(id), collect(target.id)"""

CREATE_EDGES = """
UNWIND $rows AS row
MATCH (source:Concept {reel_key: $prefix + row[0]})
MATCH (target:Concept {reel_key: $prefix + row[1]})
CREATE (source)-[:$($type) {reel_edge: 0}]->(target)"""

DELETE_EDGES = """
UNWIND $rows AS row
MATCH (:Concept {reel_key: $prefix + row[1]})-[edge {reel_edge: 0}]->(target)
WHERE type(edge) = row[0] AND target.id = row[2]
DELETE edge"""

DELETE_EDGES_OF = """
UNWIND $rows AS id
MATCH (:Concept {reel_key: $prefix + id})-[edge]-() WHERE edge.reel_edge IS NOT NULL
WITH edge LIMIT $limit
DELETE edge
RETURN count(*)"""

COUNT_LINKS = """
MATCH (c:Concept) WHERE $after < c.reel_key < $end
MATCH (c)<-[link:LINKED_TO]-() WHERE link.reel_rank IS NOT NULL
RETURN count(link) - count(link.curated), count(link.curated)"""

COUNT_LINKS_OF = """
UNWIND $rows AS id
MATCH (:Concept {reel_key: $prefix + id})<-[link:LINKED_TO]-() WHERE link.reel_rank IS NOT NULL
RETURN count(link)"""

# Two parts of a composite mention may merge into one concept, which then gets one link.
MOVE_LINKS = """
UNWIND $rows AS row
MATCH (old:Concept {reel_key: $prefix + row[0]})<-[link:LINKED_TO]-(m) WHERE link.reel_rank IS NOT NULL
WITH row, old, link, m LIMIT $limit
MATCH (heir:Concept {reel_key: $prefix + row[1]})
WITH m, heir, collect(link) AS links, collect(link {.*, moved_from: old.id})[0] AS properties
CALL (m, heir, properties) {
  WITH * WHERE none(linked IN [(m)-[l:LINKED_TO]->(c) WHERE l.reel_rank IS NOT NULL | c] WHERE linked = heir)
  CREATE (m)-[moved:LINKED_TO]->(heir) SET moved = properties
}
FOREACH (link IN links | DELETE link)
RETURN sum(size(links))"""

# A decision whose last concept goes is withdrawn: left in place, it would read as a rejection.
DELETE_LINKS = f"""
UNWIND $rows AS id
MATCH (:Concept {{reel_key: $prefix + id}})<-[link:LINKED_TO]-(m) WHERE link.reel_rank IS NOT NULL
WITH link, m LIMIT $limit
DELETE link
WITH count(*) AS deleted, collect(DISTINCT m) AS mentions
CALL (mentions) {{
  UNWIND mentions AS m
  WITH m WHERE m.curated AND NOT EXISTS {{ (m)-[l:LINKED_TO]->() WHERE l.curated }}
  REMOVE m.curated, m.reel_displaced
}}
CALL (mentions) {{
  UNWIND mentions AS m
  MATCH (d)-[:HAS_MENTION]->(m) WHERE d.reel_key IS NOT NULL
  WITH DISTINCT d
  {REFRESH_LOWEST_SCORE}
}}
RETURN deleted"""
