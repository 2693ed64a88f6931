"""`reel-db browse`: Neo4j Browser, with the login and queries to start from."""

import os
import sys
from typing import Annotated
from urllib.parse import quote, urlencode, urlsplit

import typer

from reel_db import folders
from reel_db.cli.options import Ontologies, connect
from reel_db.server import Address, locate
from reel_db.server.home import Home


def browse(
    concept: Annotated[
        str | None, typer.Argument(help="The id or name of the concept to ask about. Default: one that is linked.")
    ] = None,
    ontology: Ontologies = None,
    open_page: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in your web browser.")] = True,
    url: Annotated[
        str | None, typer.Option(help="Browser's address, if your own server has it on an unusual port.")
    ] = None,
) -> None:
    """Open Neo4j Browser, and print the login and ready queries."""
    from reel_db.cypher import documents, recipes
    from reel_db.cypher.schema import open_graph
    from reel_db.data import ConceptKey

    address, home = locate(), Home(folders.home())
    with open_graph(address.uri, address.username, address.password, address.database) as connection:
        examples = documents.examples(connection)
    document, key = examples or ("DOCUMENT-ID", ConceptKey("ONTOLOGY", "CONCEPT-ID"))
    if concept:
        with connect() as db:
            key = db.find_concept(concept, ontology or ()).key
    queries = recipes.ready_queries(document, key)
    managed = home.is_at(address)
    page = _page(url or (f"{home.login().http}/browser/" if managed else _usual_url(address)), address)

    typer.echo(f"Browser:  {page}\nUsername: {address.username}")
    typer.echo(f"Password: {address.password if managed else 'as in NEO4J_PASSWORD'}")
    for title, query in queries.items():
        typer.echo(f"\n// {title}\n{query}")
    if not examples:
        typer.echo("\n// Nothing is linked yet, so put your own ids in place of the words in capitals.")
    if open_page and _has_screen():
        import webbrowser

        first = recipes.neighbourhood(key) if concept else recipes.document_links(document)
        webbrowser.open(f"{page}&{urlencode({'cmd': 'edit', 'arg': first}, quote_via=quote)}")


def _usual_url(address: Address) -> str:
    uri = urlsplit(address.uri)
    host = f"[{uri.hostname}]" if ":" in (uri.hostname or "") else uri.hostname
    return f"https://{host}:7473/browser/" if "+s" in uri.scheme else f"http://{host}:7474/browser/"


def _page(url: str, address: Address) -> str:
    """Browser's address with the login form filled in, bar the password, which would stay in the history."""
    uri = urlsplit(address.uri)
    fields = {"dbms": f"{uri.scheme}://{quote(address.username, safe='')}@{uri.netloc}"}
    return f"{url}?{urlencode(fields | ({'db': address.database} if address.database else {}), safe=':/@')}"


def _has_screen() -> bool:
    """With none, as over SSH, `webbrowser` would take over the terminal with a text browser that cannot run Browser."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
