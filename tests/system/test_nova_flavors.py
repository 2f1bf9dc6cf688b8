"""Our translation of flavors, beside Nova's own with its default request filters."""

import itertools
import random
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

import pytest

from tests.support.cloud import Cloud
from tests.support.real_nova import run_inside

pytestmark = pytest.mark.system

SIZES = {"vcpus": 4, "ram": 2048, "disk": 10, "ephemeral": 5, "swap": 1500}
PLACEHOLDERS = {"num": ["0"], "key": ["ssd"], "filter": [""], "group": ["", "1"]}
PLACEHOLDERS |= {"resource": ["GOLD"], "trait": ["GOLD"]}
TEXTS = {
    "hw:cpu_dedicated_mask": ["0-1", "^0", "0-3,^2"],
    "hw:cpu_realtime_mask": ["^0", "1-2"],
    "hw:pmem": ["4GB", "small,small,x_large"],
    "pci_passthrough:alias": ["a100:2"],
}
# Nova's translator reads these, though its API has no validator for them.
UNVALIDATED = {"hw:maxphysaddr_mode": ["emulate", "passthrough"], "os:secure_boot": ["optional"]}
# Some specs take effect only beside one of these.
SETTINGS = [
    {"hw:cpu_policy": "dedicated"},
    {"hw:cpu_policy": "mixed", "hw:cpu_realtime": "true", "hw:emulator_threads_policy": "share"},
    {"hw:tpm_version": "2.0", "hw:mem_encryption": "true", "hw:ephemeral_encryption": "true"},
]
# These come of the image that memory encryption needs, and of the age of Nova's computes.
NOT_OF_THE_FLAVOR = {"COMPUTE_SECURITY_STATELESS_FIRMWARE", "OWNER_NOVA"}


def every_spec() -> Iterator[tuple[str, str]]:
    for pattern, rule in run_inside("translate.py", None).items():
        names = re.findall(r"\{(\w+)\}", pattern)
        by_type = {"bool": ["true", "False", "on"], "int": ["0", "2"], "str": ["x"]}[rule["type"]]
        for filling in itertools.product(*(PLACEHOLDERS[name] for name in names)):
            key = pattern.format(**dict(zip(names, filling, strict=True)))
            yield from ((key, value) for value in rule.get("enum") or TEXTS.get(key, by_type))
    yield from ((key, value) for key, values in UNVALIDATED.items() for value in values)


def meaning(query: str) -> dict[str, set[str]]:
    parts = {key: set(value.split(",")) - NOT_OF_THE_FLAVOR for key, value in parse_qsl(query)}
    parts.pop("limit", None)
    if sum(key.startswith("resources") and key != "resources" for key in parts) < 2:
        parts.pop("group_policy", None)
    return {key: values for key, values in parts.items() if values}


def test_every_extra_spec_is_translated_as_nova_does_or_is_said_to_be_unknown(
    sqlite_cloud: Cloud,
) -> None:
    specs, rng = list(every_spec()), random.Random(1)
    others = [spec for spec in specs if not spec[0].startswith(("trait", "resources"))]
    hardware = [spec for spec in others if spec[0].startswith(("hw:", "os:", "group"))]
    amounts = [spec for spec in specs if re.fullmatch("resources1?:(.CPU|DISK_GB|VGPU)", spec[0])]
    cases: list[dict[str, Any]] = [
        # A numbered group with a trait needs an amount too.
        {key: value} | ({"resources1:VGPU": "1"} if key.startswith("trait1") else {})
        for key, value in specs
    ]
    cases += [setting | dict([spec]) for setting in SETTINGS for spec in hardware + amounts]
    cases += [dict(rng.sample(hardware, 10) + rng.sample(amounts, 2)) for _ in range(200)]
    flavors = [SIZES | {"extra_specs": case} for case in cases]

    compared = 0
    for flavor, novas in zip(flavors, run_inside("translate.py", flavors), strict=True):
        given = flavor["extra_specs"]
        reply = sqlite_cloud.post("/ext/explain", {"flavor": flavor}, status=(200, 400))
        if reply.status == 400 and novas:
            # Nova's API refuses a mixed policy without a mask before its scheduler is asked.
            assert "=mixed needs" in reply.detail, given
        elif novas:
            assert meaning(reply.json["query"]) == meaning(novas), given
            hints = reply.json["hints"]
            unknown = {hint["subject"] for hint in hints if hint["code"] == "unknown_devices"}
            assert unknown == given.keys() & {"accel:device_profile", "pci_passthrough:alias"}
            assert all((hint.get("use") or "trait:").startswith("trait:") for hint in hints), given
            compared += 1
    assert len(specs) > 1500
    assert compared > 0.95 * len(cases)
