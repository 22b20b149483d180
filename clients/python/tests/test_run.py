import asyncio
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from conftest import told
from dossier import AsyncDossier, Dossier, DossierError

EXAMPLES = Path(__file__).parent.parent / "examples"
FAILED_RUN = ["1 - task ok", "1 fetch product ok", "1 fetch outcome ok", "1 sum outcome failed", "1 - outcome failed"]


def test_an_exception_is_recorded_once_and_raised(client: Dossier) -> None:
    with pytest.raises(KeyError), client.run("t", "Add up.") as run:
        with run.step("fetch") as step:
            step.product([1, 2])
        with run.step("sum", needs=["fetch"]):
            raise KeyError("cur" + "rency")
    assert told(client, "t") == FAILED_RUN
    assert run.bundle().text.count("KeyError: 'currency'") == 1


@pytest.mark.usefixtures("client")
def test_async_does_the_same() -> None:
    async def main() -> None:
        async with AsyncDossier() as dossier:
            with pytest.raises(KeyError):
                async with dossier.run("t", "Add up.") as run:
                    async with run.step("fetch") as step:
                        await step.product([1, 2])
                    async with run.step("sum", needs=["fetch"]):
                        raise KeyError("currency")
            assert (await run.diagnose()).failed_step == "sum"

    asyncio.run(main())
    with Dossier() as client:
        assert told(client, "t")[:5] == FAILED_RUN


def test_a_failed_check_fails_the_step_and_the_run_until_it_passes(client: Dossier) -> None:
    with client.run("stays") as run, run.step("a") as step:
        assert not step.check("total", 0, "sum = 0.37")
    assert told(client, "stays")[1:] == ["1 a outcome failed", "1 - outcome failed"]
    with client.run("passes") as run, run.step("a") as step:
        step.check("total", False)
        assert step.check("total", True)
    assert told(client, "passes")[2:] == ["1 a outcome ok", "1 - outcome ok"]


@pytest.mark.parametrize(
    ("error", "status"),
    [(SystemExit(0), "ok"), (SystemExit(2), "failed"), (KeyboardInterrupt(), "unknown")],
)
def test_exits(client: Dossier, error: BaseException, status: str) -> None:
    with pytest.raises(type(error)), client.run("t"):
        raise error
    assert told(client, "t") == [f"1 - outcome {status}"]


def test_only_entering_an_ended_run_starts_an_attempt(client: Dossier) -> None:
    with client.run("t") as run:
        run.finish("rejected")
    client.run("t").record("feedback", "Use the other feed.")
    with client.run("t").step("a") as step:
        assert step.bundle().raw["overlay"] == "restart"
    with client.run("t").step("b"):
        pass
    assert told(client, "t") == ["1 - outcome rejected", "1 - feedback ok", "2 a outcome ok", "2 b outcome ok"]


def test_parallel_steps_share_one_attempt(client: Dossier) -> None:
    client.run("t").finish("failed")
    run = client.run("t")

    def work(name: str) -> None:
        with run.step(name):
            pass

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, "abcdefgh"))
    assert sorted(told(client, "t")[1:]) == [f"2 {name} outcome ok" for name in "abcdefgh"]


def test_memory(client: Dossier) -> None:
    [ref] = client.remember({"text": "The feed quotes in pence.", "tags": {"desk": 3}})
    assert client.remember([]) == []
    assert [hit.ref for hit in client.search("pence", filter={"desk": {"gte": 3}}).hits] == [ref]
    assert client.scoped("someone else").search("pence").hits == []
    assert client.expand(ref)["text"] in str(client.bundle("what does the feed quote in?"))
    with pytest.raises(DossierError) as refused:
        client.scoped("someone else").expand(ref)
    assert refused.value.code == "not_found"
    with pytest.raises(ValueError, match="keyword"):
        client.request("GET", "/memory/units?scope=other")
    assert client.forget(ref)["units"] == 1
    assert client.search("pence").hits == []


def test_refusals_name_the_field_and_the_cure(client: Dossier) -> None:
    client.record("obligation", "Answer in JSON. " * 20, name="format")
    with pytest.raises(DossierError) as refused:
        client.bundle(budget=1)
    assert client.bundle(budget=refused.value.needed_budget).tokens > 0
    with pytest.raises(DossierError) as refused:
        client.scoped("").remember("Whose is this?")
    assert (refused.value.code, refused.value.field) == ("invalid", "scope")


def test_nightly_example(client: Dossier, capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(EXAMPLES / "nightly.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "value failed because of fetch" in printed
    assert "validated" in printed
    assert told(client.scoped("eu-book"), "2027-01-05")[-1] == "2 - outcome ok"


def test_langgraph_example(client: Dossier, capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(EXAMPLES / "langgraph_refund.py"), run_name="__main__")
    assert "store credit" in capsys.readouterr().out
    assert told(client.scoped("customer-7"), "ticket-88")[3:] == [
        "1 approve outcome deferred",
        "1 - outcome deferred",
        "1 approve feedback ok",
        "1 approve outcome ok",
        "1 - outcome ok",
    ]


def test_a_step_that_is_entered_again_starts_with_no_checks(client: Dossier) -> None:
    run = client.run("t")
    step = run.step("sum")
    with run, step:
        step.check("total", False)
    with run, step:
        pass
    assert told(client, "t")[-2:] == ["2 sum outcome ok", "2 - outcome ok"]
