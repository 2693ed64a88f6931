"""The statements that `ontologies` runs. `$prefix` plus an id is a concept's key."""

from reel_db.cypher.documents import REFRESH_DOCUMENT, TO_CONCEPT, WITHDRAW
from reel_db.data import RELATION_TYPES

# All that points to a concept and is ours: from a mention or a correction, and a paper's evidence at either end.
_LINKS = f"{TO_CONCEPT}|CORRECTED_TO"
_EVIDENCE = "|".join([*RELATION_TYPES, "REJECTED"])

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

COUNT_LOSSES = f"""
CALL () {{
  MATCH (c:Concept) WHERE $after < c.reel_key < $end
  MATCH (c)<-[link:{TO_CONCEPT}]-() WHERE link.reel_rank IS NOT NULL
  RETURN count(link) - count(link.curated) AS automatic, count(link.curated) AS curated
}}
CALL () {{
  MATCH (c:Concept) WHERE $after < c.reel_key < $end AND c.vanished IS NULL
  RETURN coalesce(sum(size(c.added_synonyms)), 0) AS synonyms
}}
CALL () {{
  MATCH (c:Concept) WHERE $after < c.reel_key < $end
  MATCH (c)-[edge:{_EVIDENCE}]-() WHERE edge.reel_document IS NOT NULL
  RETURN count(DISTINCT edge) - count(edge.decided) AS evidence, count(edge.decided) AS rejections
}}
RETURN automatic, curated, synonyms, COUNT {{ MATCH (n:Correction {{ontology: $name}}) WHERE n.reel_key IS NOT NULL }},
  evidence, rejections"""

# Anything but an edge of the ontology or of a relation set counts, the user's own relationships too.
POINTED_TO = """
UNWIND $rows AS id
MATCH (c:Concept {reel_key: $prefix + id}) WHERE EXISTS { (c)-[edge]-() WHERE edge.reel_edge IS NULL }
RETURN collect(id)"""

COUNT_LINKS_OF = """
UNWIND $rows AS id
MATCH (:Concept {reel_key: $prefix + id})<-[link:LINKED_TO]-() WHERE link.reel_rank IS NOT NULL
RETURN count(link)"""

# Two parts of a composite mention may merge into one concept, which then gets one link.
MOVE_LINKS = f"""
UNWIND $rows AS row
MATCH (old:Concept {{reel_key: $prefix + row[0]}})<-[link:{_LINKS}]-(m) WHERE link.reel_rank IS NOT NULL
WITH row, old, link, m LIMIT $limit
MATCH (heir:Concept {{reel_key: $prefix + row[1]}})
WITH m, heir, type(link) AS kind, collect(link) AS links, collect(link {{.*, moved_from: old.id}})[0] AS properties
CALL (m, heir, kind, properties) {{
  WITH * WHERE NOT heir IN [(m)-[l]->(c) WHERE type(l) = kind AND l.reel_rank IS NOT NULL | c]
  CREATE (m)-[moved:$(kind)]->(heir) SET moved = properties
}}
FOREACH (link IN links | DELETE link)
RETURN coalesce(sum(size(links)), 0)"""

# The ends are moved in turn, since one batch may hold an edge for both of them.
MOVE_EVIDENCE = [
    f"""
UNWIND $rows AS row
MATCH (:Concept {{reel_key: $prefix + row[0]}}){before}[edge:{_EVIDENCE}]{after}(other)
WHERE edge.reel_document IS NOT NULL
WITH row, edge, other LIMIT $limit
MATCH (heir:Concept {{reel_key: $prefix + row[1]}})
CREATE (heir){before}[moved:$(type(edge))]{after}(other) SET moved = properties(edge)
DELETE edge
RETURN count(*)"""
    for before, after in (("-", "->"), ("<-", "-"))
]

DELETE_EVIDENCE = f"""
UNWIND $rows AS id
MATCH (:Concept {{reel_key: $prefix + id}})-[edge:{_EVIDENCE}]-() WHERE edge.reel_document IS NOT NULL
WITH edge LIMIT $limit
DELETE edge
RETURN count(*)"""

DELETE_CORRECTIONS = "MATCH (n:Correction {ontology: $name}) WHERE n.reel_key IS NOT NULL DETACH DELETE n"

# A decision whose last concept goes is withdrawn: left in place, it would read as a rejection.
DELETE_LINKS = f"""
UNWIND $rows AS id
MATCH (:Concept {{reel_key: $prefix + id}})<-[link:{_LINKS}]-(m) WHERE link.reel_rank IS NOT NULL
WITH link, m, link.curated AS decided LIMIT $limit
DELETE link
WITH count(*) AS deleted, collect(DISTINCT m) AS mentions, collect(DISTINCT CASE WHEN decided THEN m END) AS decisions
CALL (decisions) {{
  UNWIND decisions AS m
  WITH m WHERE NOT EXISTS {{ (m)-[l:LINKED_TO]->() WHERE l.curated }}
  CALL (m) {{ {WITHDRAW} }}
}}
CALL (mentions) {{
  UNWIND mentions AS m
  MATCH (d)-[:HAS_MENTION]->(m) WHERE d.reel_key IS NOT NULL
  WITH DISTINCT d
  {REFRESH_DOCUMENT}
}}
RETURN deleted"""
