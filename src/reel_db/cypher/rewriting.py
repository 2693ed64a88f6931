"""The rules for writing a document again. Pure logic: `writing` runs the statements."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from reel_db.cypher.documents import (
    ABOUT,
    DISPLACED,
    LINKED_TO,
    Properties,
    StoredDocument,
    StoredLink,
    StoredMention,
    document_fields,
    encoded,
    has_offsets,
    in_text_order,
    rare_properties,
)
from reel_db.cypher.matching import Pairs, RowMatcher, span_mover
from reel_db.data import Document, Link, Mention, Span
from reel_db.identity import is_paper

if TYPE_CHECKING:
    from reel_db.cypher.evidence import EvidenceWriter

CORRECTION = "correction"  # the method of a link that a stored correction gave

Place = tuple[str, int | None, int | None, tuple[Span, ...]]


@dataclass(frozen=True)
class Writing:
    """How a run stores its documents."""

    ontologies: Sequence[str]
    method: str
    evidence: "EvidenceWriter | None" = None
    annotate: bool = False  # the run found the mentions itself
    replace: bool = False
    discard_decisions: bool = False  # confirms that `replace` may delete curators' decisions


class Refusal(NamedTuple):
    position: int  # of the document in the batch
    reason: str
    decisions: int = 0  # how many `replace` would delete, where it only awaits confirmation


class Incoming(NamedTuple):
    position: int  # in the caller's batch
    id: str
    content: str  # identity.content_digest
    document: Document
    paper: bool  # identity.is_paper, before it took the id of a stored record
    aliases: Properties  # the indexed DOI and PMCID that it may take


class NewLink(NamedTuple):
    type: str  # of the relationship
    rank: int
    link: Link
    method: str


def place(mention: Mention) -> Place:
    return mention.text, mention.start, mention.end, mention.spans


def distinct_mentions(document: Document) -> list[Mention]:
    """Mentions that share a place (a span with two types, say) are one mention with all their links."""
    mentions = document.mentions
    if len({mention.start for mention in mentions}) == len(mentions):
        return mentions
    found: dict[Place | int, Mention] = {}
    for number, mention in enumerate(mentions):
        key = place(mention) if has_offsets(mention) else number
        if (first := found.setdefault(key, mention)) is not mention:
            links = {(link.ontology, link.id): link for link in first.links + mention.links}
            found[key] = replace(first, links=list(links.values()))
    return list(found.values())


def new_links(mention: Mention, method: str, decided: bool = False) -> list[NewLink]:
    method = CORRECTION if mention.corrected else method
    listed = (DISPLACED if decided else LINKED_TO, mention.links), (ABOUT, mention.about)
    return [NewLink(edge_type, *ranked, method) for edge_type, links in listed for ranked in enumerate(links)]


def decisions_at_stake(new: Incoming, count: int, change: str, how: Writing) -> Refusal | None:
    """The refusal of a change that would delete decisions, unless the caller has confirmed it."""
    if not count or (how.replace and how.discard_decisions):
        return None
    loss = f"{change} would delete " + (f"{count:,} decisions of curators" if count > 1 else "a curator's decision")
    if how.replace:
        return Refusal(new.position, f"{loss}: confirm that with --yes (in Python, discard_decisions=True).", count)
    return Refusal(new.position, f"{loss}, so the stored one was kept: use --replace to go ahead.")


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).lower()


def _is_revision(incoming: Incoming, old: Document) -> bool:
    """Whether both are records of one paper. One that came without the paper's fields must start with its title."""
    new = incoming.document
    if not (new.text and old.text):  # rows about a paper are no record of it
        return False
    if incoming.paper and is_paper(old):
        return new.full_text == old.full_text
    paper, other = (new, old) if incoming.paper else (old, new)
    title = _letters(paper.title or "")
    return (incoming.paper or is_paper(old)) and bool(title) and _letters(other.text).startswith(title)


