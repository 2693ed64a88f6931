"""Storing a paper once, whichever of its ids an export knows, and deleting one that PubMed has withdrawn."""

from reel_db.cypher.connection import Run
from reel_db.cypher.documents import DELETE_MENTIONS, LOCK_DOCUMENTS, Properties, alias
from reel_db.cypher.rewriting import Incoming, Refusal, Writing, decisions_at_stake
from reel_db.cypher.schema import MAX_KEY_LENGTH
from reel_db.data import RELATION_TYPES, Document
from reel_db.identity import is_paper

# For each row, the stored documents with another id that hold its DOI or its PMCID.
TWINS = """
UNWIND $rows AS row
OPTIONAL MATCH (by_doi:Document {reel_doi: row[1]}) WHERE by_doi.reel_key <> row[0]
OPTIONAL MATCH (by_pmcid:Document {reel_pmcid: row[2]}) WHERE by_pmcid.reel_key <> row[0]
WITH * WHERE by_doi IS NOT NULL OR by_pmcid IS NOT NULL
RETURN row[0], EXISTS { (:Document {reel_key: row[0]}) },
  {reel_doi: by_doi {.id, .pmid}, reel_pmcid: by_pmcid {.id, .pmid}}"""

RENAME = """
UNWIND $rows AS row
MATCH (d:Document {reel_key: row[0]})
SET d.reel_key = row[1], d.id = row[1], d.name = row[1]
WITH row""" + "".join(
    f"""
CALL (row) {{
  MATCH ()-[edge:{edge_type} {{reel_document: row[0]}}]->() SET edge.reel_document = row[1], edge.document = row[1]
}}"""
    for edge_type in (*RELATION_TYPES, "REJECTED")
)

# A document of the user's own may have an id that only looks like a PMID.
WITHDRAWN = """
UNWIND $ids AS id
MATCH (d:Document {reel_key: id}) WHERE d.pmid = id
WITH id, [(d)-[:HAS_MENTION|HAD_MENTION]->(m) WHERE m.reel_position IS NOT NULL | m] AS mentions
RETURN id, [m IN mentions | elementId(m)],
  size([m IN mentions WHERE m.curated]) + COUNT { ()-[:REJECTED {reel_document: id}]->() }"""

# A document that the user's own relationships point to is only cut loose.
DELETE_DOCUMENTS = """
UNWIND $ids AS id
MATCH (d:Document {reel_key: id})
REMOVE d.reel_key, d.reel_doi, d.reel_pmcid, d.reel_lowest_score, d.reel_unlinked
WITH d WHERE NOT (d)--()
DELETE d"""


def aliases(document: Document) -> Properties:
    """The indexed properties by which a record with another id finds this paper."""
    if not is_paper(document):
        return {}
    ids = ("reel_doi", document.doi), ("reel_pmcid", document.pmcid)
    return {name: alias(value, document.full_text) for name, value in ids if value and len(value) < MAX_KEY_LENGTH}


def find_twins(run: Run, batch: list[Incoming]) -> tuple[list[Incoming], dict[str, str]]:
    """Give each paper the id under which it is stored already.

    Also returns, by stored id, the PMID that a paper should be renamed to, now that a record has brought it.
    """
    rows = [(new.id, new.aliases.get("reel_doi"), new.aliases.get("reel_pmcid")) for new in batch if new.aliases]
    found = {key: rest for key, *rest in run(TWINS, rows=rows)} if rows else {}
    resolved, renamed = [], {}
    for new in batch:
        if new.id in found:
            is_stored, holders = found[new.id]
            pmid = new.document.pmid
            # Two PubMed records may share a DOI, as a paper and its erratum do.
            twins = [
                held["id"] for held in holders.values() if held and not (pmid and held["pmid"] not in (None, pmid))
            ]
            key = twins[0] if twins and not is_stored else new.id
            if key != new.id == pmid:
                renamed[key] = new.id
            free = {
                name: value for name, value in new.aliases.items() if not holders[name] or holders[name]["id"] == key
            }
            new = new._replace(id=key, aliases=free)
        resolved.append(new)
    return resolved, renamed


def delete_papers(run: Run, batch: list[Incoming], how: Writing) -> list[Refusal]:
    by_id = {new.id: new for new in batch}
    run(LOCK_DOCUMENTS, ids=sorted(by_id))
    refusals, ids, mentions = [], [], []
    for key, elements, decisions in run(WITHDRAWN, ids=list(by_id)):
        if refusal := decisions_at_stake(by_id[key], decisions, f"Deleting the withdrawn paper {key}", how):
            refusals.append(refusal)
        else:
            ids.append(key)
            mentions += elements
    if how.evidence:
        how.evidence.delete(run, ids)
    run(DELETE_MENTIONS, rows=mentions)
    run(DELETE_DOCUMENTS, ids=ids)
    return refusals
