"""Loading, extending and dropping ontologies.

These jobs take many transactions. Each first marks the ontology as not ready, then compares what is stored with what
should be and writes the difference, so the same command finishes a job that was killed at any point.
"""

import logging
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reel_db.cypher import concepts, ontology_pairs, relations
from reel_db.cypher import ontology_statements as cypher
from reel_db.cypher.concepts import StoredConcept
from reel_db.cypher.connection import BATCH, Connection, Rows, Run, T, batches
from reel_db.cypher.releases import Edge, Release, is_retired
from reel_db.cypher.schema import MAX_KEY_LENGTH, key_prefix
from reel_db.data import Concept, Ontology, OntologyInfo, Synonym
from reel_db.errors import ConflictError, InputError
from reel_db.identity import curie, digest
from reel_db.progress import progress

log = logging.getLogger(__name__)

_NAMED_IDS = 3  # in a refusal


@dataclass(slots=True)
class LoadReport:
    unchanged: bool = False  # this release was stored already
    added: int = 0
    changed: int = 0
    made_obsolete: int = 0  # by the release, or because it no longer has them
    removed: int = 0  # only with `replace`: concepts that it no longer has, and that nothing pointed to
    links_moved: int = 0  # to the concept that theirs was merged into or replaced by
    links_on_obsolete: int = 0  # left where they were, because their concept has no single successor


class SynonymReport(NamedTuple):
    added: int  # synonyms that their concept did not have
    unknown_ids: list[str]


class LinkCount(NamedTuple):
    automatic: int
    curated: int


class Losses(NamedTuple):
    """All that dropping an ontology deletes, beside its concepts."""

    automatic_links: int  # with those that a decision displaced
    curated_links: int
    added_synonyms: int
    corrections: int
    pieces_of_evidence: int
    rejected_pieces_of_evidence: int

    def __str__(self) -> str:
        links = self.automatic_links + self.curated_links
        parts = [f"{links:,} link{'s' * (links != 1)}, {self.curated_links:,} of them curated"] if links else []
        for name, count in list(self._asdict().items())[2:]:
            if count:
                noun = name.replace("_", " ")
                parts.append(f"{count:,} {re.sub(r's(?= |$)', '', noun, count=1) if count == 1 else noun}")
        return "; ".join(parts)


class _Job:
    """Writes to one ontology, which stop as soon as another process has claimed it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self.name = connection, name
        self._parameters = {"name": name, "prefix": key_prefix(name), "revision": uuid.uuid4().hex}

    def claim(self, statement: str = cypher.CLAIM) -> None:
        self.connection.run(statement, **self._parameters)

    def write(self, statement: str, moves: Mapping[str, str] | None = None, **parameters: Any) -> Rows:
        """`moves` are ids that the statement changes. Raw relation pairs follow them in the same transaction."""

        def work(run: Run) -> Rows:
            if not run(cypher.HOLD_CLAIM, **self._parameters):
                raise ConflictError(f"Another process took over {self.name!r}: when it ends, run this command again.")
            relations.follow(run, self.name, moves or {})
            return run(statement, **self._parameters, **parameters)

        return self.connection.transact(work)

    def write_all(self, statement: str, rows: Sequence[Any], **parameters: Any) -> int:
        """Write rows in batches, and sum the counts that the statement returns."""
        return sum(count for batch in batches(rows) for (count,) in self.write(statement, rows=batch, **parameters))

    def exhaust(self, statement: str, ids: Sequence[Any]) -> int:
        """Repeat a statement that handles up to `limit` of the concepts' links, however many one concept has."""
        total = 0
        for batch in batches(ids):
            count = BATCH
            while count == BATCH:
                [[count]] = self.write(statement, rows=batch, limit=BATCH)
                total += count
        return total

    def remove_concepts(self, ids: list[str]) -> int:
        """Delete those that have no links, and no relationships of the user's own."""
        self.exhaust(cypher.DELETE_EDGES_OF, ids)
        return self.write_all(cypher.DELETE_BARE_CONCEPTS, ids)


def load_ontology(
    connection: Connection,
    ontology: Ontology,
    info: OntologyInfo,
    replace: bool = False,
    before_ready: Callable[[], object] = lambda: None,
) -> LoadReport:
    """Store an ontology, or a new release of one. `before_ready` runs before any linker may use the new concepts."""
    longest = max((concept.id for concept in ontology.concepts), key=len, default="")
    if len(key_prefix(info.name) + longest) > MAX_KEY_LENGTH:
        raise InputError(
            f"The ontology's name and the id {longest[:40]!r} together exceed {MAX_KEY_LENGTH:,} characters: "
            "shorten them."
        )
    return _exclusively(connection, info.name, lambda job: _load(job, ontology, info, replace, before_ready))


def _exclusively(connection: Connection, name: str, work: Callable[[_Job], T]) -> T:
    return connection.exclusively(f"the ontology {name!r}", lambda: work(_Job(connection, name)))


