"""Writes any Python value as JSON that the server takes. It never raises, and never consumes an iterator."""

import dataclasses
import enum
import hashlib
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from collections.abc import Set as AbstractSet
from datetime import date, time
from decimal import Decimal
from typing import Any

MAX_RECORD = 4 << 20
MAX_DEPTH = 60  # the server takes 64, and a request wraps a value in a few of its own
KEPT = 32 << 10  # characters kept of each end of what is too large

_COMMON = {str, int, float, bool, type(None)}
_WORDS: dict[object, str] = {None: "null", True: "true", False: "false"}
_quote = json.JSONEncoder(ensure_ascii=False).encode


class Encoded(bytes):
    """JSON that is written already."""


def encode(value: object) -> bytes:
    return b"".join(_pieces(value, ()))


def fit(prose: object, data: object) -> tuple[str | None, Encoded | None]:
    """Gives a fact's text and data within the record limit. What is cut says so."""
    text = prose if prose is None or isinstance(prose, str) else encode(prose).decode()
    size = len(valid(text or "").encode())
    if text and size > MAX_RECORD - 8 * KEPT:
        text = f"{_head(text)}\n… cut from {size} bytes …\n{_head(text[: -KEPT - 1 : -1])[::-1]}"
        size = len(valid(text).encode())
    if data is None:
        return text, None
    written = bytearray()
    for piece in _pieces(data, ()):
        written += piece
        if size + len(written) > MAX_RECORD:
            # As data, a part of it would pass for the whole when runs are compared.
            note = f"A {type(data).__name__} too large to keep, which begins: {_head(written.decode())} …"
            return f"{text}\n{note}" if text else note, None
    return text, Encoded(written)


def _head(text: str) -> str:
    """Drops the word that the cut falls in: the server would not recognise half a secret."""
    return re.sub(r"^[\w+/=.-]{1,2000}", "", text[:KEPT][::-1], flags=re.ASCII)[::-1]


def valid(text: str) -> str:
    """Spells out lone surrogates, which stand for the bytes of a file name that is not UTF-8."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _pieces(value: object, within: tuple[int, ...]) -> Iterator[bytes]:
    if isinstance(value, Encoded):
        yield value
        return
    try:
        plain = _plain(value)
    except Exception:  # noqa: BLE001 - a caller's own class may raise anything
        plain = f"<{type(value).__name__} that cannot be shown>"
    if not isinstance(plain, dict | list):
        yield _scalar(plain).encode()
    elif id(value) in within:
        yield b'"<circular reference>"'
    elif len(within) >= MAX_DEPTH:
        yield b'"<nested too deep>"'
    else:
        yield from _container(plain, (*within, id(value)))


def _container(plain: dict[str, object] | list[object], within: tuple[int, ...]) -> Iterator[bytes]:
    if isinstance(plain, dict):
        brackets, members = b"{}", ((_quote(name) + ":", value) for name, value in plain.items())
    else:
        brackets, members = b"[]", (("", value) for value in plain)
    yield brackets[:1]
    for i, (label, value) in enumerate(members):
        # Most values are plain already, and a generator for each would take most of the time.
        scalar = _scalar(value) if type(value) in _COMMON else ""
        yield f"{',' if i else ''}{label}{scalar}".encode()
        if not scalar:
            yield from _pieces(value, within)
    yield brackets[1:]


def _scalar(value: object) -> str:
    if isinstance(value, str):
        return _quote(valid(value))
    if isinstance(value, float) and math.isfinite(value):
        return float.__repr__(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return _WORDS[value]
    number = Decimal(value)  # unlike an int, it may have any number of digits
    return str(number) if number.is_finite() else f'"{number}"'


def _plain(value: Any) -> object:
    """Takes one level of a value to what JSON has."""
    match value:
        case enum.Enum():
            return _plain(value.value)
        case None | str() | int() | float() | Decimal():
            return value
        case date() | time():
            return value.isoformat()
        case bytes() | bytearray() | memoryview():
            return _bytes(bytes(value))
        case Mapping():
            return _object(value.items())
        case tuple() if hasattr(value, "_asdict"):
            return _object(value._asdict().items())
        case AbstractSet():
            return sorted(value, key=lambda member: (not isinstance(member, int | float), _order(member)))
        case Sequence() | ValuesView():
            return list(value)
    return _foreign(value)


def _order(member: object) -> Any:
    return member if isinstance(member, int | float) else repr(member)


def _foreign(value: Any) -> object:
    """Knows numpy, pandas and pydantic by their methods, so that it needs none of them."""
    kind = type(value)
    if dataclasses.is_dataclass(kind):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(kind) if f.repr}
    if hasattr(kind, "model_dump"):
        return _plain(value.model_dump())
    if hasattr(kind, "iterrows"):
        numbered = value.index.name is None and value.index.dtype.kind == "i"
        return (value if numbered else value.reset_index(allow_duplicates=True)).to_dict("records")
    if hasattr(kind, "iloc"):
        return _object(value.items())
    if hasattr(kind, "tolist"):
        return _array(value)
    return str(value)


def _array(value: Any) -> object:
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if kind and getattr(value, "shape", ()):
        return list(getattr(value, "A", value))  # each row of a matrix is a matrix again
    # tolist gives nanoseconds for a time, and 0.10000000149 for a float32's 0.1.
    if kind in ("M", "m"):
        return str(value)
    return _plain(float(str(value)) if kind == "f" and str(value) != "--" else value.tolist())


def _object(items: Iterable[tuple[object, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in items:
        plain = key if type(key) is str else _plain(key)
        name = valid(plain) if isinstance(plain, str) else encode(key).decode()
        while name in members:  # as for 1 and "1"
            name += "'"
        members[name] = value
    return members


def _bytes(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return f"<{len(value)} bytes, sha256 {hashlib.sha256(value).hexdigest()[:16]}>"
