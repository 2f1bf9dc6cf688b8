"""Reasons, suggestions and hints, in words and in JSON."""

from typing import Any

from placement.errors import clipped, listed
from placement.model.explanation import (
    Change,
    Code,
    Count,
    Hint,
    KeptOff,
    NotShared,
    Objection,
    OnlyClosedHosts,
    Reason,
    SplitAmount,
    TraitOnRoot,
    UnknownName,
    Withheld,
)
from placement.model.names import DISABLED_TRAIT, SHARING_TRAIT, is_valid_custom_name

_MOST_IN_SUMMARY = 6
# Each follows a count of hosts, or a host's name.
_REASONS = {
    Code.NOT_IN_TREE: "{are} outside the tree of {names}",
    Code.NOT_IN_AGGREGATE: "{are} not in aggregate {either}",
    Code.FORBIDDEN_AGGREGATE: "{are} in aggregate {names}",
    Code.NO_INVENTORY: "{have} no {names}",
    Code.DOWN: "{are} down",
    Code.SERVICE_DISABLED: "{have} a disabled service",
    Code.MISSING_TRAIT: "lack{s} {either}",
    Code.FORBIDDEN_TRAIT: "{have} {names}",
    Code.DISABLED: "{are} disabled",
    Code.HOST_RULE: "{are} ruled out by {rule}",
    Code.MIN_UNIT: "{have} too high a min_unit of {names}",
    Code.MAX_UNIT: "{have} too low a max_unit of {names}",
    Code.STEP_SIZE: "{have} a step_size of {names} that does not divide the amount",
    Code.INSUFFICIENT_CAPACITY: "{have} too little free {names}",
    Code.HOST_FULL: "{have} as many consumers as one host may",
    Code.SPLIT_ACROSS_PROVIDERS: "{have} what is asked only on different providers",
    Code.ISOLATE: "{have} too few providers to isolate groups {names}",
    Code.SAME_SUBTREE: "cannot keep groups {names} in one subtree",
    Code.COMBINED_CAPACITY: "{have} too little {either} for all groups together",
    Code.UNKNOWN_NAME: "{are} not searched, as there is no {either}",
    Code.UNDECIDED: "{are} undecided at [limits] max_search_steps",
}
_AT_FAULT = {
    "pool": "draw{s} on a pool that ",
    "provider": "{have} the resources on a provider that ",
}
_CHANGES = {
    Code.NOT_IN_TREE: "drop in_tree{group}",
    Code.NOT_IN_AGGREGATE: "drop aggregate {names} from member_of{group}",
    Code.FORBIDDEN_AGGREGATE: "allow aggregate {names}{in_group}",
    Code.MISSING_TRAIT: "do without {names}{in_group}",
    Code.FORBIDDEN_TRAIT: "allow {names}{in_group}",
    Code.SPLIT_ACROSS_PROVIDERS: "move resources{group} to the unsuffixed group",
    Code.ISOLATE: "use group_policy=none",
    Code.SAME_SUBTREE: "drop same_subtree",
    Code.COMBINED_CAPACITY: "drop group {group}",
    Code.UNKNOWN_NAME: "leave out {names}",
}


def shown_count(count: Count) -> dict[str, Any]:
    reasons = [
        {**_shown_reason(reason), "hosts": hosts, "message": _said(reason, hosts)}
        for reason, hosts in count.reasons.items()
    ]
    parts = [f"{reason['hosts']} {reason['message']}" for reason in reasons[:_MOST_IN_SUMMARY]]
    if rest := sum(list(count.reasons.values())[_MOST_IN_SUMMARY:]):
        parts.append(f"{rest} for other reasons")
    summary = f"{count.matching_hosts} of {count.hosts} hosts fit"
    return {
        "hosts": count.hosts,
        "matching_hosts": count.matching_hosts,
        "summary": f"{summary}: {', '.join(parts)}" if parts else summary,
        "reasons": reasons,
    }


def shown_objection(objection: Objection) -> dict[str, Any]:
    reason, requested, figure, root_has_it = objection
    shown, message = _shown_reason(reason), _said(reason, 1)
    if requested is not None:
        shown["requested"] = min(requested, 2**63 - 1)  # The most that JSON readers take.
    if figure is not None:
        is_free = reason.code is Code.INSUFFICIENT_CAPACITY
        shown["available" if is_free else "limit"] = figure
        message += f" ({shown['requested']} asked, {figure} {'free' if is_free else 'set'})"
    if root_has_it:
        message += " where the resources are (the root has it)"
    return {**shown, "message": message}


def said_changes(changes: list[Change]) -> str:
    return ", and ".join(map(_said_change, changes))


def shown_hint(hint: Hint) -> dict[str, Any]:
    match hint:
        case OnlyClosedHosts():
            return _only_closed_hosts(hint)
        case UnknownName():
            return _unknown_name(hint)
        case TraitOnRoot():
            return _trait_on_root(hint)
        case NotShared():
            return _not_shared(hint)
        case Withheld():
            return _withheld(hint)
        case SplitAmount():
            return _split_amount(hint)
        case KeptOff():
            return _kept_off(hint)


def _shown_reason(reason: Reason) -> dict[str, Any]:
    return {"code": reason.code.value, "group": reason.group, "subject": clipped(reason.subject)}


