"""Declaring a route. Gates, policy, validation and the API reference all follow from this."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from placement.api.fields import Field, Text
from placement.api.microversions import LATEST, Version
from placement.api.replies import Response
from placement.api.rules import MONITOR, Rule

if TYPE_CHECKING:
    from placement.api.targets import Owner

Handler = TypeVar("Handler", bound=Callable[..., Response])
Target = Callable[..., Iterable["Owner"]]


class NoBody(Field):
    """A reply without a body, where it needs a `doc` or belongs to some microversions only."""


class TextBody(Text):
    """A reply that is not JSON."""

    def __init__(self, media_type: str, **options: Any) -> None:
        self.media_type = media_type
        super().__init__(**options)


@dataclass(frozen=True, slots=True)
class Operation:
    method: str
    path: str
    handler: Callable[..., Response]
    rule: Rule | None
    """None for a route that needs no token."""
    since: Version = Version.FIRST
    body: Field | None = None
    body_until: Version = LATEST
    """After this version the body is ignored."""
    body_is_optional: bool = False
    """Whether no body, which needs no content type, means the same as `{}`."""
    large_body: bool = False
    """Whether the body may pass `[limits] max_small_body_bytes`."""
    query: Field | None = None
    replies: Mapping[int, Field | None] | None = None
    """Each successful status, with the schema of its JSON body if it has one."""
    refusals: Mapping[int, str] | None = None
    """When each error status is given, beyond what every route may refuse."""
    target: Target | None = None
    """From the path's variables, finds whose data the request is about. See `targets`."""
    checks_accept: bool = True
    """Whether a GET refuses a client that will not take JSON."""
    in_reference: bool = True
    """False for what is served here but is no part of the API, such as a page."""

    @property
    def path_template(self) -> str:
        """The path as documents write it: `/traits/{name}`."""
        return re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", self.path)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.handler) or "").partition("\n")[0]

    @property
    def description(self) -> str:
        """The handler's docstring after its first line. It is written for the API's users."""
        return (inspect.getdoc(self.handler) or "").partition("\n")[2].strip()


class _Options(TypedDict, total=False):
    since: Version
    body: Field
    body_until: Version
    body_is_optional: bool
    large_body: bool
    query: Field
    replies: Mapping[int, Field | None]
    refusals: Mapping[int, str]
    target: Target
    checks_accept: bool
    in_reference: bool


class Routes:
    """The operations of one module. Declare a path's methods in the order of its `Allow`."""

    def __init__(self, since: Version = Version.FIRST) -> None:
        self.operations: list[Operation] = []
        self._since = since

    def __call__(
        self, method: str, path: str, rule: Rule | None, **options: Unpack[_Options]
    ) -> Callable[[Handler], Handler]:
        options.setdefault("since", self._since)
        if rule and method == "GET" and not rule.is_extension:
            rule = rule.or_for(MONITOR)

        def register(handler: Handler) -> Handler:
            self.operations.append(Operation(method, path, handler, rule, **options))
            return handler

        return register
