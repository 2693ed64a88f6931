import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import MINI, ROOT, write_jsonl

import reel_db
from reel_db.running import workers


@pytest.mark.parametrize(
    ("called", "named", "worker", "private"),
    [
        ("tls://node1:1", "tls://node1:1", "tls://node2:2", True),
        ("tcp://localhost:1", "tcp://127.0.0.1:1", "tcp://[::1]:2", True),
        ("tcp://node1:1", "tcp://127.0.0.1:1", "tcp://127.0.0.1:2", False),
        ("tcp://127.0.0.1:1", "tcp://node1:1", "tcp://127.0.0.1:2", False),
        ("tls://node1:1", "tls://node1:1", "tcp://127.example.org:2", False),
    ],
)
def test_which_clusters_are_private(called, named, worker, private):
    assert workers._is_private(called, {"address": named, "workers": {worker: {}}}) is private


def test_a_plain_cluster_is_not_sent_the_password(clean_neo4j, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "_is_private", lambda *_: False)
    with (
        reel_db.connect() as db,
        LocalCluster(
            n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
        ) as cluster,
    ):
        db.load(MINI)
        assert db.link(["GABA"], cluster=cluster.scheduler_address).mentions[0].links[0].id == "MINI:7"
        monkeypatch.delenv("NEO4J_PASSWORD")
        with pytest.raises(reel_db.ReelError, match="not sent over a plain connection"):
            db.link(["GABA"], cluster=cluster.scheduler_address)


def test_the_slurm_script_works_over_tls(clean_neo4j, tmp_path):
    """SLURM's two commands are stood in for, so that the scheduler and its worker stay on loopback."""
    for name, body in {"hostname": "echo 127.0.0.1", "srun": 'unset NEO4J_PASSWORD; exec "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "PATH": os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(tmp_path),
        "DASK_PORT": str(port),
    }
    papers, out = (
        write_jsonl(tmp_path / "in.jsonl", [{"id": "p", "text": "She took diazepam."}]),
        tmp_path / "out.jsonl",
    )
    with reel_db.connect() as db:
        db.load(MINI)
        script = ["bash", ROOT / "examples" / "slurm.sh", out, papers]
        done = subprocess.run(script, env=os.environ | settings, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert db.document("p").mentions[0].links[0].id == "MINI:5"
    assert json.loads(out.read_text())["id"] == "p"
    assert f"tls://127.0.0.1:{port}" in done.stderr
    assert "tcp://" not in done.stderr
    assert not list(tmp_path.glob(".reel-db-keys*"))
