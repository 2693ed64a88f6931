"""The command that runs the HTTP service."""

from typing import Annotated
from urllib.parse import quote

from typer import Option

from reel_db.cli.options import Linking, with_linking
from reel_db.cli.output import say
from reel_db.errors import InputError, require


@with_linking
def serve(
    linking: Linking,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(metavar="SECRET", envvar="REEL_DB_TOKEN", help="What callers must send. Default: one that is kept."),
    ] = None,
    print_token: Annotated[bool, Option("--print-token", help="Print the token, for a script, and stop.")] = False,
    no_token: Annotated[bool, Option("--no-token", help="Let in every user of this machine.")] = False,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A page that may reconcile; repeatable. Default: OpenRefine's, on port 3333."),
    ] = None,
) -> None:
    """Serve the curators' page, the HTTP API and OpenRefine's reconciliation. The options are requests' defaults."""
    for module in ("fastapi", "fastapi_offline", "uvicorn"):
        require(module, "serve")
    from reel_db.web import guard, listening, tokens
    from reel_db.web.app import create_app
    from reel_db.web.service import Service

    if no_token and (token or print_token):
        raise InputError("--no-token and a token contradict each other: leave out one, or unset REEL_DB_TOKEN.")
    secret = None if no_token else token or tokens.kept_token()
    if print_token:
        print(secret)
        return
    options = linking.options()
    if options.get("jobs", 1) > 1 or options.get("cluster"):
        raise InputError("The service links in its own process: leave out --jobs and --cluster, which are for `link`.")
    origins = [listening.origin(given) for given in allow_origin or guard.OPENREFINE]
    # The kept token is for loopback alone: one that crosses a network must be given on purpose.
    with listening.listen(host, port, token) as listener, linking.connect() as db:
        service = Service(db, options, has_graph=not linking.ontology_file)
        if db.ontologies():
            say("Preparing the linker, which takes longest on an ontology's first use.")
            service.warm()
        else:
            say("No ontology is loaded yet: run `reel-db load FILE`, and the service will use it.")
        app, url = create_app(service, secret, origins), listening.url(listener)
        say(f"Serving the page at {url}/ and the API's manual at {url}/docs until Ctrl+C.")
        say(f"For OpenRefine: {url}{guard.reconciliation_prefix(secret)}/reconcile")
        if secret and not token:
            say(f"For scripts: send Authorization: Bearer TOKEN, with the token in {tokens.token_file()}")
        # A fragment is never sent, so no proxy logs it.
        say(f"Open this address in your browser: {url}/" + (f"#token={quote(secret, safe='')}" if secret else ""))
        listening.run(app, listener)
