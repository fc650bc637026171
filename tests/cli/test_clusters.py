"""The manual's two ways to start a Dask cluster let no stranger in. Both run on loopback here."""

import json
import os
import re
import shlex
import signal
import socket
import ssl
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import matplotlib
import psutil
import pytest

ROOT = Path(__file__).parents[2]
GRID = 'command = "lmdp solve"\n[settings]\nworld = "hanoi:1"\ngoal = 3'
# The stand-in for glasswork holds the sweep back until the test has looked at the worker.
STAND_INS = {
    "hostname": "echo 127.0.0.1",
    "srun": 'shift; echo "$5" > address; exec "$@"',
    "dask": f'exec "{sys.executable}" -m dask "$@"',
    "glasswork": f'until [ -e go ]; do sleep 0.1; done; exec "{sys.executable}" -m glasswork "$@"',
}


@contextmanager
def running(command, home):
    for name, line in STAND_INS.items():
        (home / name).write_text(f"#!/bin/sh\n{line}\n")
        (home / name).chmod(0o755)
    path = os.pathsep.join([str(home), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HOME": str(home), "TMPDIR": str(home)}
    environment["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # Or it lists the fonts again.
    options = {"cwd": home, "stdout": subprocess.PIPE, "start_new_session": True, "umask": 0o022}
    with psutil.Popen(command, env=environment, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def listeners(process, count):
    """The addresses that a process and its children listen on, once there are that many."""
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline and process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            sockets = [each for member in family for each in member.net_connections()]
            if len(found := {s.laddr for s in sockets if s.status == "LISTEN"}) >= count:
                return found
        time.sleep(0.2)
    pytest.fail("the cluster did not start")


def greeting(address, key=None):
    """The first byte that a TLS client is sent. Dask greets a client that it has admitted."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if key:
        context.load_cert_chain(key.with_name("certificate.pem"), key)
    with suppress(ssl.SSLError, ConnectionError), socket.create_connection(address, 60) as plain:
        return context.wrap_socket(plain).recv(1)
    return b""


def web_status(address, page):
    with suppress(ConnectionError, HTTPException), closing(HTTPConnection(*address)) as web:
        web.request("GET", page)
        return web.getresponse().status
    return None


def test_the_slurm_script_admits_only_the_holder_of_its_key(tmp_path):
    (tmp_path / "grid.toml").write_text(GRID)
    script = ROOT / "examples" / "sweeps" / "slurm.sh"
    with running(["bash", script, "grid.toml", "--json"], tmp_path) as job:
        found = listeners(job, 5)  # A scheduler, a nanny and a worker, and two web servers.
        assert {host for host, _ in found} == {"127.0.0.1"}
        assert (tmp_path / "address").read_text().startswith("tls://127.0.0.1:")
        [key] = tmp_path.glob(".glasswork-sweep.*/key.pem")
        assert (key.stat().st_mode & 0o777, key.parent.stat().st_mode & 0o777) == (0o600, 0o700)
        assert not any(tmp_path.glob("dask-scratch-space*"))

        for page in ("/health", "/info/main/logs.html"):
            statuses = {address: web_status(address, page) for address in found}
            assert Counter(statuses.values()) == {404: 2, None: 3}
        for address in (address for address in found if not statuses[address]):
            assert greeting(address, key) and not greeting(address)

        (tmp_path / "go").touch()
        result = json.loads(job.communicate(timeout=300)[0])
    assert (job.returncode, result["ran"], result["failed"]) == (0, 1, 0)
    assert not key.parent.exists()


def test_the_recipe_for_one_machine_listens_on_loopback_only(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    guide = (ROOT / "docs" / "sweeps.md").read_text(encoding="utf-8").replace("8786", port)
    lines = re.findall(
        r"(?m)^dask .*", guide.replace("\\\n", "").replace("nworkers 4", "nworkers 1")
    )
    for words in map(shlex.split, lines):  # Checked first, so that a wrong recipe never starts.
        assert words[words.index("--dashboard-address") + 1] == "127.0.0.1:0"
        assert words[words.index("--host") + 1] == "127.0.0.1"
    with running(["bash", "-c", " & ".join([*lines, "wait"])], tmp_path) as cluster:
        assert {host for host, _ in listeners(cluster, 5)} == {"127.0.0.1"}
