"""Finding what has gone wrong, and mending it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from placement.client.transport import LONGEST_PAGE, Json, Transport, given


class NovaLists(TypedDict, total=False):
    """What should exist. With these, the audit also finds leaks."""

    live_consumers: Sequence[str]
    migrations: Sequence[str]
    lists: Mapping[str, str]
    """In place of those: `servers`, `deleted_servers`, `migrations`, `hypervisors`, as text."""
    records: Mapping[str, Sequence[Any]]
    """Or the same lists as records."""
    allow_omitted: bool
    """The lists are whole, so a consumer that is in none of them gets a fix."""
    asked_ago: float


class Audit(Transport):
    def audit(
        self, *, host: str | None = None, min_age: int | None = None, **lists: Unpack[NovaLists]
    ) -> Json:
        """The report, with the `findings` of all its pages."""
        body = given(lists) or None
        pages = list(self.pages("/ext/audit", body, limit=LONGEST_PAGE, host=host, min_age=min_age))
        return {**pages[0], "findings": [found for page in pages for found in page["findings"]]}

    def make_fix(self, fix: Mapping[str, Any]) -> None:
        """Send one of a finding's `fixes`. It is refused if the consumer has changed since."""
        self.call(fix["method"], fix["path"], fix["body"], version=fix["microversion"])
