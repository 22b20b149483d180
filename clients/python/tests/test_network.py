"""The network is the one fake here."""

import time
from collections.abc import Callable

import httpx
import pytest

from conftest import Served, told
from dossier import Dossier, DossierError

Network = Callable[[httpx.Request], httpx.Response]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("dossier._server.FIRST_PAUSE", 0.0)


def through(client: Dossier, network: Network) -> list[httpx.Request]:
    """Puts a network under the client, and gives the list of what it is sent."""
    sent: list[httpx.Request] = []
    client._http = httpx.Client(transport=httpx.MockTransport(network), event_hooks={"request": [sent.append]})
    return sent


def refuse(request: httpx.Request) -> httpx.Response:
    raise httpx.ConnectError("refused")


def test_lost_replies_store_nothing_twice(client: Dossier) -> None:
    def lose_every_other_reply(request: httpx.Request) -> httpx.Response:
        response = real.send(request)
        if len(sent) % 2:
            raise httpx.ReadError("reset")
        return response

    with httpx.Client(trust_env=False) as real:
        sent = through(client, lose_every_other_reply)
        for _ in range(2):
            with client.run("t") as run:
                run.record("call", name="send")
        client.remember("Once.")
        assert told(client, "t") == ["1 - call ok", "1 - outcome ok", "2 - call ok", "2 - outcome ok"]
        assert len(client.search("once").hits) == 1
        with pytest.raises(DossierError):
            client.request("POST", "/evidence/cycles", trace="t")


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize(
    "network", [refuse, lambda _: httpx.Response(502, text="<html>"), lambda _: httpx.Response(200)]
)
def test_failing_open(network: Network, caplog: pytest.LogCaptureFixture) -> None:
    client = Dossier(fail_open=True)
    through(client, network)
    with client.run("t", "Go on.") as run, run.step("a") as step:
        assert step.product(1) == []
        assert step.check("sane", True)
        bundle = step.bundle()
    assert bundle.text == "" and bundle.degraded[0].startswith("unavailable: ")
    assert run.diagnose().inconclusive and client.search("x").degraded
    assert "going on without Dossier" in caplog.text
    with pytest.raises(DossierError):
        client.forget("u00000001")


def test_a_run_goes_on_recording_when_the_server_is_back(client: Dossier) -> None:
    client.run("t").finish("failed")
    flaky, down = Dossier(fail_open=True), True
    through(flaky, lambda request: refuse(request) if down else client._http.send(request))
    with flaky.run("t", "Try again."):
        down = False
    assert told(client, "t")[1:] == ["2 - task ok", "2 - outcome ok"]


@pytest.mark.usefixtures("client")
def test_a_server_that_hangs_is_left_alone_for_a_while(monkeypatch: pytest.MonkeyPatch) -> None:
    def hang(request: httpx.Request) -> httpx.Response:
        raise httpx.ReadTimeout("slow")

    client = Dossier(fail_open=True)
    sent = through(client, hang)
    monkeypatch.setattr(time, "monotonic", lambda: 30.0 * len(sent))
    for _ in range(10):
        client.remember("Lost.")
    assert len(sent) == 1


def test_the_steps_exception_outlives_a_failure_to_record_it(client: Dossier) -> None:
    down = False
    real = client._http
    through(client, lambda request: refuse(request) if down else real.send(request))
    with pytest.raises(ZeroDivisionError), client.run("t") as run, run.step("a"):
        down = True
        raise ZeroDivisionError
    with pytest.raises(DossierError, match="did not answer"):
        client.remember("Lost.")


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize("host", ["dossier.invalid", "localhost.invalid", "127.0.0.1@dossier.invalid", "192.0.2.1"])
def test_the_local_token_stays_on_the_machine(host: str) -> None:
    client = Dossier(f"http://{host}")
    sent = through(client, refuse)
    with pytest.raises(DossierError, match="DOSSIER_TOKEN"):
        client.bundle()
    assert sent == []


@pytest.mark.usefixtures("client")
def test_the_default_folder_is_found_and_no_proxy_used(served: Served, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("DOSSIER_DATA")
    monkeypatch.setenv("XDG_DATA_HOME", str(served.data.parent))
    monkeypatch.setenv("http_proxy", "unusable://127.0.0.1")
    monkeypatch.setenv("no_proxy", "")
    with Dossier() as client:
        assert client.request("GET", "/caller", scope=None)["role"] == "write"