def _load(
    job: _Job, ontology: Ontology, info: OntologyInfo, replace: bool, before_ready: Callable[[], object]
) -> LoadReport:
    about = {"version": info.version, "types": info.types, "concepts": info.concepts, "file_digest": info.digest}
    [[ready, loaded_digest]] = job.connection.run(cypher.STATE, name=job.name)
    if ready and loaded_digest == info.digest:
        job.connection.run(cypher.DESCRIBE, name=job.name, about=about)
        return LoadReport(unchanged=True)
    if not ready:
        job.claim()  # waits for a killed loader's last commit, which the next line must see
    stored = {old.concept.id: old for old in concepts.stored_concepts(job.connection, job.name)}
    release = Release(ontology.concepts)
    first = loaded_digest is None
    replace = replace or first  # what a first load or a drop left behind is no release to protect
    displaced = release.displaced(stored.values())
    if not replace:
        release.refuse_if_unrelated(job.name, stored.values())
        _refuse_to_strand(job, release, displaced)
    if first:
        ontology_pairs.recall(job.connection, job.name, release)
    elif ready:
        _spell_out_aliases(job, release, stored, displaced, replace)
    job.claim()

    report = LoadReport()
    was_live = {concept_id for concept_id, old in stored.items() if not old.concept.obsolete}
    _retire(job, displaced, stored, was_live)
    _write_release(job, release, stored, report)
    _settle_ended(job, release, stored, was_live, replace, report)
    report.added, report.changed = report.added - len(displaced), report.changed + len(displaced)
    extended = any(old.added for old in stored.values())
    about["digest"] = digest(concepts.current_concepts(job.connection, job.name)) if extended else info.digest
    before_ready()
    job.write(cypher.FINISH, about=about)
    return report


def _refuse_to_strand(job: _Job, release: Release, displaced: dict[str, StoredConcept]) -> None:
    """Refuse a release that reuses an id to which something points, if that has no concept to follow."""
    heirless = [concept_id for concept_id, old in displaced.items() if len(release.namesakes(old.concept)) != 1]
    if not heirless:
        return
    [[linked]] = job.connection.run(cypher.POINTED_TO, prefix=key_prefix(job.name), rows=heirless)
    in_use = {*linked, *ontology_pairs.pair_ends(job.connection, job.name)}
    if stranded := [concept_id for concept_id in heirless if concept_id in in_use or displaced[concept_id].added]:
        changes = "; ".join(
            f"{concept_id} was {displaced[concept_id].concept.name!r} and is {release.concepts[concept_id].name!r}"
            for concept_id in stranded[:_NAMED_IDS]
        )
        raise ConflictError(
            f"This file changes the meaning of {len(stranded):,} of the ids that stored work points to ({changes}): "
            "keep each old name as a synonym if it is only renamed, or give --replace to leave that work on the old "
            "concepts, marked obsolete."
        )


def _spell_out_aliases(
    job: _Job, release: Release, stored: dict[str, StoredConcept], displaced: dict[str, StoredConcept], replace: bool
) -> None:
    """While the old release is whole, give raw pairs its id for each alias that the new one may read otherwise."""
    before = Release([old.concept for old in stored.values() if not old.vanished]).aliases()
    after = release.resolve(before)
    moves = {
        alias: owner
        for alias, owner in before.items()
        if owner in displaced
        or (after.get(alias) != owner and (replace or (alias in release.concepts and alias not in stored)))
    }
    job.connection.transact(lambda run: relations.follow(run, job.name, moves))


def _retire(
    job: _Job, displaced: dict[str, StoredConcept], stored: dict[str, StoredConcept], was_live: set[str]
) -> None:
    """Move each concept whose id is reused out of the way, with its links, before the newcomer is written."""
    rows = []
    for concept_id, retired in displaced.items():
        while retired.concept.id in stored:
            retired.concept.id += "'"
        del stored[concept_id]
        stored[retired.concept.id] = retired
        if concept_id in was_live:
            was_live.add(retired.concept.id)
        rows.append((concept_id, retired.concept.id))
    for batch in batches(rows):
        job.write(cypher.RETIRE, dict(batch), rows=batch)


def _write_release(job: _Job, release: Release, stored: dict[str, StoredConcept], report: LoadReport) -> None:
    new, changed = [], []
    for concept in release.concepts.values():
        old = stored.get(concept.id)
        if old is None:
            new.append(concept)
        elif old.vanished or old.concept != concept:
            changed.append(concept)
    report.added, report.changed = len(new), len(changed)
    stored_edges = _stored_edges(job, list(stored))
    missing = defaultdict(list)
    for edge in release.edges():
        if edge in stored_edges:
            stored_edges.remove(edge)
        else:
            missing[edge[0]].append(edge[1:])
    with progress(f"Storing {job.name}", len(new) + len(changed) + sum(map(len, missing.values()))) as advance:
        for statement, pending in ((cypher.CREATE_CONCEPTS, new), (cypher.UPDATE_CONCEPTS, changed)):
            for batch in batches(pending):
                job.write(statement, rows=[concepts.to_row(concept) for concept in batch])
                advance(len(batch))
        job.write_all(cypher.DELETE_EDGES, sorted(stored_edges))
        for kind, pairs in missing.items():
            for some in batches(pairs):
                job.write(cypher.CREATE_EDGES, rows=some, type=kind)
                advance(len(some))


