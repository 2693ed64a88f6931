"""Commands for a curator in the shell: `queue` and `decide`."""

import re
from collections import Counter
from typing import Annotated

from typer import Argument, Option

from reel_db.cli.options import Ontologies, connect
from reel_db.cli.output import counted, print_table, say
from reel_db.cypher.records import Action, Decision
from reel_db.data import Document, Mention
from reel_db.errors import InputError, NotFoundError

_CHOICES_SHOWN = 10  # in a message


def queue(limit: Annotated[int, Option(metavar="N", min=1, help="Show at most N rows.")] = 20) -> None:
    """List what awaits a curator: doubtful links, least certain first, and then mentions with no link."""
    with connect() as db:
        total, rows = db.queue(limit=limit)
    if rows:
        print_table(
            ("document", "mention", "times", "concept", "name", "score"),
            (
                (
                    row.document,
                    row.mention.text,
                    row.times,
                    *_concepts(row.mention),
                    f"{row.score:.2f}" if row.score else "",
                )
                for row in rows
            ),
        )
    say(f"The queue has {counted(total, 'row')}." + (" Give --limit for more." if total > len(rows) else ""))


def decide(
    document: Annotated[str, Argument(metavar="DOCUMENT-ID", help="The stored document.")],
    text: Annotated[str, Argument(metavar="MENTION", help="The mention's words, in any case.")],
    concept: Annotated[
        list[str] | None,
        Option(metavar="ID-OR-NAME", help="Link it to this, and add it if it was missed; repeatable."),
    ] = None,
    reject: Annotated[bool, Option("--reject", help="It has no concept.")] = False,
    remove: Annotated[bool, Option("--remove", help="The words are no mention.")] = False,
    withdraw: Annotated[bool, Option("--withdraw", help="Take the decision back.")] = False,
    start: Annotated[int | None, Option(metavar="OFFSET", help="Of equal mentions, the one that starts here.")] = None,
    mention_id: Annotated[str | None, Option("--id", metavar="ID", help="Of equal mentions, this one.")] = None,
    every: Annotated[bool, Option("--all", help="Decide all the equal mentions in the document.")] = False,
    ontology: Ontologies = None,
) -> None:
    """Decide a stored mention's concept, or add or remove a mention. No later run changes it."""
    from reel_db.index.search import find_concept

    if sum(map(bool, (concept, reject, remove, withdraw))) != 1:
        raise InputError("Say what to do: give one of --concept, --reject, --remove and --withdraw.")
    with connect() as db:
        hits = [find_concept(db.indexes(ontology or ()), query) for query in concept or ()]
        stored = db.document(document)
        chosen = _chosen(stored.mentions, text, start, mention_id)
        action: Action = "remove" if remove else "withdraw" if withdraw else "link"
        if not chosen and (concept or withdraw):
            chosen = _chosen(_unlisted(stored, text, mention_id), text, start, mention_id)
            action = "add" if concept else action
        if not chosen:
            raise NotFoundError(f"Document {document!r} has no such mention: see `reel-db export {document}`.")
        if len(chosen) > 1 and not every:
            raise InputError(f"Document {document!r} has {text!r} {len(chosen)} times: give {_choices(chosen)}--all.")
        concepts = [(hit.ontology, hit.id) for hit in hits]
        decided = db.decide([Decision(document, mention, concepts, action) for mention in chosen])
    for outcome, times in Counter(map(_outcome, decided.mentions)).items():
        say(f"{chosen[0].text!r} {outcome}" + (f", {times} times." if times > 1 else "."))


def _outcome(mention: Mention | None) -> str:
    if mention is None:
        return "is no mention"
    ids, names = _concepts(mention)
    return f"is {names} ({ids})" if ids else "has no link"


def _concepts(mention: Mention) -> tuple[str, str]:
    return "|".join(link.id for link in mention.links), "|".join(link.name for link in mention.links)


def _chosen(mentions: list[Mention], text: str, start: int | None, mention_id: str | None) -> list[Mention]:
    return [
        mention
        for mention in mentions
        if mention.text.casefold() == text.casefold()
        and start in (None, mention.start)
        and mention_id in (None, str(mention.id))
    ]


def _unlisted(document: Document, text: str, mention_id: str | None) -> list[Mention]:
    """Where a missed or removed mention with these words can be."""
    if not document.text:
        return [Mention(text, mention_id)]
    found = re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", document.text, re.IGNORECASE)
    return [Mention(words[0], mention_id, *words.span()) for words in found]


def _choices(mentions: list[Mention]) -> str:
    shown = mentions[:_CHOICES_SHOWN]
    options = [
        f"--id {m.id}" if m.start is None else f"--start {m.start}" for m in shown if (m.start, m.id) != (None, None)
    ]
    return f"{', '.join(options)} or " if options else ""
