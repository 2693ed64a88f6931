"""The managed server's neo4j.conf, and the ports that go in it."""

import dataclasses
import os
import socket
import sys
from pathlib import Path

from reel_db.server.home import LOOPBACK, Home, Login, is_listening


def with_free_ports(login: Login) -> Login:
    """Keep each port if it is free, else take one that is."""
    with socket.create_server((LOOPBACK, 0)) as first, socket.create_server((LOOPBACK, 0)) as second:
        return dataclasses.replace(
            login,
            bolt_port=login.bolt_port if _is_free(login.bolt_port) else first.getsockname()[1],
            http_port=login.http_port if _is_free(login.http_port) else second.getsockname()[1],
        )


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()  # as Neo4j binds: TIME_WAIT does not count as taken
    except OSError:
        return False
    # macOS and Windows allow that even while another server listens there on all addresses.
    return sys.platform == "linux" or not is_listening(port)


def write(home: Home, login: Login, jars: Path) -> None:
    bolt, http = f"{LOOPBACK}:{login.bolt_port}", f"{LOOPBACK}:{login.http_port}"
    settings = {
        "server.default_listen_address": LOOPBACK,
        "server.bolt.listen_address": bolt,
        "server.bolt.advertised_address": bolt,
        "server.http.listen_address": http,
        "server.http.advertised_address": http,
        "server.directories.plugins": (jars / "plugins").as_posix(),
        "dbms.security.procedures.unrestricted": "gds.*",
        # Else Neo4j plans a statement again for each tenfold size of each parameter, at up to a second a time.
        "internal.cypher.use_parameter_size": "false",
        # Transaction logs would otherwise take several times the graph's own space.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        # A full disk can tear the log's last write, which was never confirmed. By default the graph then stays shut.
        "internal.dbms.tx_log.fail_on_corrupted_log_files": "false",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # else every stop idles for 10 s
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        # Even with telemetry off, Browser calls outside hosts unless its page's policy forbids it.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
            f"object-src 'none'; frame-ancestors 'none'; connect-src 'self' ws://{bolt}"
        ),
        # By default any web page may call the HTTP API, and LOAD CSV may read the whole home.
        "dbms.security.http_access_control_allow_origin": login.http,
        "server.http_enabled_modules": "BROWSER",
        "dbms.security.allow_csv_import_from_file_urls": "false",
        "server.directories.import": "import",
    }
    # Unset, the page cache may grow to half of the memory that the heap leaves, but never beyond the graph's size.
    if page_cache := os.environ.get("REEL_DB_PAGE_CACHE"):
        settings["server.memory.pagecache.size"] = page_cache
    lines = ["# reel-db rewrites this file at every start.", *(f"{key}={value}" for key, value in settings.items())]
    home.conf.mkdir(exist_ok=True)
    (home.conf / "neo4j.conf").write_text("\n".join(lines) + "\n", encoding="utf-8")
