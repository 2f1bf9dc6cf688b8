"""Sending calls: queries, pages, retries and errors. Each subject's methods build on this."""

import itertools
import json
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import requests

from placement.client.errors import Error, Refusal, Unauthenticated, Unreachable

Json = dict[str, Any]
"""An object of a reply, with the fields that the API reference gives it."""

LONGEST_PAGE = 1000
RETRIES = 5
TIMEOUT_SECONDS = 600

_VERSION = "1.39"
_CONNECT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 8


class Transport:
    def __init__(
        self,
        url: str,
        session: requests.Session,
        *,
        retries: int = RETRIES,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        """The session carries the credentials. `timeout` is the longest wait for one reply."""
        self.url, self.retries, self.timeout = url.rstrip("/"), retries, timeout
        self._session = session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections that are kept open between calls."""
        self._session.close()

    def get(self, path: str, **query: object) -> Any:
        """Read any route. Parameters that are None are left out, and lists repeat."""
        return self.call("GET", path, query=query)

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Mapping[str, object] | None = None,
        repeatable: bool = False,
        version: str = _VERSION,
    ) -> Any:
        """Call any route, and return the decoded reply, or None if it is empty.

        While the server is unreachable, a GET is sent again, and so is a call marked
        `repeatable`: one that does no more when it arrives twice. The first retry is at once,
        since another worker may answer, and the next ones pause for 1, 2, 4 and 8 seconds.
        """
        text = urlencode(given(query or {}), doseq=True, errors="replace")
        url = f"{self.url}{path}?{text}" if text else self.url + path
        for attempt in range(self.retries if repeatable or method == "GET" else 0):
            try:
                return self._send(method, url, body, version)
            except Unreachable:
                if attempt:
                    time.sleep(min(2 ** (attempt - 1), _LONGEST_PAUSE_SECONDS))
        return self._send(method, url, body, version)

    def items(
        self, path: str, key: str, limit: int | None = None, **query: object
    ) -> Iterator[Any]:
        """The items under `key` of a paged list: all of them, or the first `limit`."""
        pages = self.pages(path, limit=min(limit or LONGEST_PAGE, LONGEST_PAGE), **query)
        return itertools.islice((item for page in pages for item in page[key]), limit)

    def pages(self, path: str, body: object = None, **query: object) -> Iterator[Json]:
        """Each page of a list, fetched when it is needed. A `body` is posted for every page."""
        method = "GET" if body is None else "POST"
        while True:
            page = self.call(method, path, body, query=query, repeatable=True)
            following = page.pop("next", None)
            yield page
            if not following:
                return
            # Only the link's query is used. Behind a proxy that strips a prefix, its path is wrong.
            query = dict(parse_qs(urlsplit(following).query, keep_blank_values=True))

    def _send(self, method: str, url: str, body: object, version: str) -> Any:
        headers = {"Accept": "application/json", "OpenStack-API-Version": f"placement {version}"}
        try:
            reply = self._session.request(
                method,
                url,
                json=body,
                headers=headers,
                timeout=(_CONNECT_SECONDS, self.timeout),
                # Unless it is repeated here, REQUESTS_CA_BUNDLE overrides the session's setting.
                verify=self._session.verify,
                # A redirect would take the token along to another server.
                allow_redirects=False,
            )
        except requests.RequestException as error:
            raise Unreachable(f"Cannot reach {self.url}: {_root_cause(error)}") from None
        status = reply.status_code
        if status == 401:
            raise Unauthenticated(f"{self.url} wants a valid token.")
        try:
            data: Any = json.loads(reply.content) if reply.content or status >= 300 else None
            if status < 300:
                return data
            refusal = Refusal(status, data["errors"][0])
        except (ValueError, LookupError, TypeError, AttributeError):
            kind = Unreachable if status >= 500 else Error
            raise kind(f"{self.url} answered {status}, and not as Placement does.") from None
        raise Unreachable(refusal.message) if status >= 500 else refusal

    def _ask(self, path: str, body: Mapping[str, object]) -> Json:
        """Post a question. It writes nothing, so it is safe to repeat."""
        return self._object("POST", path, given(body), repeatable=True)

    def _object(self, method: str, path: str, body: object = None, **options: Any) -> Json:
        """As `call`, for a route that answers with an object."""
        reply: Json = self.call(method, path, body, **options)
        return reply


def given(fields: Mapping[str, object]) -> Json:
    """The fields that are not None."""
    return {key: value for key, value in fields.items() if value is not None}


def segment(name: object) -> str:
    """A name or a UUID as one segment of a path."""
    return quote(str(name), safe="", errors="replace")


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)
