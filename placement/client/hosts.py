"""Hosts: reading them, adding them up, and declaring them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from placement.client.transport import Json, Transport, segment

_DISABLED = "COMPUTE_STATUS_DISABLED"

Selection = Mapping[str, Sequence[str]]
"""Any of `hosts`, `member_of` and `traits`: `{"member_of": ["rack3"]}`."""


class HostFilters(TypedDict, total=False):
    name: str | None
    trait: Sequence[str]
    member_of: Sequence[str]
    resource_class: str | None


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
