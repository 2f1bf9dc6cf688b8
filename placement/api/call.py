"""The request in hand, as handlers see it."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING
from wsgiref.types import WSGIEnvironment

from oslo_context.context import RequestContext

from placement.api.microversions import Version

if TYPE_CHECKING:
    from placement.api.routes import Operation
    from placement.api.service import Service


@dataclass(slots=True)
class Call:
    service: "Service"
    caller: RequestContext
    environ: WSGIEnvironment
    version: Version | None = None
    """None until it has been negotiated."""
    operation: "Operation | None" = None
    body: object = None
    """None until it has been parsed."""
    has_large_body: bool = False
    implied_project: str | None = None
    """The only project that a list may show, if the request names none."""


current_call: ContextVar[Call] = ContextVar("current_call")


def service() -> "Service":
    return current_call.get().service


def environ() -> WSGIEnvironment:
    return current_call.get().environ


def version() -> Version:
    return current_call.get().version or Version.FIRST


def at_least(needed: Version) -> bool:
    return version() >= needed