class Rewrite:
    """Compares a run's document with the stored one that has its id."""

    def __init__(self, new: Incoming, stored: StoredDocument, how: Writing) -> None:
        self.new, self._how, self._stored = new, how, stored
        self._document, self._before = new.document, stored.to_document()
        self._origin, self._files = new.document.origin, stored.properties["files"]
        self._listed = distinct_mentions(new.document)
        self._same_content = new.content == stored.properties["reel_content"]
        self._text_changed = self._document.text != self._before.text
        self.revision = not self._same_content and _is_revision(new, self._before)
        self._places = self._moved_places()
        self._pairs = self._match()

        unlisted = [i for i in range(len(stored.mentions)) if i not in self._pairs]
        if self._document.text or self._text_changed:
            self._edited = self._text_changed
        else:  # the content is the list of mentions, in any order
            added_rows = not self._same_content and len(self._pairs) < len(self._listed)
            lost_rows = [i for i in unlisted if not self._same_content or self._origin in self._files_of(i)]
            self._edited = added_rows or bool(lost_rows)
        known_source = self._origin in self._files and (bool(self._origin) or self._same_content)
        self._foreign = self._edited and not (known_source or self.revision)
        self._gone = {i for i in unlisted if self._edited and not self._outlives_edit(i)}
        self.lost = [old for i in sorted(self._gone) if (old := stored.mentions[i]).decided and not old.removed]

    def refusal(self) -> Refusal | None:
        """Why the document may not take the stored one's place, if there is a reason."""
        if self._foreign and not self._how.replace:
            source = next((f" from {file}" for file in self._files if file), "")
            return Refusal(
                self.new.position,
                f"A document {self.new.id!r} with other content is already stored{source}: "
                "give this one another id, or use --replace to overwrite it.",
            )
        if self.revision or not self.lost:
            return None
        change = f"Changing document {self.new.id!r} at {self.lost[0].mention.text!r}"
        return decisions_at_stake(self.new, len(self.lost), change, self._how)

    def lacks_abstract(self) -> bool:
        """Whether this record is only the title of a paper whose abstract is stored."""
        text, title = _letters(self._document.text), _letters(self._document.title or "")
        return self.revision and text == title and _letters(self._before.text) != _letters(self._before.title or "")

    def show_decisions(self) -> None:
        """Put the decisions that hold for the run's document into it."""
        if self._foreign and not self._how.replace:
            return
        decided = {i: old for i, old in enumerate(self._stored.mentions) if old.decided and i not in self._gone}
        if not decided:
            return

        def known_by(mention: Mention) -> Place | int:
            return place(mention) if has_offsets(mention) else id(mention)

        listed = {known_by(self._listed[self._pairs[i]]): old for i, old in decided.items() if i in self._pairs}
        shown = []
        for mention in self._document.mentions:
            if old := listed.get(known_by(mention)):
                mention.links, mention.curated, mention.corrected = list(old.mention.links), True, False
            if not (old and old.removed and self._how.annotate):
                shown.append(mention)
        if self._how.annotate:
            shown += [
                self._moved(i)
                for i, old in decided.items()
                if i in self._places and i not in self._pairs and not old.removed and self._concerns_run(old)
            ]
            self._document.mentions[:] = in_text_order(shown)

    def fields(self) -> Properties:
        """A file has the last word on a document that came from it alone. Other inputs only add what they know."""
        fields = document_fields(self._document) | self.new.aliases
        sole_source = self._origin and self._files == [self._origin] and not is_paper(self._before)
        if self._foreign or sole_source:
            return {"reel_doi": None, "reel_pmcid": None} | fields
        fields["extra"] = encoded((self._before.extra or {}) | (self._document.extra or {}))
        outdated = ("section_names", "section_offsets") if self._edited and not self.lacks_abstract() else ()
        if self.lacks_abstract():
            del fields["section_names"], fields["section_offsets"]
        return {name: value for name, value in fields.items() if value is not None or name in outdated}

    def plan(self, changes: "Changes") -> None:
        """Add what turns the stored document into the run's."""
        annotated = self._stored.properties.get("reel_annotated", [])
        # What `annotate` found depends on the text alone, so it replaces what it found in another file's copy.
        superseded = {self._origin, *annotated} if self._how.annotate else {self._origin} - {""}
        kept = self._plan_unlisted(changes, superseded)
        others = [file for listing in kept.values() for file in listing] if self._edited else self._files
        files = list(dict.fromkeys([*others, self._origin]))

        def listing(names: set[str]) -> Properties:
            indexes = sorted(map(files.index, names))
            return {"reel_files": None if indexes in ([0], []) else indexes, "added": None if names else True}

        stored = self._stored.mentions
        reordered = self._edited or (not kept and not all(map(has_offsets, self._listed)))
        first_free = 0 if reordered else 1 + max((old.properties["reel_position"] for old in stored), default=-1)
        matched = {j: i for i, j in self._pairs.items()}
        for j, mention in enumerate(self._listed):
            if (i := matched.get(j)) is None:
                changes.new_mentions.append((self.new.id, first_free + j, mention, listing({self._origin})))
                continue
            names = {self._origin} if self._edited else {self._origin, *self._files_of(i)}
            given = self._given(stored[i], mention) | listing(names)
            changes.update(stored[i], given | ({"reel_position": j} if reordered else {}))
            self._relink(changes, stored[i], mention)
        for position, (i, names) in enumerate(kept.items(), len(self._listed)):
            moved = self._moved(i)
            where = {"start": moved.start, "end": moved.end, "spans": rare_properties(moved)["spans"]}
            changes.update(stored[i], where | listing(names) | ({"reel_position": position} if reordered else {}))
        annotated = [file for file in files if (self._how.annotate if file == self._origin else file in annotated)]
        changes.documents[self.new.id] = self.fields() | {
            "text": self._document.text or None,
            "files": files,
            "reel_content": self.new.content,
            "reel_annotated": annotated or None,
        }

    def _plan_unlisted(self, changes: "Changes", superseded: set[str]) -> dict[int, set[str]]:
        """Deal with the stored mentions that the run does not list. Return those that stay, with their files."""
        kept = {}
        for i, old in enumerate(self._stored.mentions):
            if i in self._pairs:
                continue
            if i in self._gone:
                lapses = self.revision and old.decided and not old.removed
                (changes.lapsed_mentions if lapses else changes.old_mentions).append(old.element)
                continue
            files = self._files_of(i)
            others = set() if self._text_changed else files - superseded
            ours = [link for link in _automatic(old) if link.ontology in self._how.ontologies]
            if others or old.decided:
                kept[i] = {self._origin} if files and self._text_changed else others or files
            elif len(ours) < len(old.links):  # it is another ontology's work too
                kept[i] = {self._origin} if self._text_changed else files
                changes.old_links += [link.element for link in ours]
            else:
                changes.old_mentions.append(old.element)
        return kept

    def _given(self, old: StoredMention, mention: Mention) -> Properties:
        """A listed mention's properties. What the input leaves out of the caller's own stays as it is."""
        given = rare_properties(mention) | {name: getattr(mention, name) for name in ("start", "end", "type", "id")}
        if any(link.method == CORRECTION and link.ontology not in self._how.ontologies for link in old.links):
            given["corrected"] = True
        optional = ("id", "type", "reel_row") if self._files == [self._origin] else ("id", "type", "reel_row", "extra")
        return {name: value for name, value in given.items() if value is not None or name not in optional}

    def _relink(self, changes: "Changes", old: StoredMention, mention: Mention) -> None:
        links = new_links(mention, self._how.method, old.decided)
        used = {*self._how.ontologies, *(new.link.ontology for new in links)}
        replaced = [link for link in _automatic(old) if link.ontology in used]
        before = {(k.type, k.rank, k.ontology, k.id, k.score, k.match or "exact", k.method) for k in replaced}
        if before != {(type_, rank, k.ontology, k.id, k.score, k.match, method) for type_, rank, k, method in links}:
            changes.old_links += [link.element for link in replaced]
            changes.new_links.append((old.element, links))

    def _moved_places(self) -> dict[int, Place]:
        """Where each stored mention with offsets is in the run's text, if it is still there."""
        places = {i: place(old.mention) for i, old in enumerate(self._stored.mentions) if has_offsets(old.mention)}
        if not (self._text_changed and self._document.text and self._before.text):
            return places
        move = span_mover(self._before.text, self._document.text, self.revision or self._origin in self._files)
        moved: dict[int, Place] = {}
        for i, (text, start, end, spans) in places.items():
            parts = [move(span) for span in spans or [(start or 0, end or 0)]]
            if len(found := sorted(part for part in parts if part)) == len(parts):
                moved[i] = text, found[0][0], found[-1][1], tuple(found) if spans else ()
        return moved

    def _moved(self, i: int) -> Mention:
        mention = self._stored.mentions[i].mention
        _, start, end, spans = self._places.get(i) or place(mention)
        return replace(mention, start=start, end=end, spans=spans)

    def _match(self) -> Pairs:
        stored, listed = self._stored.mentions, self._listed
        at = {place(mention): j for j, mention in enumerate(listed) if has_offsets(mention)}
        pairs = {i: at.pop(where) for i, where in self._places.items() if where in at}
        old = [i for i, entry in enumerate(stored) if not has_offsets(entry.mention)]
        new = [j for j, mention in enumerate(listed) if not has_offsets(mention)]
        if old and new:
            editable = {n for n, i in enumerate(old) if self._origin in self._files_of(i)}
            matcher = RowMatcher([stored[i] for i in old], [listed[j] for j in new], editable, self._same_content)
            pairs |= {old[i]: new[j] for i, j in matcher.pairs().items()}
        return pairs

    def _outlives_edit(self, i: int) -> bool:
        """Whether an unlisted mention is still in the text, or is another table's row."""
        if self._text_changed:
            return i in self._places and bool(self._document.text and self._before.text)
        return not self._foreign and self._origin not in self._files_of(i)

    def _files_of(self, i: int) -> set[str]:
        stored = self._stored.mentions[i].properties
        return set() if "added" in stored else {self._files[index] for index in stored.get("reel_files", [0])}

    def _concerns_run(self, old: StoredMention) -> bool:
        return not old.links or any(link.ontology in self._how.ontologies for link in old.links)


def _automatic(old: StoredMention) -> list[StoredLink]:
    return [link for link in old.links if not (old.decided and link.type == LINKED_TO)]


class Changes:
    """The rows that turn stored documents into what a run makes of them. Mentions and links go by element id."""

    def __init__(self) -> None:
        self.documents: dict[str, Properties] = {}
        self.old_links: list[str] = []
        self.old_mentions: list[str] = []
        self.lapsed_mentions: list[str] = []  # decided, and no longer in the paper
        self.updated_mentions: list[tuple[str, Properties]] = []
        self.new_mentions: list[tuple[str, int, Mention, Properties]] = []  # with its document's id and its position
        self.new_links: list[tuple[str, list[NewLink]]] = []

    def update(self, old: StoredMention, properties: Properties) -> None:
        if changed := {name: value for name, value in properties.items() if value != old.properties.get(name)}:
            self.updated_mentions.append((old.element, changed))
