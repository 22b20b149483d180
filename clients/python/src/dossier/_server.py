"""Finds the server and its token, and makes one call to it, with retries."""

import ipaddress
import logging
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx

from ._io import Plan, T
from ._json import encode, valid
from ._types import DossierError

DEFAULT_URL = "http://127.0.0.1:7411"
FIRST_PAUSE = 0.25
TRANSIENT = {429, 500, 502, 503, 504}

log = logging.getLogger("dossier")


def data_folder() -> Path:
    """Follows the server's choice."""
    if named := os.environ.get("DOSSIER_DATA"):
        return Path(named)
    if os.path.isabs(base := os.environ.get("XDG_DATA_HOME", "")):
        return Path(base, "dossier")
    usual = {"win32": os.environ.get("LOCALAPPDATA", "~/AppData/Local"), "darwin": "~/Library/Application Support"}
    return Path(os.path.expanduser(usual.get(sys.platform, "~/.local/share")), "dossier")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def present(fields: Mapping[str, object]) -> dict[str, Any]:
    """Drops what is absent. A time with no zone is local in Python, and would be UTC to the server."""
    return {k: _zoned(v) if isinstance(v, datetime) else v for k, v in fields.items() if v is not None}


def _zoned(moment: datetime) -> datetime:
    """Takes a subclass too, though pandas' own astimezone refuses a time with no zone."""
    try:
        return datetime.combine(moment.date(), moment.timetz()).astimezone()
    except (ValueError, OverflowError, OSError):  # NaT, or a year that the system's clock lacks
        return moment


@dataclass
class Health:
    """What the last call showed. A client's scopes share it."""

    down: bool = False
    rest_until: float = 0


@dataclass
class Server:
    url: httpx.URL
    token: str | None
    place: dict[str, str | None]
    fail_open: bool
    timeout: float
    retries: int
    health: Health = field(default_factory=Health)

    @property
    def local(self) -> bool:
        return is_loopback(self.url.host)

    def call(
        self, method: str, path: str, fields: Mapping[str, object], repeatable: bool = True
    ) -> Plan[dict[str, Any]]:
        if self.fail_open and time.monotonic() < self.health.rest_until:
            raise DossierError(f"{self.url} did not answer a moment ago")
        request = self._request(method, path, present({**self.place, **fields}))
        retries = self.retries if repeatable and not (self.fail_open and self.health.down) else 0
        for attempt in range(retries + 1):
            if attempt:
                yield FIRST_PAUSE * 2 ** (attempt - 1)
            start = time.monotonic()
            result = yield request
            self.health.down = not isinstance(result, httpx.Response) or result.status_code in TRANSIENT
            if not self.health.down:
                break
            if self.fail_open and isinstance(result, httpx.TimeoutException):
                # A server that hangs must not cost a pipeline its timeout at every call.
                self.health.rest_until = time.monotonic() + 5 * (time.monotonic() - start)
                break
        return self._read(result)

    def guard(self, plan: Plan[T], instead: Callable[[DossierError], T]) -> Plan[T]:
        """Gives the plan's result or, if it fails and the client fails open, another."""
        try:
            return (yield from plan)
        except DossierError as error:
            if not self.fail_open:
                raise
            log.warning("going on without Dossier: %s", error)
            return instead(error)

    def _request(self, method: str, path: str, fields: dict[str, Any]) -> httpx.Request:
        in_body = method in ("POST", "PUT")
        return httpx.Request(
            method,
            str(self.url).rstrip("/") + path,
            content=encode(fields) if in_body else None,
            params=None if in_body else {k: valid(v) if isinstance(v, str) else v for k, v in fields.items()},
            headers={b"Authorization": f"Bearer {self._token()}".encode(), b"Content-Type": b"application/json"},
            extensions={"timeout": httpx.Timeout(self.timeout).as_dict()},
        )

    def _token(self) -> str:
        """Reads the file at each call, as the server may start after the client."""
        if self.token:
            return self.token.strip()
        if not self.local:
            raise DossierError(f"{self.url} is not local, so it needs a token; set DOSSIER_TOKEN", "unauthorized")
        path = data_folder() / "token"
        try:
            return path.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            cure = "start `dossier serve`, or set DOSSIER_DATA or DOSSIER_TOKEN"
            raise DossierError(f"cannot read a token from {path} ({error.strerror}); {cure}", "unauthorized") from None

    def _read(self, result: httpx.Response | httpx.RequestError) -> dict[str, Any]:
        if not isinstance(result, httpx.Response):
            # Only the kind of error is told, since its text may quote a header.
            cure = "start `dossier serve`, or check DOSSIER_URL and DOSSIER_TOKEN"
            raise DossierError(f"{self.url} did not answer ({type(result).__name__}); {cure}")
        try:
            body = result.json()
        except ValueError:
            body = None
        if isinstance(body, dict) and result.is_success:
            return body
        if isinstance(body, dict) and "code" in body and "detail" in body:
            raise DossierError(body["detail"], body["code"], body.get("field", ""), body.get("needed_budget", 0))
        raise DossierError(f"{self.url} gave {result.status_code}, and not as Dossier does; check DOSSIER_URL")
