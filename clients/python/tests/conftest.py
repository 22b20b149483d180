"""The tests share one real server, the binary that DOSSIER_BINARY names. Each has an app or a scope of its own."""

import os
import re
import subprocess
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from dossier import Dossier

ADMIN_TOKEN = "admin-token-of-the-tests"


@dataclass
class Served:
    url: str
    data: Path


@contextmanager
def serve(data: Path) -> Iterator[Served]:
    binary = os.environ.get("DOSSIER_BINARY") or pytest.fail("set DOSSIER_BINARY to a build of ./cmd/dossier")
    command = [binary, "serve", "--listen", "127.0.0.1:0", "--embed", "none", "--data", str(data)]
    env = {k: v for k, v in os.environ.items() if not k.startswith("DOSSIER_")} | {"DOSSIER_TOKEN": ADMIN_TOKEN}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            address = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
            threading.Thread(target=print_all, args=[process.stderr], daemon=True).start()
            yield Served(address, data)
        finally:
            process.terminate()


def print_all(log: Iterator[str]) -> None:
    for line in log:
        print(line, end="")


@pytest.fixture(scope="session")
def served(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    with serve(tmp_path_factory.mktemp("home") / "dossier") as running:
        yield running


@pytest.fixture
def client(served: Served, monkeypatch: pytest.MonkeyPatch) -> Iterator[Dossier]:
    """Also sets the environment, so that a client with no arguments finds the same server and scope."""
    monkeypatch.delenv("DOSSIER_TOKEN", raising=False)
    monkeypatch.setenv("DOSSIER_URL", served.url)
    monkeypatch.setenv("DOSSIER_DATA", str(served.data))
    monkeypatch.setenv("DOSSIER_SCOPE", uuid.uuid4().hex)
    with Dossier() as dossier:
        yield dossier


def told(client: Dossier, trace: str) -> list[str]:
    """Gives a trace's facts as "cycle step kind status"."""
    facts = client.request("GET", "/evidence/facts", trace=trace)["facts"]
    return [f"{f['cycle']} {f.get('step', '-')} {f['kind']} {f['status']}" for f in facts]
