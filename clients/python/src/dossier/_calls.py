"""The calls that a client, a run and a step share."""

import uuid
from collections.abc import Mapping
from typing import Any

from ._io import Plan
from ._json import fit
from ._server import Server, present
from ._types import Bundle, DossierError, Kind


def with_id(record: Mapping[str, object]) -> dict[str, Any]:
    """Gives a fact or a unit an id, so that sending it again does not store it again."""
    return {"id": uuid.uuid4().hex, **present(record)}


def fact(kind: Kind, text: str | None, fields: Mapping[str, object]) -> dict[str, Any]:
    text, data = fit(text, fields.get("data"))
    return with_id({**fields, "kind": kind, "text": text, "data": data})


def degraded(error: DossierError) -> dict[str, Any]:
    return {"degraded": [f"{error.code}: {error}"]}


def bundle(server: Server, fields: Mapping[str, object]) -> Plan[Bundle]:
    return Bundle.read((yield from server.guard(server.call("POST", "/evidence/bundle", fields), degraded)))


def write(server: Server, path: str, fields: Mapping[str, object]) -> Plan[list[str]]:
    reply = yield from server.guard(server.call("POST", path, fields), degraded)
    return list(reply.get("refs", []))