def _said(reason: Reason, hosts: int) -> str:
    verbs = {"are": "is", "have": "has", "s": "s"}
    if hosts != 1:
        verbs = {"are": "are", "have": "have", "s": ""}
    names = listed(reason.labels or reason.names)
    pattern = _REASONS[reason.code]
    if reason.fault_of:
        predicate = pattern.format(names="{names}", either="{either}", are="is", have="has")
        pattern = _AT_FAULT[reason.fault_of] + predicate
    text = pattern.format(
        names=names, either=names.replace(", ", " or "), rule=reason.subject, **verbs
    )
    return f"{text} for {clipped(reason.asks)}" if reason.asks else text


def _in_group(reason: Reason) -> str:
    return f" in group {reason.group}" if reason.group else ""


def _said_change(change: Change) -> str:
    reason = change.reason
    names, in_group = listed(reason.labels or reason.names), _in_group(reason)
    if change.parts:
        return f"ask for {names}{in_group} in {change.parts} groups of {change.amount}"
    if change.like_groups:
        now, before = change.like_groups
        what = {None: f"of the groups like {reason.group}", 1: names}.get(change.amount)
        what = what or f"{'groups' if now > 1 else 'group'} of {change.amount} {names}"
        return f"ask for {now} {what}, not {before}"
    if change.amount is not None:
        return f"ask for {change.amount or 'no'} {names}{in_group}"
    if change.to_root:
        return f"move {names} from required{reason.group} to root_required"
    if change.new_name:
        return f"write {change.new_name} for {names}"
    return _CHANGES[reason.code].format(names=names, group=reason.group, in_group=in_group)


def _only_closed_hosts(hint: OnlyClosedHosts) -> dict[str, Any]:
    which = (
        "The one host that fits is" if hint.hosts == 1 else f"All {hint.hosts} hosts that fit are"
    )
    return {
        "code": "only_disabled",
        "subject": DISABLED_TRAIT,
        "message": f"{which} disabled, down or otherwise closed to new work. A search returns "
        "such hosts, but claims, counts and plans pass over them.",
    }


def _kept_off(hint: KeptOff) -> dict[str, Any]:
    rules = " and ".join(hint.rules)
    message = f"The only hosts that could take it are ruled out by {rules}."
    return {"code": "kept_off", "subject": rules, "message": message}


def _unknown_name(hint: UnknownName) -> dict[str, Any]:
    name, kind = clipped(hint.name), "trait" if hint.is_trait else "resource class"
    message = f"There is no {kind} {name}."
    if hint.nearest:
        message += f" Did you mean {hint.nearest}?"
    if is_valid_custom_name(name):
        message += " Nothing fits until it is created and a host reports it."
    return {"code": "unknown_name", "subject": name, "nearest": hint.nearest, "message": message}


def _trait_on_root(hint: TraitOnRoot) -> dict[str, Any]:
    trait, root = clipped(hint.trait), hint.root
    found = (
        f"{root.name} is offered although its root has {trait}"
        if hint.forbidden
        else (f"{trait} is on the root of {root.name}")
    )
    return {
        "code": "trait_on_root",
        "subject": trait,
        "provider": {"uuid": root.uuid, "name": root.name},
        "message": f"{found}: `required{hint.group}` looks only at providers that supply the "
        f"group's resources. Use root_required={'!' * hint.forbidden}{trait}.",
    }


def _not_shared(hint: NotShared) -> dict[str, Any]:
    name, host = hint.provider.name, hint.host.name
    lacks: dict[str, tuple[str, str]] = {}
    if hint.lacks_trait:
        lacks["sharing_trait"] = f"the trait {SHARING_TRAIT}", "give it that trait"
    if hint.lacks_aggregate:
        lacks["common_aggregate"] = (
            "an aggregate in common with the hosts",
            "put it in an aggregate with them",
        )
    missing, steps = (" and ".join(each) for each in zip(*lacks.values(), strict=True))
    return {
        "code": "not_shared",
        "subject": hint.resource_class,
        "provider": {"uuid": hint.provider.uuid, "name": name},
        "lacks": list(lacks),
        "message": f"{name} has {hint.resource_class}, but hosts such as {host} cannot use it: "
        f"it lacks {missing}. To mend it, {steps}, or use shares_with in `placement apply`.",
    }


def _split_amount(hint: SplitAmount) -> dict[str, Any]:
    _, name, parts, each, host = hint
    return {
        "code": "split_amount",
        "subject": name,
        "provider": {"uuid": host.uuid, "name": host.name},
        "message": f"An amount comes from one provider, and none has {parts * each} {name}. Hosts "
        f"such as {host.name} have that many on several. Ask in {parts} groups: for short, "
        f"{name}:{parts}x{each} in a query under /ext, or --resource {name}={parts}x{each}.",
    }


def _withheld(hint: Withheld) -> dict[str, Any]:
    name, first, others = hint.resource_class, hint.first, hint.providers - 1
    where = f"{first.name} and {others:,} more" if others else first.name
    return {
        "code": "reserved",
        "subject": name,
        "provider": {"uuid": first.uuid, "name": first.name},
        "message": f"All the {name} of {where} is reserved ({hint.in_use:,} in use, "
        f"{hint.providers - hint.in_use:,} empty). It will count again when `reserved` is lowered. "
        "Nova reserves a bare-metal node while it is in use, being cleaned or in maintenance.",
    }
