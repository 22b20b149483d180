"""The two clients."""

import copy
import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, Unpack
from urllib.parse import quote

import httpx

from . import _calls
from ._io import Awaiting, Blocking, Plan, operation
from ._run import AsyncRun, Run
from ._server import DEFAULT_URL, Server
from ._types import Bundle, BundleFields, FactFields, Hit, Hits, RecallFields, Unit


class _Client:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        app: str | None = None,
        scope: str | None = None,
        fail_open: bool = False,
        timeout: float = 30,
        retries: int = 3,
    ) -> None:
        """The url, token and scope default to DOSSIER_URL, DOSSIER_TOKEN and DOSSIER_SCOPE, then to a local server.

        With `fail_open`, a call that fails logs a warning and gives an empty answer.
        """
        url = url or os.environ.get("DOSSIER_URL") or DEFAULT_URL
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError(f"the URL {url!r} has no scheme; write it as {DEFAULT_URL}")
        # An empty scope is the server's to refuse. Taken as none, it would put one user's records with everyone's.
        place = {"app": app, "scope": (os.environ.get("DOSSIER_SCOPE") or None) if scope is None else scope}
        token = token or os.environ.get("DOSSIER_TOKEN")
        self._server = Server(httpx.URL(url), token, place, fail_open, timeout, max(retries, 0))
        # A proxy from the environment would carry a local token off the machine.
        self._connect(trust_env=not self._server.local)

    def _connect(self, trust_env: bool) -> None:
        raise NotImplementedError

    def scoped(self, scope: str) -> Self:
        """Gives a client for another scope, on the same connections."""
        other = copy.copy(self)
        # None would mean the default scope, which is everyone's.
        other._server = dataclasses.replace(self._server, place={**self._server.place, "scope": scope or ""})
        return other

    @operation
    def bundle(self, query: str | None = None, **fields: Unpack[BundleFields]) -> Plan[Bundle]:
        """Gives cited text from memory and cards. With no query, it is an opening brief."""
        return _calls.bundle(self._server, {"query": query, **fields})

    @operation
    def record(
        self, kind: Literal["truth", "obligation"], text: str | None = None, **fields: Unpack[FactFields]
    ) -> Plan[list[str]]:
        """Records a fact that holds for the whole scope, until one of the same name replaces it."""
        return _calls.write(self._server, "/evidence/facts", {"facts": [_calls.fact(kind, text, fields)]})

    @operation
    def remember(self, units: str | Unit | Iterable[str | Unit]) -> Plan[list[str]]:
        """Stores a text, a unit or a batch of them, whole or not at all, and gives their refs."""
        batch: Iterable[Any] = [units] if isinstance(units, str | Mapping) else units
        written = [_calls.with_id({"text": unit} if isinstance(unit, str) else unit) for unit in batch]
        return (yield from _calls.write(self._server, "/memory/units", {"units": written})) if written else []

    @operation
    def search(self, query: str, limit: int | None = None, **fields: Unpack[RecallFields]) -> Plan[Hits]:
        """Ranks the scope's units. Unlike a bundle, it keeps weak matches."""
        call = self._server.call("POST", "/memory/search", {"query": query, "limit": limit, **fields})
        reply = yield from self._server.guard(call, _calls.degraded)
        return Hits([Hit.read(hit) for hit in reply.get("hits", [])], reply.get("degraded", []))

    @operation
    def expand(self, ref: str) -> Plan[dict[str, Any]]:
        """Gives the whole record that a ref names, within the client's scope: a ref may come from a model."""
        return self._server.guard(self._server.call("GET", _path(ref), {}), lambda _: {})

    @operation
    def forget(self, ref: str) -> Plan[dict[str, Any]]:
        """Erases the record that a ref names, and counts what went. It never fails open."""
        return self._server.call("DELETE", _path(ref), {})

    @operation
    def request(self, method: str, path: str, /, **fields: object) -> Plan[dict[str, Any]]:
        """Calls any other route. It never fails open, and only a GET is retried."""
        if "?" in path:  # the client's own fields would take its place, scope and all
            raise ValueError("the path has a query; give its parameters as keyword arguments")
        return self._server.call(method.upper(), path, fields, repeatable=method.upper() == "GET")


def _path(ref: str) -> str:
    return "/evidence/refs/" + quote(ref, safe="")


class Dossier(_Client, Blocking):
    """A client. Threads may share it."""

    def _connect(self, trust_env: bool) -> None:
        self._http = httpx.Client(trust_env=trust_env)

    def run(self, trace: str, task: str | None = None, *, campaign: str | None = None, cycle: int | None = None) -> Run:
        """Names a run, new or not. It sends nothing yet."""
        return Run(self._http, self._server, trace, task, campaign, cycle)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncDossier(_Client, Awaiting):
    """Dossier for asyncio: its calls are awaited, and its runs and steps take `async with`."""

    def _connect(self, trust_env: bool) -> None:
        self._http = httpx.AsyncClient(trust_env=trust_env)

    def run(
        self, trace: str, task: str | None = None, *, campaign: str | None = None, cycle: int | None = None
    ) -> AsyncRun:
        """Names a run, new or not. It sends nothing yet."""
        return AsyncRun(self._http, self._server, trace, task, campaign, cycle)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
