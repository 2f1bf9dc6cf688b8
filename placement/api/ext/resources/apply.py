"""Declaring providers, and letting the server find the steps."""

from werkzeug.wsgi import get_content_length

from placement.api import replies
from placement.api.call import current_call, environ, service
from placement.api.ext.common import ProviderName
from placement.api.ext.resources import apply_body
from placement.api.ext.resources.aggregates import NamedAggregate
from placement.api.fields import Array, Boolean, Integer, Map, Object, Schema, Text, Uuid, extended
from placement.api.parsing import collector_paused, read_json
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import EXT_RESHAPE, ext_writing
from placement.api.standard.inventories import ShownInventory
from placement.model.aggregates import Aggregate
from placement.model.declaration import NOTHING
from placement.services.apply import applying
from placement.services.apply.changes import ChangeSet
from placement.services.apply.naming import Naming
from placement.services.apply.surveying import Survey
from placement.text.mistakes import Mistakes

routes = Routes()

_LARGE_BODY_BYTES = 2**20


class NameChange(Schema):
    before = Text(required=True)
    after = Text(required=True)


class ParentChange(Schema):
    before = Object(ProviderName, required=True, allow_none=True)
    after = Object(ProviderName, required=True, allow_none=True)


class InventoryChange(Schema):
    before = Object(ShownInventory, required=True, allow_none=True)
    after = Object(ShownInventory, required=True, allow_none=True)


class SetChange(Schema):
    added = Array(Text(), required=True)
    removed = Array(Text(), required=True)


class ProviderChange(Schema):
    """Only what differs is present."""

    action = Text(choices=["create", "update", "delete"], required=True)
    provider = Object(ProviderName, required=True)
    name = Object(NameChange, doc="If it is renamed.")
    parent = Object(ParentChange, doc="Null stands for no parent.")
    inventories = Map(Object(InventoryChange), doc="By resource class. Null stands for none.")
    traits = Object(SetChange)
    aggregates = Object(SetChange, doc="By UUID.")


class AggregateChange(Schema):
    before = Object(NamedAggregate, required=True, allow_none=True, doc="Null if it had no name.")
    after = Object(NamedAggregate, required=True, allow_none=True, doc="Null if it has none now.")


class AllocationMove(Schema):
    consumer = Uuid(required=True)
    resource_class = Text(required=True)
    amount = Integer(required=True)
    source = Object(ProviderName, required=True, data_key="from")
    to = Object(ProviderName, required=True)


class ApplyWarning(Schema):
    code = Text(
        choices=[
            "over_capacity",
            "broken_promise",
            "outside_units",
            "idle_pin",
            "nova_owns_root",
            "similar_name",
            "empty_host",
            "disabled_pool",
            "already_absent",
        ],
        required=True,
    )
    provider = Object(ProviderName, required=True)
    message = Text(required=True)
    consumers = Array(Uuid(), required=True, doc="Those that it concerns, if it names any.")


class Applied(Schema):
    changed = Boolean(required=True, doc="Whether anything changed, or in a dry run would.")
    dry_run = Boolean(required=True, doc="If so, nothing was written.")
    changes = Array(Object(ProviderChange), required=True, doc="One for each provider.")
    aggregates = Array(Object(AggregateChange), required=True, doc="Names and kinds that change.")
    aggregate_names = Map(Text(), required=True, doc="Of the aggregates in `changes`, by UUID.")
    selected = Array(Object(ProviderName), required=True, doc="The hosts that `select` matched.")
    moves = Array(Object(AllocationMove), required=True, doc="Each allocation that moves.")
    warnings = Array(Object(ApplyWarning), required=True, doc="Allowed, but perhaps not meant.")
    new_resource_classes = Array(Text(), required=True, doc="Custom classes that it created.")
    new_traits = Array(Text(), required=True, doc="Custom traits that it created.")


