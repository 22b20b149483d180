"""Lets each operation be written once, as a generator that yields its waits, for both clients to run."""

import asyncio
import functools
import time
import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, overload

import httpx

P = ParamSpec("P")
T = TypeVar("T")

Plan = Generator[httpx.Request | float, Any, T]
"""Yields a request, to be sent its response or its error, or else the seconds to sleep."""


class Blocking:
    _http: httpx.Client

    def _perform(self, plan: Plan[T]) -> T:
        result: object = None
        while True:
            try:
                wait = plan.send(result)
            except StopIteration as done:
                return done.value  # type: ignore[no-any-return]
            if isinstance(wait, float | int):
                time.sleep(wait)
                continue
            try:
                result = self._http.send(wait)
            except httpx.RequestError as error:
                result = error


class Awaiting:
    _http: httpx.AsyncClient

    async def _perform(self, plan: Plan[T]) -> T:
        result: object = None
        while True:
            try:
                wait = plan.send(result)
            except StopIteration as done:
                return done.value  # type: ignore[no-any-return]
            if isinstance(wait, float | int):
                await asyncio.sleep(wait)
                continue
            try:
                result = await self._http.send(wait)
            except httpx.RequestError as error:
                result = error


class Bracket(Protocol):
    """What a `with` block does on its way in and out."""

    def _begin(self) -> Plan[None]: ...
    def _end(self, error: BaseException | None) -> Plan[None]: ...


class Block(Blocking, Bracket):
    def __enter__(self) -> Self:
        self._perform(self._begin())
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._perform(self._end(error))


class AsyncBlock(Awaiting, Bracket):
    async def __aenter__(self) -> Self:
        await self._perform(self._begin())
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._perform(self._end(error))


class operation(Generic[P, T]):
    """Makes a method of a plan: a plain one on a Blocking object, and a coroutine on an Awaiting one."""

    def __init__(self, plan: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        self.plan = plan
        self.__doc__ = plan.__doc__

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        plan = types.MethodType(self.plan, instance)

        def blocking(*args: Any, **kwargs: Any) -> Any:
            return instance._perform(plan(*args, **kwargs))

        async def awaiting(*args: Any, **kwargs: Any) -> Any:
            return await instance._perform(plan(*args, **kwargs))

        method = awaiting if isinstance(instance, Awaiting) else blocking
        return functools.wraps(plan)(method)
