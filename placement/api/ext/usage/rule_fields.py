"""A consumer's rules, as bodies give them and as replies show them."""

from collections.abc import Mapping
from typing import Any

from placement.api.fields import Array, Boolean, Integer, Map, Object, OneOf, Schema, Text, Uuid
from placement.errors import Invalid
from placement.model.aggregates import Zones
from placement.model.names import LONGEST_NAME
from placement.model.rules import MOST_LABELS, NO_RULES, Affinity, ConsumerGroup, QuerySource, Rules

_MOST_AGGREGATES = 10_000
_HIGHEST_PRIORITY = 2**31 - 1
_PLAIN_AFFINITIES = (Affinity.ANY, Affinity.SAME_HOST, Affinity.DIFFERENT_HOSTS)


def _aggregates_field(doc: str) -> OneOf:
    listed = Array(Text(1, LONGEST_NAME), 1, _MOST_AGGREGATES, unique=True)
    how = "Give a kind, such as `rack`, or a list of names or UUIDs."
    return OneOf(Text(1, LONGEST_NAME), listed, doc=f"{doc} {how}")


class AggregateAffinity(Schema):
    different_aggregates = _aggregates_field("Each member goes in another aggregate.")
    same_aggregate = _aggregates_field("All members go in one aggregate.")


def affinity_field(**options: Any) -> OneOf:
    return OneOf(
        Text(choices=[affinity.value for affinity in _PLAIN_AFFINITIES]),
        Object(AggregateAffinity),
        doc="Whether members must lie together or apart. An object has one of its two keys.",
        **options,
    )


def priority_field(**options: Any) -> Integer:
    doc = "The queue serves higher ones first, and `make_room` may evict lower ones. 0 by default."
    return Integer(-_HIGHEST_PRIORITY, _HIGHEST_PRIORITY, doc=doc, **options)


def labels_field(**options: Any) -> Map:
    return Map(
        Text(0, LONGEST_NAME),
        keys=Text(1, LONGEST_NAME, pattern="^[^=]+$"),
        most=MOST_LABELS,
        doc=f"Up to {MOST_LABELS} texts of your own, by name. A name has no `=`.",
        **options,
    )


class GroupFields(Schema):
    name = Text(1, LONGEST_NAME, required=True, doc="For a claim's members, the claim's UUID.")
    affinity = affinity_field(required=True)
    project_id = Text(1, LONGEST_NAME, doc="The group's owner, if that is not the consumer's.")


class ShownRules(Schema):
    query = Text(
        required=True,
        allow_none=True,
        doc="What it asked for. It is used only while it adds up to what the consumer holds.",
    )
    source = Text(
        choices=[source.value for source in QuerySource],
        required=True,
        allow_none=True,
        doc="Where the query came from. Null if nothing is known of the consumer.",
    )
    group = Object(GroupFields, required=True, allow_none=True)
    same_as = Uuid(
        doc="If the query and the group are long: an earlier consumer of this page that has the "
        "same. Both are then null here."
    )
    pinned = Boolean(required=True, doc="No plan moves it.")
    priority = priority_field(required=True)
    labels = labels_field(required=True)


def loaded_group(name: str, affinity: str | Mapping[str, Any], zones: Zones) -> ConsumerGroup:
    """`affinity` was loaded by `affinity_field`."""
    if isinstance(affinity, str):
        return ConsumerGroup(name, Affinity(affinity))
    if len(affinity) != 1:
        raise Invalid("affinity: give either 'different_aggregates' or 'same_aggregate'.")
    ((key, among),), names = affinity.items(), zones.names
    if isinstance(among, str) and among not in names.kinds and zones.find(among):
        among = [among]
    if isinstance(among, str):
        names.expect_kind(among)
        return ConsumerGroup(name, Affinity(key), kind=among)
    aggregates = tuple(z.uuid if (z := zones.find(each)) else names.resolve(each) for each in among)
    if len(set(aggregates)) < len(aggregates):
        raise Invalid(f"affinity: '{key}' has non-unique elements: it names an aggregate twice.")
    return ConsumerGroup(name, Affinity(key), aggregates)


def shown_rules(rules: Rules, project_id: str) -> dict[str, Any]:
    """Of a consumer of this project."""
    shown = {**rules._asdict(), "source": None if rules == NO_RULES else rules.source}
    if group := rules.group:
        owner = None if group.project_id in ("", project_id) else group.project_id
        shown["group"] = {
            "name": group.name,
            "affinity": shown_affinity(group),
            "project_id": owner,
        }
    return shown


def shown_affinity(group: ConsumerGroup) -> str | dict[str, Any]:
    if group.affinity in _PLAIN_AFFINITIES:
        return group.affinity
    return {group.affinity.value: group.kind or group.aggregates}