@routes(
    "POST",
    "/ext/apply",
    ext_writing("apply"),
    body=Object(apply_body.Apply),
    large_body=True,
    replies={200: Object(Applied)},
    refusals={
        400: "`placement.apply.invalid`: the error lists `mistakes`, by `path` and `message`.",
        403: "Moving allocations needs the rule `placement:ext:reshape` too. Naming an "
        "aggregate, or forgetting its name, needs the rule of that route.",
        409: "`placement.inventory.inuse`: the allocations of the error's `consumers` do not fit. "
        "`placement.concurrent_update`: a `generation` is stale. "
        "`placement.duplicate_name`: a name belongs to another UUID.",
        422: "`placement.search.too_complex`: no packing was found or ruled out. Pin some.",
    },
)
def apply() -> Response:
    """Make providers match a declaration, moving allocations along with their inventory.

    It is one transaction, and touches only what it names. The same again changes nothing.
    """
    mistakes, caller = Mistakes(), current_call.get().caller
    with collector_paused((get_content_length(environ()) or 0) > _LARGE_BODY_BYTES):
        declaration, body = apply_body.read(read_json(), mistakes, service().limits.max_apply_size)
        dry_run = body.get("dry_run", False)
        done = applying.apply(
            service().database,
            declaration,
            mistakes,
            service().limits,
            dry_run=dry_run,
            authorize_moves=lambda: service().policy.authorize(EXT_RESHAPE, caller),
            authorize_naming=_authorize_naming,
        )
        return replies.shown(_applied(done), dry_run=dry_run)


def _authorize_naming(naming: Naming) -> None:
    for verb in {"update" if aggregate.name else "delete" for aggregate in naming.changed}:
        service().policy.authorize(ext_writing(f"aggregates:{verb}"), current_call.get().caller)


def _applied(done: Survey) -> dict[str, object]:
    outcome, plan, naming = done.outcome, done.outcome.plan, done.naming
    joined_or_left = set[str]()
    for uuid in plan.changed:
        old, new = plan.before.get(uuid, NOTHING), plan.after.get(uuid, NOTHING)
        joined_or_left |= old.aggregates ^ new.aggregates
    return {
        "changed": done.changes_anything,
        "changes": [_change(plan, uuid) for uuid in plan.changed],
        "aggregates": [
            {"before": _if_named(naming.before.get(new.uuid)), "after": _if_named(new)}
            for new in naming.changed
        ],
        "aggregate_names": {a.uuid: a.name for a in naming.after if a.uuid in joined_or_left},
        "selected": [{"uuid": uuid, "name": name} for uuid, name in done.selected.items()],
        "moves": [
            {
                "consumer": consumer,
                "resource_class": name,
                "amount": amount,
                "source": _provider(plan, source),
                "to": _provider(plan, target),
            }
            for (consumer, name, amount, source), target in outcome.moves
        ],
        "warnings": [
            extended(warning, provider=_provider(plan, warning.provider))
            for warning in (*done.typos, *outcome.warnings)
        ],
        "new_resource_classes": outcome.new_classes,
        "new_traits": outcome.new_traits,
    }


def _if_named(aggregate: Aggregate) -> Aggregate | None:
    return aggregate if aggregate.name else None


def _change(plan: ChangeSet, uuid: str) -> dict[str, object]:
    old, new = plan.before.get(uuid, NOTHING), plan.after.get(uuid, NOTHING)
    action = "create" if old is NOTHING else "delete" if new is NOTHING else "update"
    change: dict[str, object] = {"action": action, "provider": _provider(plan, uuid)}
    if action == "update" and old.name != new.name:
        change["name"] = {"before": old.name, "after": new.name}
    if old.parent_uuid != new.parent_uuid:
        before, after = (p and _provider(plan, p) for p in (old.parent_uuid, new.parent_uuid))
        change["parent"] = {"before": before, "after": after}
    if old.inventories != new.inventories:
        pairs = {
            name: plan.inventories(uuid, name) for name in {**old.inventories, **new.inventories}
        }
        change["inventories"] = {
            name: {"before": was, "after": now} for name, (was, now) in pairs.items() if was != now
        }
    for key, had, has in (
        ("traits", old.traits, new.traits),
        ("aggregates", old.aggregates, new.aggregates),
    ):
        if had != has:
            change[key] = {"added": sorted(has - had), "removed": sorted(had - has)}
    return change


def _provider(plan: ChangeSet, uuid: str) -> dict[str, str]:
    return {"uuid": uuid, "name": plan.name(uuid)}
