"""Commands that add, list and remove ontologies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from reel_db.cli.options import connect
from reel_db.cli.output import confirm, counted, print_table, say
from reel_db.errors import InputError

if TYPE_CHECKING:
    from reel_db.cypher.ontologies import LoadReport
    from reel_db.data import OntologyInfo


def load(
    file: Annotated[
        Path, Argument(help="An ontology file; or chebi, medic, ctd-chemicals or ontobiotope, to download it.")
    ],
    name: Annotated[str | None, Option(help="Store it under this name. Default: from its content.")] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="TYPE", help="A mention type that it serves; repeatable.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Load it even if it changes what stored ids mean.")] = False,
    extend: Annotated[
        str | None, Option(metavar="NAME", help="Add the file's synonyms to this loaded ontology instead.")
    ] = None,
) -> None:
    """Store an ontology in Neo4j, or a new release of a stored one."""
    if extend and (name or types or replace):
        raise InputError("--extend only adds synonyms: leave out --name, --type and --replace.")
    with connect() as db:
        if not extend:
            say(_summary(*db.load(file, name, types or (), replace)))
            return
        added, unknown = db.add_synonyms(file, extend)
    say(f"Added {counted(added, 'synonym')} to {extend}.")
    if unknown:
        raise InputError(f"{extend} lacks {counted(len(unknown), 'id')} of {file}, such as {unknown[0]}: correct them.")


def list_ontologies() -> None:
    """List the stored ontologies."""
    with connect() as db:
        infos = db.ontologies()
    if not infos:
        say("No ontology is loaded: add one with `reel-db load FILE`.")
        return
    rows = ((info.name, info.version, info.concepts, ", ".join(info.types)) for info in infos)
    print_table(("name", "version", "concepts", "types"), rows)


def drop(
    name: Annotated[str, Argument(help="The ontology, as `list` shows it.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Delete the stored work on it without asking.")] = False,
) -> None:
    """Delete an ontology and the links into it. Documents stay."""
    with connect() as db:
        if not yes and any(lost := db.losses(name)):
            confirm(f"Dropping {name} deletes {lost}")
        db.drop(name, delete_links=True)
    say(f"Dropped {name}.")


def _summary(info: "OntologyInfo", report: "LoadReport") -> str:
    title = f"{info.name} {info.version}".strip()
    if report.unchanged:
        return f"{title} is already loaded, with {counted(info.concepts, 'concept')}: nothing changed."
    changes = {
        "added": report.added if report.added != info.concepts else 0,
        "changed": report.changed,
        "made obsolete": report.made_obsolete,
        "removed": report.removed,
        "links moved to a successor": report.links_moved,
        "links left on obsolete concepts": report.links_on_obsolete,
    }
    details = ", ".join(f"{count:,} {what}" for what, count in changes.items() if count)
    return f"Loaded {title}: {counted(info.concepts, 'concept')}" + (f" ({details})." if details else ".")
