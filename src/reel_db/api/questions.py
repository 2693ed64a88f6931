"""Questions to the graph: which concept, which papers, and what is related."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reel_db.api.session import Session
from reel_db.data import RELATION_TYPES, STATUSES, ConceptKey
from reel_db.errors import InputError
from reel_db.index import search
from reel_db.index.search import Hit
from reel_db.index.xrefs import CrossReferences
from reel_db.options import several
from reel_db.relations.answers import Answer, EvidenceRow, MentionRow, Neighbourhood, Question, RelatedRow, Row
from reel_db.relations.kinds import missing_kinds

if TYPE_CHECKING:
    from reel_db.cypher.questions import Questions

Names = str | Sequence[str]


class QuestionMethods(Session):
    def search(self, query: str, ontology: Names = (), limit: int = 10, xref: Names = ()) -> Answer[Hit]:
        """Find concepts by id, by name, by the beginnings of words in any order, or despite a typo; best first.

        Args:
            query: What a person would type.
            ontology: Look only in these. Default: all.
            limit: The most concepts to give.
            xref: Add each concept's cross-references that have these prefixes.
        """
        indexes = self.indexes(ontology)
        answer = Answer(Hit, search.search(indexes, query, limit))
        if not answer:
            answer.note = f"No name or id in {' or '.join(index.info.name for index in indexes)} is like that."
        return _with_xrefs(answer, CrossReferences(indexes, several(xref)), lambda hit: [hit.key])

    def find_concept(self, concept: str, ontology: Names = ()) -> Hit:
        """Give the one concept that has this id or name. Otherwise the error's `choices` are the concepts it may mean.

        Args:
            concept: An id, a label or a synonym.
            ontology: Look only in these. Default: all.
        """
        return search.find_concept(self.indexes(ontology), concept)

    def mentions(
        self,
        concept: str,
        ontology: Names = (),
        *,
        exact: bool = False,
        since: int | None = None,
        until: int | None = None,
        include: Names = (),
        xref: Names = (),
        limit: int | None = None,
        offset: int = 0,
    ) -> Answer[MentionRow]:
        """List the stored documents that mention a concept or any of its descendants, newest first.

        Args:
            concept: An id or a name.
            ontology: Look for the concept only in these. Default: all.
            exact: Leave its descendants out.
            since: The first year to count. With `since` or `until`, documents without a year are left out.
            until: The last year to count.
            include: Also count the mentions with these statuses: negated, uncertain, family, or all.
            xref: Add the cross-references that have these prefixes, of the concepts that each document mentions.
            limit: The most rows to give. Default: all.
            offset: How many rows to skip first.
        """
        hit = self.find_concept(concept, ontology)
        xrefs = CrossReferences(self.indexes(hit.ontology), several(xref))
        question = Question(hit, exact, since, until, _statuses(include), limit=limit, offset=offset)
        answer = question.answer(MentionRow, self._questions.mentions)
        if not answer:
            answer.note = self._why_empty(question, self._questions.mentions) or (
                f"No stored document mentions {hit.name}."
                if self._questions.any_links(hit.ontology)
                else f"No stored document is linked to {hit.ontology} yet: run `reel-db annotate` on the papers again."
            )
        return _with_xrefs(answer, xrefs, lambda row: [ConceptKey(hit.ontology, each) for each in row.concepts])

    def related(
        self,
        concept: str,
        relation: Names | None = None,
        ontology: Names = (),
        *,
        exact: bool = False,
        since: int | None = None,
        until: int | None = None,
        xref: Names = (),
        limit: int | None = None,
        offset: int = 0,
    ) -> Answer[RelatedRow]:
        """List the chemicals that papers relate to a disease, or the diseases to a chemical; most papers first.

        Args:
            concept: An id or a name. It stands for its descendants too.
            relation: causes, treats or associated. Default: each of them, in a row of its own.
            ontology: Look for the concept only in these. Any others among them are where the partners must be.
            exact: Leave its descendants out.
            since: The first year to count. With `since` or `until`, documents without a year are left out.
            until: The last year to count.
            xref: Add each partner's cross-references that have these prefixes.
            limit: The most rows to give. Default: all.
            offset: How many rows to skip first.
        """
        hit = self.find_concept(concept, ontology)
        xrefs = CrossReferences(self.indexes() if xref else (), several(xref))
        partners = several(ontology) if len(several(ontology)) > 1 else ()
        question = Question(hit, exact, since, until, None, _types(relation), partners, limit, offset)
        answer = question.answer(RelatedRow, self._questions.related)
        if not answer:
            answer.note = self._why_empty(question, self._questions.related) or self._why_unrelated(hit)
        return _with_xrefs(answer, xrefs, lambda row: [ConceptKey(row.ontology, row.id)])

    def sentences(
        self,
        concept: str,
        partner: str | tuple[str, str],
        relation: Names | None = None,
        ontology: Names = (),
        *,
        exact: bool = False,
        since: int | None = None,
        until: int | None = None,
        rejected: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> Answer[EvidenceRow]:
        """List the evidence behind a row of `related`: each paper with its sentence, best score first.

        Args:
            concept: An id or a name. It stands for its descendants too.
            partner: The row's concept, as an id, a name or (ontology, id).
            relation: causes, treats or associated. Default: any.
            ontology: Look for `concept` only in these. Default: all.
            exact: Leave its descendants out.
            since: The first year to count.
            until: The last year to count.
            rejected: List the evidence that curators have rejected instead.
            limit: The most rows to give. Default: all.
            offset: How many rows to skip first.
        """
        hit, other = self.find_concept(concept, ontology), self._key(partner)
        question = Question(hit, exact, since, until, types=_types(relation), limit=limit, offset=offset)
        answer = question.answer(EvidenceRow, lambda asked: self._questions.sentences(asked, other, rejected))
        if not answer:
            answer.note = f"There is no such {'rejected ' * rejected}evidence between {hit.name} and {other.id}."
        return answer

    def papers_by_year(
        self,
        concept: str,
        ontology: Names = (),
        *,
        exact: bool = False,
        since: int | None = None,
        until: int | None = None,
        include: Names = (),
    ) -> dict[int | None, int]:
        """Count the rows of `mentions` by year. Documents without a year come last, under None.

        Args:
            concept: An id or a name.
            ontology: Look for the concept only in these. Default: all.
            exact: Leave its descendants out.
            since: The first year to count.
            until: The last year to count.
            include: Also count the mentions with these statuses.
        """
        hit = self.find_concept(concept, ontology)
        return self._questions.papers_by_year(Question(hit, exact, since, until, _statuses(include)))

    def neighbourhood(
        self,
        concept: str,
        ontology: Names = (),
        *,
        exact: bool = False,
        since: int | None = None,
        until: int | None = None,
        limit: int = 12,
    ) -> Neighbourhood:
        """Give a concept with its parents, its most mentioned children and the first rows of `related`.

        Args:
            concept: An id or a name.
            ontology: Look for the concept only in these. Default: all.
            exact: Leave out the partners of its descendants.
            since: The first year whose papers count for the partners.
            until: The last such year.
            limit: The most children, and the most partners, to give.
        """
        hit = self.find_concept(concept, ontology)
        partners = self._questions.related(Question(hit, exact, since, until, limit=limit))
        index = self.index(hit.ontology)
        above = np.unique(index.parents.take(index.numbers([hit.id]))[1])
        named = zip(index.ids.take(above), index.labels.take(above), strict=True), self._questions.children(hit, limit)
        parents, children = ([Hit(key, name, hit.ontology, key, "id") for key, name in each] for each in named)
        return Neighbourhood(hit, parents, children, partners)

    def reject_evidence(
        self, document: str, source: str | tuple[str, str], relation: str, target: str | tuple[str, str]
    ) -> None:
        """Stop one paper from counting for one relation. Annotating the paper again does not bring it back.

        Args:
            document: The paper's id.
            source: The chemical, as an id, a name or (ontology, id).
            relation: causes, treats or associated.
            target: The disease that the paper names, as `sentences` gives it.
        """
        from reel_db.cypher import evidence

        evidence.reject(self._stored.connection, document, self._key(source), _types([relation])[0], self._key(target))

    def restore_evidence(
        self, document: str, source: str | tuple[str, str], relation: str, target: str | tuple[str, str]
    ) -> None:
        """Take a rejection back.

        Args:
            document: The paper's id.
            source: The chemical, as an id, a name or (ontology, id).
            relation: causes, treats or associated.
            target: The disease.
        """
        from reel_db.cypher import evidence

        claim = document, self._key(source), _types([relation])[0], self._key(target)
        evidence.restore(self._stored.connection, evidence.EvidenceWriter(self._backend.index), *claim)

    @property
    def _questions(self) -> "Questions":
        from reel_db.cypher.questions import Questions

        return Questions(self._stored.connection)

    def _key(self, concept: str | tuple[str, str]) -> ConceptKey:
        return self.find_concept(concept).key if isinstance(concept, str) else ConceptKey(*concept)

    def _why_empty(self, question: Question, ask: Callable[[Question], Sequence[object]]) -> str:
        """The reason that lies in the question's own conditions or in an empty graph, if there is one."""
        if not self._questions.any_documents():
            return "Nothing is annotated yet: run `reel-db annotate FILE` first."
        return next((reason for reason, wider in question.widened() if ask(wider)), "")

    def _why_unrelated(self, hit: Hit) -> str:
        if missing := missing_kinds(self.indexes()):
            return (
                f"No {missing[0]} ontology is loaded, and relations join chemicals to diseases: load one "
                f"(with --type {missing[0].title()} if it is your own), and annotate the papers again."
            )
        if not self._questions.any_evidence():
            return (
                "No stored paper has a relation: run `reel-db annotate` on the papers with both a chemical and a "
                "disease ontology, and without --no-relations."
            )
        return f"No stored paper relates {hit.name} to anything."


def _with_xrefs(answer: Answer[Row], xrefs: CrossReferences, keys: Callable[[Row], list[ConceptKey]]) -> Answer[Row]:
    if xrefs.prefixes:
        found = xrefs.of(key for row in answer for key in keys(row))
        answer[:] = [row._replace(xrefs=tuple({x: 0 for key in keys(row) for x in found[key]})) for row in answer]
        answer.prefixes = xrefs.prefixes
    return answer


def _types(relation: Names | None) -> tuple[str, ...]:
    types = tuple(name.strip().upper() for name in several(relation or ()))
    if unknown := [name for name in types if name not in RELATION_TYPES]:
        raise InputError(f"There is no relation {unknown[0].lower()!r}: choose causes, treats or associated.")
    return types or RELATION_TYPES


def _statuses(include: Names) -> tuple[str, ...]:
    statuses = tuple(name.strip().lower() for name in several(include))
    if unknown := [name for name in statuses if name not in (*STATUSES, "all")]:
        raise InputError(f"There is no status {unknown[0]!r}: choose from {', '.join(STATUSES)}, or all.")
    return STATUSES if "all" in statuses else statuses
