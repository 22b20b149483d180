"""What calls take and give. The server's /openapi.json describes each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any, Literal, Required, Self, TypedDict

Kind = Literal[
    "task", "outcome", "artifact", "audit",
    "checkpoint", "call", "control",
    "truth", "obligation", "product", "validation", "feedback", "diagnosis", "reference",
]  # fmt: skip
Status = Literal["ok", "failed", "rejected", "deferred", "unknown"]
Source = Literal["observed", "user", "model", "contract"]
Time = date | str
Names = list[str] | tuple[str, ...]  # a str is a Sequence[str] too


class DossierError(Exception):
    """A call was refused, or the server did not answer. `code` is stable, and `unavailable` for the latter."""

    def __init__(self, detail: str, code: str = "unavailable", field: str = "", needed_budget: int = 0) -> None:
        super().__init__(detail)
        self.code, self.field, self.needed_budget = code, field, needed_budget


class FactFields(TypedDict, total=False):
    data: object
    id: str
    name: str
    step: str
    needs: Names
    status: Status
    source: Source
    time: Time
    expires: Time
    pinned: bool


class Unit(TypedDict, total=False):
    text: Required[str]
    id: str
    title: str
    author: str
    time: Time
    group: str
    seq: int
    tags: Mapping[str, object]
    source: Source
    pinned: bool
    supersedes: Names
    expires: Time


class RecallFields(TypedDict, total=False):
    filter: Mapping[str, object]
    as_of: Time
    now: Time
    also_scopes: Names


class BundleFields(RecallFields, total=False):
    budget: int
    consumer: Literal["production", "diagnosis"]
    step: str
    needs: Names
    reads: Sequence[Mapping[str, str]]
    shares: Mapping[str, float]
    explain: Names


@dataclass(frozen=True, kw_only=True)
class Reply:
    raw: dict[str, Any] = field(default_factory=dict, repr=False)
    """The whole reply."""

    @classmethod
    def read(cls, raw: dict[str, Any]) -> Self:
        return cls(raw=raw, **{f.name: raw[f.name] for f in fields(cls) if f.name in raw})


@dataclass(frozen=True, kw_only=True)
class Bundle(Reply):
    """Cited text for a prompt. `str(bundle)` is that text."""

    id: str = ""
    text: str = ""
    tokens: int = 0
    degraded: list[str]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class Hit(Reply):
    ref: str
    id: str
    text: str
    score: float


@dataclass(frozen=True)
class Hits:
    hits: list[Hit]
    degraded: list[str]


@dataclass(frozen=True, kw_only=True)
class Diagnosis(Reply):
    """The step that caused a failure, which may not be the one that failed, and what to do next."""

    control: Literal["continue", "reroute", "halt"]
    reason_code: str
    explanation: str
    inconclusive: bool
    target_step: str | None = None
    failed_step: str | None = None
    evidence: list[str] = field(default_factory=list)
