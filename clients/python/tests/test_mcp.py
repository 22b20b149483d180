"""Drives `dossier mcp` and `/mcp` with the official MCP client."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

BINARY = os.environ.get("DOSSIER_BINARY", "")
TOOLS = {"bundle", "remember", "record", "expand", "forget", "propose_card"}

pytestmark = pytest.mark.skipif(not BINARY, reason="DOSSIER_BINARY does not name the binary")
# "legacy" opens with initialize, as most editors do; "auto" takes the newest revision.
handshakes = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def mcp_env(tmp_path: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("DOSSIER_", "GIT_"))}
    return {**inherited, "DOSSIER_DATA": str(tmp_path / "data"), "DOSSIER_EMBED": "none"}


@pytest.fixture
def mcp_url(mcp_env: dict[str, str]) -> Iterator[str]:
    command = [BINARY, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=mcp_env, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            found = (re.search(r"http://[\d.:]+", line) for line in server.stderr)
            yield next(filter(None, found)).group() + "/mcp"
        finally:
            server.terminate()


def repository(path: Path) -> Path:
    (path / "src").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", str(path)], check=True)
    return path


def window(folder: Path, env: dict[str, str], mode: Any = "auto") -> Client:
    return Client(StdioServerParameters(command=BINARY, args=["mcp"], env=env, cwd=folder), mode=mode)


async def call(client: Client, tool: str, *, fails: bool = False, **arguments: Any) -> str:
    result = await client.call_tool(tool, arguments)
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    assert result.is_error == fails, text
    return text


async def use_every_tool(client: Client) -> None:
    assert {tool.name for tool in (await client.list_tools()).tools} == TOOLS
    assert "Nothing in memory" in await call(client, "bundle")

    note = "Staging listens on port 9077, not 8080."
    written = await call(client, "remember", text=note)
    assert await call(client, "remember", text=note) == written
    ref = written.split()[-1].rstrip(".")
    await call(client, "record", kind="task", text="Move staging behind the proxy.")

    bundle = await call(client, "bundle", query="staging port")
    for part in (note, ref, "a model's claim", "behind the proxy"):
        assert part in bundle
    assert '"source":"model"' in await call(client, "expand", ref=ref)
    assert "waits" in await call(client, "propose_card", text="Look ports up.", sources=[ref])
    assert "pinned is not a known field" in await call(client, "remember", fails=True, text=note, pinned=True)

    await call(client, "forget", ref=ref)
    assert note not in await call(client, "bundle", query="staging port")


@handshakes
def test_stdio(tmp_path: Path, mcp_env: dict[str, str], mode: Any) -> None:
    async def main() -> None:
        async with window(repository(tmp_path / "shop"), mcp_env, mode) as client:
            await use_every_tool(client)

    asyncio.run(main())


@handshakes
def test_http(mcp_url: str, mcp_env: dict[str, str], mode: Any) -> None:
    token = (Path(mcp_env["DOSSIER_DATA"]) / "token").read_text().strip()

    async def main() -> None:
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http:
            assert (await http.post(mcp_url, headers={"Authorization": "Bearer none"})).status_code == 401
            async with Client(streamable_http_client(f"{mcp_url}?scope=shop", http_client=http), mode=mode) as client:
                await use_every_tool(client)

    asyncio.run(main())


def test_a_pasted_error_finds_what_ended_it(tmp_path: Path, mcp_env: dict[str, str]) -> None:
    shop, namesake = repository(tmp_path / "shop"), repository(tmp_path / "other" / "shop")
    pasted = "Traceback (most recent call last):\n  File \"/srv/cart.py\", line 88, in total\nKeyError: 'discount'"

    def run(source: str) -> int:
        (shop / "src" / "price.py").write_text(source)
        command = [BINARY, "exec", "--", sys.executable, "src/price.py"]
        return subprocess.run(command, cwd=shop, env=mcp_env, check=False).returncode

    async def main() -> None:
        async with window(shop / "src", mcp_env) as first, window(namesake, mcp_env) as second:
            assert run("print({}['discount'])") == 1
            assert run("print({}.get('discount'))") == 0
            assert "Passed after changes to src/price.py" in await call(first, "bundle", query=pasted)
            assert "Nothing in memory" in await call(second, "bundle", query=pasted)

    asyncio.run(main())
