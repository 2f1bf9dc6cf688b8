"""The HTTP client behind the operator commands."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urljoin

import click

if TYPE_CHECKING:
    from requests import Session

_VERSION = "1.39"
_CONNECT_SECONDS, _ANSWER_SECONDS = 10, 600


class Failure(click.ClickException):
    """One clear line, and exit status 2."""

    exit_code = 2


class Unreachable(Failure):
    """The server or its database is away, and a later try may succeed."""


class Refusal(Failure):
    def __init__(self, status: int, error: Mapping[str, Any]) -> None:
        super().__init__(str(error.get("detail") or f"The server answered {status}."))
        self.status, self.error, self.code = status, error, error.get("code")


class Client:
    def __init__(self, url: str, session: "Session") -> None:
        """The session carries the credentials."""
        self.url, self._session = url.rstrip("/"), session

    def get(self, path: str, **query: object) -> Any:
        """Parameters that are None are left out, and lists repeat."""
        return self.call("GET", _with_query(path, query))

    def pages(self, path: str, key: str, **query: object) -> Iterator[Any]:
        """The items of a list, page after page, fetched as they are needed."""
        page = self.get(path, **query)
        yield from page[key]
        while page["next"]:
            page = self._send("GET", urljoin(self.url, page["next"]), None)
            yield from page[key]

    def call(self, method: str, path: str, body: object = None, version: str = _VERSION) -> Any:
        """The decoded reply, or None if it is empty."""
        return self._send(method, self.url + path, body, version)

    def _send(self, method: str, url: str, body: object, version: str = _VERSION) -> Any:
        import requests

        try:
            reply = self._session.request(
                method,
                url,
                json=body,
                headers={
                    "Accept": "application/json",
                    "OpenStack-API-Version": f"placement {version}",
                },
                timeout=(_CONNECT_SECONDS, _ANSWER_SECONDS),
                allow_redirects=False,  # The token would go along.
            )
        except requests.RequestException as error:
            raise Unreachable(f"Cannot reach {self.url}: {_root_cause(error)}") from None
        status = reply.status_code
        if status == 401:
            raise Failure(f"{self.url} wants a valid token: give --token, or --os-cloud.")
        try:
            data = json.loads(reply.content) if reply.content or status >= 300 else None
            if status < 300:
                return data
            refusal = Refusal(status, data["errors"][0])  # type: ignore[index]
        except (ValueError, LookupError, TypeError, AttributeError):
            kind = Unreachable if status >= 500 else Failure
            raise kind(f"{self.url} answered {status}, and not as Placement does.") from None
        raise Unreachable(refusal.message) if status >= 500 else refusal


def _with_query(path: str, query: Mapping[str, object]) -> str:
    given = {key: value for key, value in query.items() if value is not None}
    text = urlencode(given, doseq=True, errors="replace")
    return f"{path}?{text}" if text else path


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)
