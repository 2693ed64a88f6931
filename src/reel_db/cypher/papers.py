"""Storing a paper once, whichever of its ids an export knows, and deleting one that PubMed has withdrawn."""

from reel_db.cypher.connection import Run
from reel_db.cypher.documents import DELETE_MENTIONS, LOCK_DOCUMENTS, RENAME_DOCUMENTS, Properties, alias
from reel_db.cypher.rewriting import Incoming, Refusal, Writing, decisions_at_stake
from reel_db.cypher.schema import MAX_KEY_LENGTH
from reel_db.data import RELATION_TYPES, Document
from reel_db.identity import ABSTRACT, FULL_TEXT, is_paper

# The rows whose id is taken by the paper's other form (abstract or full text), or whose DOI or PMCID is held by a
# document with another id.
TWINS = """
UNWIND $rows AS row
OPTIONAL MATCH (by_id:Document {reel_key: row[0]})
OPTIONAL MATCH (by_doi:Document {reel_doi: row[1]}) WHERE by_doi.reel_key <> row[0]
OPTIONAL MATCH (by_pmcid:Document {reel_pmcid: row[2]}) WHERE by_pmcid.reel_key <> row[0]
WITH *, coalesce(
  toLower(by_id.id) IN [toLower(by_id.doi), toLower(by_id.pmcid)] AND (by_id.full_text IS NOT NULL) <> row[3], false
) AS taken
WHERE taken OR by_doi IS NOT NULL OR by_pmcid IS NOT NULL
RETURN row[0], by_id IS NOT NULL AND NOT taken, taken,
  {reel_doi: by_doi {.id, .pmid}, reel_pmcid: by_pmcid {.id, .pmid}}"""

RENAME = f"{RENAME_DOCUMENTS}, d.pmid = row[1] WITH row" + "".join(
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
    rows = [
        (new.id, new.aliases.get("reel_doi"), new.aliases.get("reel_pmcid"), new.document.full_text)
        for new in batch
        if new.aliases
    ]
    found = {key: rest for key, *rest in run(TWINS, rows=rows)} if rows else {}
    resolved = [_resolved(new, *found[new.id]) if new.aliases and new.id in found else new for new in batch]
    pairs = zip(batch, resolved, strict=True)
    return resolved, {new.id: given.id for given, new in pairs if new.id != given.id == given.document.pmid}


def _resolved(new: Incoming, is_stored: bool, is_taken: bool, holders: dict[str, Properties | None]) -> Incoming:
    pmid = new.document.pmid
    held = {name: holder for name, holder in holders.items() if holder}
    # Two PubMed records may share a DOI, as a paper and its erratum do.
    twins = [holder["id"] for holder in held.values() if not pmid or holder["pmid"] in (None, pmid)]
    key = new.id
    if twins and not is_stored:
        key = twins[0]
    elif is_taken:
        key += FULL_TEXT if new.document.full_text else ABSTRACT
    free = {name: value for name, value in new.aliases.items() if name not in held or held[name]["id"] == key}
    return new._replace(id=key, aliases=free)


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
