"""Hints about a flavor: what its query leaves out, and what its author may have meant."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from placement.errors import clipped, listed
from placement.model.names import LONGEST_NAME, is_valid_custom_name
from placement.model.queries.parameters import NAMED_SUFFIX
from placement.model.queries.query import Query
from placement.model.reports import CPU_CLASSES, OWNER_TRAIT, HostKinds
from placement.nova.flavor import Flavor
from placement.nova.translation import (
    CHOICES,
    KEYS_THAT_CAN_COUNT,
    STANDARD_CLASSES,
    Flaw,
    Translation,
    custom_name,
)
from placement.text.spelling import nearest

Hint = dict[str, Any]

_CAUSES = {
    Flaw.NOT_SENT: "Nova does not send it to Placement",
    Flaw.IDLE: "with this value and the other specs, Nova asks nothing of Placement for it",
    Flaw.BAD_CLASS: "its resource class is neither a standard one nor CUSTOM_ with A-Z, 0-9 and _",
    Flaw.BAD_AMOUNT: "its amount is not a whole number",
    Flaw.BAD_TRAIT: "it must be trait:NAME=required or trait:NAME=forbidden",
}
_DEVICES = {
    "accel:device_profile": "Nova asks for each device of this Cyborg profile",
    "pci_passthrough:alias": "Nova asks Placement for these devices if pci_in_placement is on, "
    "and otherwise filters the hosts by them itself",
}
# Nova's filters compare these with what a host reports, which is what a trait does here.
_FILTER_SCOPES = ("capabilities", "aggregate_instance_extra_specs")
_FILTERED_BY_NOVA = re.compile(r"hw:(numa_|mem_page_size$)")
_GUEST_SETTINGS = ("hide_hypervisor_id",)
_COMPARISON = re.compile(r"\s*(s?[<>=!]=?|<[a-z-]+>)\s")
_GROUP_PREFIX = re.compile(f"(resources?|traits?|required)({NAMED_SUFFIX}|)", re.IGNORECASE)
_BARE_METAL = re.compile("bare.?metal|ironic", re.IGNORECASE)
_USUAL_CLASSES = ("VCPU", "MEMORY_MB", "DISK_GB")


def ignored_specs(flavor: Flavor, translation: Translation) -> list[Hint]:
    specs = flavor.extra_specs
    return [_ignored(key, specs[key], flaw) for key, flaw in translation.ignored.items()]


def unknown_devices(flavor: Flavor, translation: Translation) -> list[Hint]:
    return [
        {
            "code": "unknown_devices",
            "subject": key,
            "message": f"{key}={clipped(flavor.extra_specs[key])}: {_DEVICES[key]}. The devices "
            "are not known here, so fewer hosts may fit, and a count is an upper bound. Add them "
            "to the request, as with --resource CLASS=N.",
        }
        for key in translation.device_specs
    ]


def asks_for_hardware(hint: Hint, translation: Translation) -> bool:
    """Whether a host could lack what the spec names. NUMA layout and page size only arrange it."""
    key = hint["subject"]
    if hint["code"] == "unknown_devices":
        return True
    if translation.ignored[key] in (Flaw.BAD_CLASS, Flaw.BAD_AMOUNT, Flaw.BAD_TRAIT):
        return True
    is_filtered = key.partition(":")[0] in _FILTER_SCOPES
    return is_filtered or str(hint["use"]).startswith(("resources", "trait"))


def with_cloud_hints(
    hints: list[Hint], flavor: Flavor, query: Query, hosts: HostKinds
) -> list[Hint]:
    """`hints`, with those that depend on what hosts there are."""
    specs = flavor.extra_specs
    about_metal = {key for key, value in specs.items() if _BARE_METAL.search(f"{key} {value}")}
    # `baremetal=false` is how a flavor for virtual machines keeps off such hosts.
    about_metal = {key for key in about_metal if specs[key].lower() not in ("false", "no", "0")}
    asks_for_cpus = bool(query.amounts.keys() & set(CPU_CLASSES))
    if hosts.bare_metal_classes and asks_for_cpus and (about_metal or not hosts.has_hypervisors):
        # No trait would make such a flavor fit, so none is suggested for these specs.
        metal = _bare_metal(hosts.bare_metal_classes, specs)
        hints = [
            _hint(key, specs[key], _CAUSES[Flaw.NOT_SENT], metal["use"], "")
            if (key := hint["subject"]) in about_metal and hint.get("use")
            else hint
            for hint in hints
        ] + [metal]
    if hosts.is_partly_novas and OWNER_TRAIT not in query.root_traits.names:
        message = (
            f"Only some hosts have {OWNER_TRAIT}. Nova requires it once all its compute services "
            f"report it, which is not known here. To do the same, add --root-trait {OWNER_TRAIT}."
        )
        hints = [*hints, {"code": "unknown_owner", "subject": OWNER_TRAIT, "message": message}]
    return hints


def _bare_metal(classes: Sequence[str], specs: Mapping[str, str]) -> Hint:
    name = next((each for each in classes if f"resources:{each}" in specs), classes[0])
    use = " ".join([f"resources:{name}=1", *(f"resources:{each}=0" for each in _USUAL_CLASSES)])
    message = (
        f"The bare-metal hosts have only {listed(classes)}. Ask for 1 of "
        f"{'one of these' if len(classes) > 1 else 'it'}, and for 0 of the three usual classes: "
        f"{use}."
    )
    return {"code": "bare_metal", "subject": name, "use": use, "message": message}


def _ignored(key: str, value: str, flaw: Flaw) -> Hint:
    if flaw is Flaw.BAD_VALUE:
        return _hint(key, value, f"Nova takes only {', '.join(CHOICES[key])}", None, "")
    use, advice = None, ""
    if flaw is Flaw.NOT_SENT:
        if use := _respelt(key, value):
            advice = f" Use {use}."
        elif use := _as_trait(key, value):
            advice = f" Use {use}, and give that trait to the hosts that qualify."
        elif _FILTERED_BY_NOVA.match(key) or key.partition(":")[0] in _FILTER_SCOPES:
            advice = " Nova's own filters may rule out more hosts for it."
    return _hint(key, value, _CAUSES[flaw], use, advice)


def _hint(key: str, value: str, cause: str, use: str | None, advice: str) -> Hint:
    message = f"{key}={clipped(value)} constrains nothing here: {cause}.{advice}"
    return {"code": "ignored_extra_spec", "subject": key, "use": use, "message": message}


def _respelt(key: str, value: str) -> str | None:
    """The specs that Nova would understand, for one that is close to them."""
    scope, _, name = key.strip().partition(":")
    if match := _GROUP_PREFIX.fullmatch(scope):
        # The name belongs in the key, and is often typed into the value.
        items = [f"{name}={value}"] if name else value.split(",")
        specs = [_group_spec(item, match[2]) for item in items]
        if all(specs):
            return " ".join(filter(None, specs))
    if key.isupper() and (spec := _group_spec(f"{key}={value}", "")):
        return spec
    meant = nearest(key, KEYS_THAT_CAN_COUNT, likeness=0.9)
    return meant and f"{meant}={value}"


def _group_spec(item: str, suffix: str) -> str | None:
    match = re.fullmatch(r"\s*(!?)([A-Z][A-Z0-9_]*)\s*(?:[:=]\s*(\w+)\s*)?", item)
    if match is None:
        return None
    negated, name, value = match.groups()
    if value in (None, "required", "forbidden"):
        return f"trait{suffix}:{name}={value or ('forbidden' if negated else 'required')}"
    is_class = name in STANDARD_CLASSES or is_valid_custom_name(name)
    return f"resources{suffix}:{name}={value}" if is_class and value.isdecimal() else None


def _as_trait(key: str, value: str) -> str | None:
    """For a spec that describes a host by one value, as a trait can."""
    scope, scoped, rest = key.partition(":")
    describes_host = scope in _FILTER_SCOPES if scoped else key not in _GUEST_SETTINGS
    if not describes_host or _COMPARISON.match(value) or key in ("resources", "trait"):
        return None
    name = custom_name(f"{rest or scope}_{value}".strip()).rstrip("_")
    return f"trait:{name[:LONGEST_NAME]}=required"
