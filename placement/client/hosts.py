"""Hosts and their aggregates: reading, declaring and auditing them, and what Nova knows of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from placement.client.transport import Json, Transport, given, segment

_LONGEST_AUDIT_PAGE = 20_000

_DISABLED = "COMPUTE_STATUS_DISABLED"

Selection = Mapping[str, Sequence[str]]
"""Any of `hosts`, `member_of` and `traits`: `{"member_of": ["rack3"]}`."""


class HostFilters(TypedDict, total=False):
    name: str | None
    trait: Sequence[str]
    member_of: Sequence[str]
    resource_class: str | None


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


class Hosts(Transport):
    def hosts(
        self,
        limit: int | None = None,
        *,
        kind: Literal["host", "pool", "empty"] | None = None,
        sort: Literal["name", "-name", "fullness", "-fullness"] | None = None,
        **filters: Unpack[HostFilters],
    ) -> Iterator[Json]:
        """Each root provider with its tree, inventories, usage, traits and aggregates."""
        return self.items("/ext/hosts", "hosts", limit, kind=kind, sort=sort, **filters)

    def host(self, provider: str) -> Json:
        """The tree that a provider, given by name or UUID, belongs to."""
        return self._object("GET", f"/ext/hosts/{segment(provider)}")

    def fullness(self, **filters: Unpack[HostFilters]) -> list[Json]:
        """How full each host is."""
        return list(self.get("/ext/fullness", **filters)["hosts"])

    def capacity(
        self, *, member_of: Sequence[str] = (), trait: Sequence[str] = (), by: str | None = None
    ) -> Json:
        """Inventory and usage by class. `by` is `aggregate`, or a kind of aggregate."""
        query = {"member_of": member_of, "trait": trait, "by": by}
        return self._object("GET", "/ext/capacity", query=query)

    def apply(self, declaration: Mapping[str, Any], *, dry_run: bool = False) -> Json:
        """Make providers match a declaration, in one transaction, and return what changed."""
        body = {**declaration, "dry_run": True} if dry_run else dict(declaration)
        # A second apply would report no change, or be refused for a generation that the first used.
        return self._object("POST", "/ext/apply", body, repeatable=dry_run)

    def what_if(
        self,
        declaration: Mapping[str, Any],
        *,
        by: str | None = None,
        each: str | None = None,
        allow: Sequence[str] = (),
        show_places: bool = False,
    ) -> Json:
        """Capacity, headroom and survival before and after an apply, which is not made.

        The declaration may also have `add`: more work, as `{"flavor": "m.large", "count": 200}`.
        """
        options = {"by": by, "each": each, "allow": list(allow), "show_places": show_places}
        body = {**declaration, **{key: value for key, value in options.items() if value}}
        return self._object("POST", "/ext/what_if", body, repeatable=True)

    def disable(self, selection: Selection, *, dry_run: bool = False) -> Json:
        """Mark the hosts of a selection, such as `{"member_of": ["rack3"]}`, as disabled."""
        entry = {"select": dict(selection), "traits": [_DISABLED]}
        return self.apply({"providers": [entry]}, dry_run=dry_run)

    def enable(self, selection: Selection, *, dry_run: bool = False) -> Json:
        """Undo `disable`."""
        entry = {"select": dict(selection), "traits": [f"!{_DISABLED}"]}
        return self.apply({"providers": [entry]}, dry_run=dry_run)

    def aggregates(self, limit: int | None = None, *, kind: str | None = None) -> Iterator[Json]:
        """The aggregates that have a name or a member."""
        return self.items("/ext/aggregates", "aggregates", limit, kind=kind)

    def name_aggregate(self, aggregate: str, name: str, *, kind: str | None = None) -> Json:
        """Set an aggregate's name and its kind, such as `rack` or `zone`."""
        body = {"name": name, "kind": kind}
        return self._object("PUT", f"/ext/aggregates/{segment(aggregate)}", body)

    def forget_aggregate(self, aggregate: str) -> None:
        """Forget an aggregate's name and kind. Its members stay in it."""
        self.call("DELETE", f"/ext/aggregates/{segment(aggregate)}")

    def audit(
        self, *, host: str | None = None, min_age: int | None = None, **lists: Unpack[NovaLists]
    ) -> Json:
        """The report, with the `findings` of all its pages."""
        body = given(lists) or None
        query = {"limit": _LONGEST_AUDIT_PAGE, "host": host, "min_age": min_age}
        pages = list(self.pages("/ext/audit", body, **query))
        return {**pages[0], "findings": [found for page in pages for found in page["findings"]]}

    def make_fix(self, fix: Mapping[str, Any]) -> None:
        """Send one of a finding's `fixes`. It is refused if the consumer has changed since."""
        self.call(fix["method"], fix["path"], fix["body"], version=fix["microversion"])

    def facts(
        self, kind: str, limit: int | None = None, *, keys: Sequence[str] | None = None
    ) -> Iterator[Json]:
        """The stored facts of a kind, such as `hosts`, each as its `key` and the `fact`."""
        return self.items("/ext/nova/facts", "facts", limit, kind=kind, with_key=keys)

    def update_facts(
        self, facts: Mapping[str, Mapping[str, Any]], *, ends_sync: bool = False
    ) -> Json:
        """Store facts, by kind and key. None forgets one. Up to 10,000 of a kind, all or none."""
        return self._object(
            "POST", "/ext/nova/facts", {**facts, "ends_sync": ends_sync}, repeatable=True
        )

    def explain_server(
        self,
        server: str,
        *,
        method: str | None = None,
        provider: str | None = None,
        facts: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> Json:
        """Which hosts could take one of Nova's servers. `facts` override those that are stored."""
        body = {"server": server, "method": method, "provider": provider, "facts": facts}
        return self._ask("/ext/nova/explain", body)

    def forget_facts(self) -> None:
        """Forget all facts, and that there was a sync."""
        self.call("DELETE", "/ext/nova/facts", repeatable=True)
