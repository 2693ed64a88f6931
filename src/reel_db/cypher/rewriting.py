"""The rules for writing a document again. Pure logic: `writing` runs the statements."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reel_db.cypher.documents import Place, StoredDocument, StoredMention, places
from reel_db.data import Document, Link, Mention


class Incoming(NamedTuple):
    position: int  # in the caller's batch
    id: str
    content: str
    document: Document


def distinct_mentions(document: Document) -> dict[Place, Mention]:
    """The mentions by place. Those that share one (a span with two types, say) are one mention with all their links."""
    found: dict[Place, Mention] = {}
    for place, mention in zip(places(document.mentions), document.mentions, strict=True):
        first = found.setdefault(place, mention)
        if first is not mention:
            links = {(link.ontology, link.id): link for link in first.links + mention.links}
            found[place] = Mention(first.text, first.id, type=first.type, links=list(links.values()))
    return found


def conflict(new: Incoming, stored: StoredDocument) -> str | None:
    """Why the document may not take the stored one's place without `replace`, if there is a reason."""
    if new.content == stored.content:
        return None
    origin = new.document.origin
    if not origin or origin not in stored.files:
        source = next((f" from {file}" for file in stored.files if file), "")
        return (
            f"A document {new.id!r} with other content is already stored{source}: "
            "give this one another id, or use --replace to overwrite it."
        )
    listed = set(places(new.document.mentions))
    for place, old in stored.mentions.items():
        if old.mention.curated and place not in listed:
            return (
                f"The edit of document {new.id!r} would drop a curator's decision on {old.mention.text!r}: "
                "give it another id, or use --replace to drop the decision."
            )
    return None


@dataclass
class Changes:
    """The rows that turn stored documents into what a run makes of them."""

    ontologies: list[str]
    method: str
    documents: list[dict[str, Any]] = field(default_factory=list)
    old_links: list[str] = field(default_factory=list)
    old_mentions: list[str] = field(default_factory=list)
    updated_mentions: list[tuple[Any, ...]] = field(default_factory=list)
    new_links: list[tuple[str, list[Link]]] = field(default_factory=list)
    decided: list[tuple[Mention, Mention]] = field(default_factory=list)  # the caller's mention, and the stored one

    def add(self, new: Incoming, stored: StoredDocument) -> list[tuple[int, Place, Mention, list[int]]]:
        """Plan one document, and return the mentions to create: position, place, mention and files."""
        origin, edited = new.document.origin, new.content != stored.content
        files = [origin] if edited else list(dict.fromkeys([*stored.files, origin]))
        file = files.index(origin)
        listed = distinct_mentions(new.document)
        first_free = 0 if edited else 1 + max((old.position for old in stored.mentions.values()), default=-1)
        created = []
        for position, (place, mention) in enumerate(listed.items(), first_free):
            old = stored.mentions.get(place)
            if old is None:
                created.append((position, place, mention, [file]))
            elif edited:
                self._update(old, mention, position, [file])
                self._relink(old, mention, everywhere=True)
            else:
                self._update(old, mention, old.position, sorted({*old.files, file}))
                self._relink(old, mention, everywhere=False)
        for place, old in stored.mentions.items():
            if place in listed:
                continue
            others = [index for index in old.files if index != file] if origin else old.files
            if edited or not (others or old.mention.curated):
                self.old_mentions.append(old.element)
            else:
                self._update(old, old.mention, old.position, others or old.files)
        for place, mention in zip(places(new.document.mentions), new.document.mentions, strict=True):
            if place in stored.mentions and stored.mentions[place].mention.curated:
                self.decided.append((mention, stored.mentions[place].mention))
        self.documents.append({"id": new.id, "text": new.document.text or None, "content": new.content, "files": files})
        return created

    def _update(self, old: StoredMention, mention: Mention, position: int, files: list[int]) -> None:
        caller_id = old.mention.id if mention.id is None else mention.id
        values = (position, mention.type or old.mention.type, caller_id, files)
        if values != (old.position, old.mention.type, old.mention.id, old.files):
            self.updated_mentions.append((old.element, *values))

    def _relink(self, old: StoredMention, mention: Mention, everywhere: bool) -> None:
        if old.mention.curated:
            return
        used = {*self.ontologies, *(link.ontology for link in mention.links)}
        replaced = [link for link in old.links if everywhere or link.ontology in used]
        before = [(link.ontology, link.id, link.score, link.method) for link in replaced]
        if before != [(link.ontology, link.id, link.score, self.method) for link in mention.links]:
            self.old_links += [link.element for link in replaced]
            self.new_links.append((old.element, mention.links))
