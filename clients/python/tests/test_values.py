import enum
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest

from conftest import told
from dossier import Dossier
from dossier._json import MAX_RECORD, encode


@dataclass
class Order:
    day: date
    note: str = field(default="private", repr=False)


class Point(NamedTuple):
    x: int


class Side(enum.Enum):
    BUY = "buy"


class Unprintable:
    def __str__(self) -> str:
        raise RuntimeError


def circle() -> list[object]:
    members: list[object] = [1]
    members.append(members)
    return members


shared = [1]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([float("nan"), float("-inf"), Decimal("NaN"), 0.1, True], ["NaN", "-Infinity", "NaN", 0.1, True]),
        (Order(date(2027, 1, 2)), {"day": "2027-01-02"}),
        (datetime(2027, 1, 2, 3, tzinfo=UTC), "2027-01-02T03:00:00+00:00"),
        ([Point(1), Side.BUY, PurePosixPath("/a"), uuid.UUID(int=0)], [{"x": 1}, "buy", "/a", str(uuid.UUID(int=0))]),
        ({10, 9, "a"}, [9, 10, "a"]),
        ([b"ok", b"\xff"], ["ok", "<1 bytes, sha256 a8100ae6aa1940d0>"]),
        ({"a\udc80": "\ud800\0猫"}, {"a\\udc80": "\\ud800\0猫"}),
        ({1: 1, "1": 2, (1, 2): 3, date(2027, 1, 2): 4}, {"1": 1, "1'": 2, "[1,2]": 3, "2027-01-02": 4}),
        (circle(), [1, "<circular reference>"]),
        ([shared, shared], [[1], [1]]),
        ([Unprintable()], ["<Unprintable that cannot be shown>"]),
        (np.array([[0.1, np.nan]], dtype=np.float32), [[0.1, "NaN"]]),
        ([np.int64(2), np.True_, np.float64(0.5), np.array(3)], [2, True, 0.5, 3]),
        (np.array(["2027-01-02"], dtype="datetime64[ns]"), ["2027-01-02T00:00:00.000000000"]),
        (np.array([[1, 2]]).view(np.matrix), [[1, 2]]),
        (np.ma.array([1.0, 2.0], mask=[False, True]), [1.0, None]),
        (pd.DataFrame({"close": [1.5]}, index=pd.Index(["BP"], name="ticker")), [{"ticker": "BP", "close": 1.5}]),
        (pd.DataFrame({"close": [1.5]}), [{"close": 1.5}]),
        (pd.Series({"BP": 1}), {"BP": 1}),
    ],
)
def test_values_reach_the_server(client: Dossier, value: object, expected: object) -> None:
    [ref] = client.run("t").record("product", data=value)
    assert client.expand(ref)["data"] == expected


def test_numbers_keep_their_digits() -> None:
    assert encode([Decimal("1.10"), 10**5000]) == b"[1.10,1" + b"0" * 5000 + b"]"


def test_an_iterator_is_left_for_the_pipeline() -> None:
    rows = iter([1, 2])
    encode(rows)
    assert list(rows) == [1, 2]


def test_deep_nesting_is_cut(client: Dossier) -> None:
    value: Any = 1
    for _ in range(5000):
        value = [value]
    [ref] = client.run("t").record("product", data=value)
    assert "nested too deep" in json.dumps(client.expand(ref)["data"])


def test_what_is_past_the_limit_is_cut_and_the_outcome_kept(client: Dossier) -> None:
    with pytest.raises(ValueError), client.run("t").step("a") as step:
        [ref] = step.product([{"row": "word " * 1000}] * 100_000)
        raise ValueError("start " + "猫 " * MAX_RECORD + "end")
    assert told(client, "t") == ["1 a product ok", "1 a outcome failed"]
    assert client.expand(ref)["text"].startswith('A list too large to keep, which begins: [{"row"')
    failure = client.request("GET", "/evidence/facts", trace="t", kind="outcome")["facts"][0]["text"]
    assert "ValueError: start" in failure and failure.rstrip().endswith("end")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be set")
@pytest.mark.parametrize("read", [datetime.fromisoformat, pd.Timestamp])
def test_a_time_with_no_zone_is_local(client: Dossier, read: Callable[[str], datetime]) -> None:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        [ref] = client.remember({"text": "Noon.", "time": read("2027-01-02T12:00")})
    time.tzset()
    assert client.expand(ref)["time"] == "2027-01-02T03:00:00Z"