def _stored_edges(job: _Job, ids: list[str]) -> set[Edge]:
    pages = (job.connection.run(cypher.EDGES, prefix=key_prefix(job.name), rows=batch) for batch in batches(ids))
    return {edge for [columns] in pages for edge in zip(*columns, strict=True)}


def _settle_ended(
    job: _Job, release: Release, stored: dict[str, StoredConcept], was_live: set[str], replace: bool, report: LoadReport
) -> None:
    """Deal with the stored concepts that the release lacks or calls obsolete."""
    vanished = [concept_id for concept_id in stored if concept_id not in release.concepts]
    ended = vanished + [new.id for new in release.concepts.values() if new.obsolete and new.id in stored]
    successors = release.successors([stored[concept_id].concept for concept_id in ended], by_name=replace)
    job.write_all(cypher.MARK_VANISHED, [(concept_id, successors.get(concept_id)) for concept_id in vanished])
    if moves := dict(successors.items() - release.resolve(successors).items()):  # the release itself maps the others
        job.write(cypher.HOLD_CLAIM, moves)
    report.links_moved = job.exhaust(cypher.MOVE_LINKS, list(successors.items()))
    for statement in cypher.MOVE_EVIDENCE:
        job.exhaust(statement, list(successors.items()))
    inherited = [
        _synonym_row(heir, stored[concept_id].added)
        for concept_id, heir in successors.items()
        if stored[concept_id].added
    ]
    for row in inherited:  # one at a time, since several may share an heir
        job.write(cypher.ADD_SYNONYMS, rows=[row])
    unwanted = [concept_id for concept_id in vanished if concept_id in successors or not stored[concept_id].added]
    removed = job.remove_concepts([concept_id for concept_id in unwanted if replace or is_retired(concept_id)])
    report.removed = removed if replace else 0
    report.made_obsolete = max(0, len(was_live.intersection(ended)) - removed)
    report.links_on_obsolete = job.write_all(cypher.COUNT_LINKS_OF, ended)


def _synonym_row(concept_id: str, synonyms: Sequence[Synonym]) -> tuple[str, list[str], list[str]]:
    return concept_id, [synonym.text for synonym in synonyms], [synonym.scope for synonym in synonyms]


def add_synonyms(connection: Connection, name: str, extra: list[Concept]) -> SynonymReport:
    return _exclusively(connection, name, lambda job: _add_synonyms(job, extra))


def _add_synonyms(job: _Job, extra: list[Concept]) -> SynonymReport:
    release = Release(concepts.read_ontology(job.connection, job.name).concepts)
    heirs = release.resolve([spelling for given in extra for spelling in (given.id, curie(given.id))])
    owners = {given.id: heirs.get(given.id) or heirs.get(curie(given.id), "") for given in extra}
    fresh: dict[str, list[Synonym]] = defaultdict(list)
    for given in extra:
        if concept := release.concepts.get(owners[given.id]):
            for synonym in (Synonym(given.name), *given.synonyms):
                if synonym.text not in {"", concept.name, *(known.text for known in concept.synonyms)}:
                    concept.synonyms += (synonym,)
                    fresh[concept.id].append(synonym)
    if fresh:
        rows = [_synonym_row(concept_id, synonyms) for concept_id, synonyms in fresh.items()]
        changed = digest(list(release.concepts.values()))
        job.connection.run(cypher.EXTEND, name=job.name, prefix=key_prefix(job.name), rows=rows, digest=changed)
    return SynonymReport(sum(map(len, fresh.values())), [given for given, owner in owners.items() if not owner])


def losses(connection: Connection, name: str) -> Losses:
    return Losses(*connection.run(cypher.COUNT_LOSSES, name=name, **concepts.key_range(name))[0])


def link_count(connection: Connection, name: str) -> LinkCount:
    return LinkCount(*losses(connection, name)[:2])


def drop_ontology(connection: Connection, name: str) -> None:
    _exclusively(connection, name, _drop)


def _drop(job: _Job) -> None:
    known = concepts.read_catalog(job.connection)
    if job.name not in known.unfinished:
        concepts.find(known, job.name)
    ontology_pairs.remember(job.connection, job.name)
    job.claim(cypher.CLAIM_TO_DROP)
    bounds: dict[str, Any] = concepts.key_range(job.name)
    [[ids]] = job.connection.run(cypher.CONCEPT_IDS, **bounds)
    job.write(cypher.DELETE_CORRECTIONS)
    job.exhaust(cypher.DELETE_EVIDENCE, ids)
    job.exhaust(cypher.DELETE_LINKS, ids)
    if kept := len(ids) - job.remove_concepts(ids):
        job.write(cypher.MARK_LEFTOVERS, **bounds)
        log.warning("Kept %d concepts of %r, as obsolete, because relationships of yours end there.", kept, job.name)
    job.write(cypher.DELETE_ONTOLOGY)
