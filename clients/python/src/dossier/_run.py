"""Runs and their steps."""

import traceback
from collections.abc import Iterable
from typing import Any, Unpack

from . import _calls
from ._io import AsyncBlock, Block, Plan, operation
from ._server import Server, log
from ._types import Bundle, BundleFields, Diagnosis, DossierError, FactFields, Kind, Names, Status


def _ending(error: BaseException | None, standing: Iterable[Status]) -> tuple[Status, str | None]:
    """Says how a block ended: by what it raised, else by the worst of what stands within it."""
    # LangGraph pauses and routes by raising.
    names = {kind.__name__ for kind in type(error).__mro__}
    if "GraphInterrupt" in names:
        return "deferred", str(error)
    if error is None or "ParentCommand" in names or isinstance(error, SystemExit) and not error.code:
        worst: list[Status] = ["failed", "deferred", "unknown"]
        return min({*standing} & {*worst}, key=worst.index, default="ok"), None
    if isinstance(error, Exception | SystemExit):
        return "failed", "".join(traceback.format_exception(error))
    return "unknown", f"Stopped by {type(error).__name__}."


def _keeping(error: BaseException | None, plan: Plan[object]) -> Plan[None]:
    """A failure to record an exception must not take its place."""
    try:
        yield from plan
    except DossierError as lost:
        if error is None:
            raise
        log.warning("could not record %s: %s", type(error).__name__, lost)


class _Run:
    def __init__(
        self, http: Any, server: Server, trace: str, task: str | None, campaign: str | None, cycle: int | None
    ) -> None:
        self._http, self._server, self._task, self._campaign = http, server, task, campaign
        self.trace = trace
        self.cycle = cycle
        """The attempt that facts go to. It is None until the server has been asked."""
        self._closed = self._starting = False
        self._steps: dict[str, Status] = {}
        self._recorded: BaseException | None = None

    @operation
    def record(self, kind: Kind, text: str | None = None, **fields: Unpack[FactFields]) -> Plan[list[str]]:
        """Records a fact in the current attempt."""
        return self._write(_calls.fact(kind, text, fields))

    @operation
    def bundle(self, query: str | None = None, **fields: Unpack[BundleFields]) -> Plan[Bundle]:
        """Gives cited text for a model call: this run's facts, then history, then reviewed cases."""
        return _calls.bundle(self._server, {"trace": self.trace, "cycle": self.cycle, "query": query, **fields})

    @operation
    def diagnose(self) -> Plan[Diagnosis]:
        """Names the step that caused the run's failure. The next attempt's bundles carry the answer."""
        call = self._server.call("POST", "/diagnose", {"trace": self.trace})
        unsure = {"control": "halt", "inconclusive": True}
        reply = yield from self._server.guard(call, lambda e: {**unsure, "reason_code": e.code, "explanation": str(e)})
        return Diagnosis.read(reply)

    @operation
    def finish(self, status: Status = "ok", text: str | None = None) -> Plan[list[str]]:
        """Ends the attempt, as leaving `with run:` does. What the run teaches is then in memory."""
        refs = yield from self._write(_calls.fact("outcome", text, {"status": status}))
        self._closed = status != "deferred"
        return refs

    def _begin(self) -> Plan[None]:
        self._starting = True
        yield from self._write()

    def _end(self, error: BaseException | None) -> Plan[None]:
        if not self._closed:
            status, text = _ending(error, self._steps.values())
            told = None if error is self._recorded else text
            yield from _keeping(error, _Run.finish.plan(self, status, told))

    def _write(self, *facts: dict[str, Any]) -> Plan[list[str]]:
        return self._server.guard(self._send(list(facts)), lambda _: [])

    def _send(self, facts: list[dict[str, Any]]) -> Plan[list[str]]:
        yield from self._pin_cycle()
        if task := self._task:
            # Each process of a run may give the task, and the name keeps it to one.
            facts = [_calls.fact("task", task, {"name": "goal"}), *facts]
        if not facts:
            return []
        pinned = [{**fact, "cycle": self.cycle} for fact in facts]
        batch = {"trace": self.trace, "campaign": self._campaign, "facts": pinned}
        reply = yield from self._server.call("POST", "/evidence/facts", batch)
        self._task = None
        return list(reply.get("refs", [])[1 if task else 0 :])

    def _pin_cycle(self) -> Plan[None]:
        """Opens a cycle by writing to it. POST /evidence/cycles, sent twice, would open two."""
        if self.cycle is None:
            try:
                outline = yield from self._server.call("GET", "/evidence/outline", {"trace": self.trace})
            except DossierError as error:
                if error.code != "not_found":
                    raise
                outline = {}
            if self.cycle is None:  # or another thread or task has asked meanwhile
                self.cycle, self._closed = outline.get("cycle", 1), outline.get("closed", False)
        if self._starting and self._closed:
            self._closed, self._steps, self.cycle = False, {}, (self.cycle or 1) + 1
        self._starting = False


class _Step:
    def __init__(self, run: _Run, name: str, needs: Names) -> None:
        self._run, self._http = run, run._http
        self.name = name
        self._place: FactFields = {"step": name, "needs": [needs] if isinstance(needs, str) else list(needs)}
        self._checks: dict[str, Status] = {}

    @operation
    def record(self, kind: Kind, text: str | None = None, **fields: Unpack[FactFields]) -> Plan[list[str]]:
        """Records a fact of this step."""
        return self._write(kind, text, fields)

    @operation
    def product(self, value: object, **fields: Unpack[FactFields]) -> Plan[list[str]]:
        """Records what the step made: a string as text, and anything else as data."""
        if isinstance(value, str):
            return self._write("product", value, fields)
        return self._write("product", None, {**fields, "data": value})

    @operation
    def check(self, name: str, passed: object, text: str | None = None) -> Plan[bool]:
        """Records a check of the product, and gives whether it passed. One that stays failed fails the step."""
        status: Status = "ok" if passed else "failed"
        self._checks[name] = status
        yield from self._write("validation", text, {"name": name, "status": status})
        return status == "ok"

    @operation
    def bundle(self, query: str | None = None, **fields: Unpack[BundleFields]) -> Plan[Bundle]:
        """Gives cited text for this step's model call, with the products of the steps that it needs."""
        place = {"trace": self._run.trace, "cycle": self._run.cycle, **self._place}
        return _calls.bundle(self._run._server, {**place, "query": query, **fields})

    def _write(self, kind: Kind, text: str | None, fields: FactFields) -> Plan[list[str]]:
        return self._run._write(_calls.fact(kind, text, {**self._place, **fields}))

    def _begin(self) -> Plan[None]:
        return self._run._begin()

    def _end(self, error: BaseException | None) -> Plan[None]:
        status, text = _ending(error, self._checks.values())
        self._checks.clear()  # another attempt makes another product
        self._run._steps[self.name], self._run._recorded = status, error
        return _keeping(error, self._write("outcome", text, {"status": status}))


class Step(_Step, Block):
    """`with` records how the step ended. An exception is recorded, and goes on its way."""


class AsyncStep(_Step, AsyncBlock):
    """Step, for `async with`."""


class Run(_Run, Block):
    """One trace. `with` is one attempt at it: entering a run that has ended starts the next."""

    def step(self, name: str, needs: Names = ()) -> Step:
        """Names a step, and the steps whose products it reads."""
        return Step(self, name, needs)


class AsyncRun(_Run, AsyncBlock):
    """Run, for `async with`."""

    def step(self, name: str, needs: Names = ()) -> AsyncStep:
        """Names a step, and the steps whose products it reads."""
        return AsyncStep(self, name, needs)
