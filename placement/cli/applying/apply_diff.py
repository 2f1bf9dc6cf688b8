"""The reply to an apply, as a diff for people."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from placement.cli.display import counted
from placement.model.aggregates import ZONE, is_misspelt_zone
from placement.model.inventory import Inventory

Record = Mapping[str, Any]

_SIGNS = {"create": "+", "update": "~", "delete": "-"}


def lines(reply: Record) -> Iterator[str]:
    yield from (_aggregate(**change) for change in reply.get("aggregates", ()))
    for change in reply["changes"]:
        yield from _provider(change, reply.get("aggregate_names", {}))
    for key, noun in (("new_resource_classes", "resource class"), ("new_traits", "trait")):
        yield from (f"+ {noun} {name}" for name in reply[key])
    for move in reply["moves"]:
        way = f"{move['from']['name']} -> {move['to']['name']}"
        yield f"> {move['consumer']}: {move['amount']} {move['resource_class']} moves {way}"
    yield _summary(reply)


def unusual_fields(inventory: Record) -> dict[str, Any]:
    """The total, and the fields that are not at their defaults."""
    usual = Inventory._field_defaults
    return {key: inventory[key] for key in Inventory._fields if inventory[key] != usual.get(key)}


def _aggregate(before: Record | None, after: Record | None) -> str:
    old, new = (
        f"{each['name']} ({each['kind']})" if each and each["kind"] else each and each["name"]
        for each in (before, after)
    )
    if after and is_misspelt_zone(after["kind"]):
        new = f"{new}, which plans do not take for a zone: that kind is exactly `{ZONE}`"
    if old and new:
        return f"~ aggregate {old} -> {new}"
    return f"+ aggregate {new}" if new else f"- name of aggregate {old}"


def _provider(change: Record, aggregate_names: Mapping[str, str]) -> Iterator[str]:
    action, parent = change["action"], change.get("parent")
    heading = f"{_SIGNS[action]} {change['provider']['name']}"
    if parent and action != "update":
        heading += f" (under {_name(parent['before'] or parent['after'])})"
    yield heading
    if "name" in change:
        yield f"    ~ name {change['name']['before']} -> {change['name']['after']}"
    if parent and action == "update":
        yield f"    ~ parent {_name(parent['before'])} -> {_name(parent['after'])}"
    for name, pair in change.get("inventories", {}).items():
        yield f"    {_inventory(name, pair['before'], pair['after'])}"
    for key in ("traits", "aggregates"):
        for sign, side in (("+", "added"), ("-", "removed")):
            if key in change and change[key][side]:
                names = sorted(aggregate_names.get(item, item) for item in change[key][side])
                yield f"    {sign} {key} {', '.join(names)}"


def _inventory(name: str, old: Record, new: Record) -> str:
    if old and new:
        edits = (f"{key} {old[key]} -> {new[key]}" for key in new if old[key] != new[key])
        return f"~ {name} {', '.join(edits)}"
    fields = (f"{key} {value}" for key, value in unusual_fields(old or new).items())
    return f"{'+' if new else '-'} {name} {', '.join(fields)}"


def _name(provider: Record | None) -> str:
    return str(provider["name"]) if provider else "(none)"


def _summary(reply: Record) -> str:
    if not reply["changed"]:
        return "Nothing to change."
    counts = Counter(f"{change['action']}d" for change in reply["changes"])
    parts = [f"{counted(count, 'provider')} {done}" for done, count in counts.items()]
    named = Counter("named" if c["after"] else "forgotten" for c in reply.get("aggregates", ()))
    parts += [f"{counted(count, 'aggregate')} {done}" for done, count in named.items()]
    if reply["moves"]:
        parts.append(f"{counted(len(reply['moves']), 'allocation')} moved")
    lead = "Dry run. It would be" if reply["dry_run"] else "Applied"
    return f"{lead}: {', '.join(parts)}."
