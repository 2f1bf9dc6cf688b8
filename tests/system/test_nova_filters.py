"""Our rules, beside Nova's own filter classes and request filters, on generated clouds."""

import re
from collections import Counter
from pathlib import Path
from random import Random
from types import SimpleNamespace
from urllib.parse import parse_qsl
from uuid import UUID

import pytest

from placement.model.queries.writer import query_text
from placement.model.rules import NO_RULES
from placement.nova.deployment import read_settings
from placement.nova.facts import SETTINGS_KEY, Facts, fields_of
from placement.nova.filters import SCHEDULER_FILTERS, Filters
from placement.nova.flavor import PROPERTIES
from placement.nova.queries import own_query
from placement.nova.servers import Servers
from placement.nova.sync import FactSurvey
from tests.support.nova_stand_in import server
from tests.support.real_nova import run_inside

pytestmark = pytest.mark.system

CLOUDS, HOSTS, SERVERS = 30, 10, 25
# These need a running service, a server group, or what Nova's API does not show.
NOT_DRAWN = re.compile("ComputeFilter|ServerGroup|NUMA|Pci|Metrics|Json")
PROJECTS = ["bank", "shop", "lab"]
METADATA = {
    "ssd": ["true", "false", "true, fast"],
    "generation": ["3", "4", "5,6"],
    "filter_tenant_id": ["bank", "bank, shop", "shop"],
    "filter_tenant_id2": ["lab", "bank"],
    "trait:CUSTOM_A": ["required", "forbidden"],
    "trait:CUSTOM_B": ["required"],
    "instance_type": ["small", "small, large"],
    "max_instances_per_host": ["2", "4", "many"],
    "max_io_ops_per_host": ["0", "3", "few"],
    "os_type": ["windows", "linux,windows"],
    "os_distro": ["ubuntu"],
    "os_version": ["9"],
    "hw_qemu_guest_agent": ["True", "yes"],
    "hw_video_ram": ["64"],
    "hw_architecture": ["x86_64"],
}
SPECS = {
    "aggregate_instance_extra_specs:ssd": ["true", "<or> fast <or> false", "s!= true", "<in> as"],
    "aggregate_instance_extra_specs:generation": [">= 4", "= 6", "== 3", "!= 3", "s< 5", "<="],
    "ssd": ["true"],
    "trait:CUSTOM_A": ["required"],
    "trait:CUSTOM_B": ["required", "forbidden"],
    "hw:watchdog_action": ["reset"],
    "hw:maxphysaddr_bits": ["42"],
    "hypervisor_type": ["QEMU", "s== ironic"],
    "capabilities:hypervisor_version": [">= 7000000"],
    "capabilities:vcpus_total": ["= 32"],
    "capabilities:host": ["<or> cn1 <or> cn2 <or> cn3"],
    "capabilities:cpu_info:arch": ["x86_64"],
    "capabilities:cpu_info:features": ["<in> avx2", "<all-in> aes avx2"],
    "capabilities:cpu_info:topology:cores": [">= 8"],
    "capabilities:cpu_info:absent": ["x"],
    "capabilities:boot_mode": ["uefi"],
    "capabilities:num_instances": ["<= 2"],
}
IMAGE_PROPERTIES = {
    "os_type": ["windows", "Linux"],
    "os_distro": ["ubuntu", "debian"],
    "os_version": ["10"],
    "os_secure_boot": ["required"],
    "trait:CUSTOM_A": ["required"],
    "architecture": ["amd64", "aarch64", "i386"],
    "hypervisor_type": ["kvm", "vmware"],
    "img_hv_requested_version": [">=7.0", ">6.2, <9"],
    "hw_vm_mode": ["hvm", "exe"],
    "hw_qemu_guest_agent": ["yes", "no"],
    "hw_video_ram": ["64", "32", "0"],
    "hw_disk_bus": ["scsi", "virtio"],
    "hw_vif_model": ["e1000"],
    "hw_cpu_policy": ["dedicated"],
    "hw_tpm_version": ["2.0"],
    "hw_virtio_packed_ring": ["true"],
    "hw_sound_model": ["virtio"],
    "hw_ephemeral_encryption": ["true"],
    "hw_ephemeral_encryption_format": ["luks"],
}
SWITCHES = [
    "enable_isolated_aggregate_filtering",
    "image_metadata_prefilter",
    "limit_tenants_to_placement_aggregate",
    "placement_aggregate_required_for_tenants",
    "query_placement_for_image_type_support",
]


def some(rng, choices, most):
    return {
        key: rng.choice(choices[key]) for key in rng.sample(list(choices), rng.randint(0, most))
    }


def uuid(rng):
    return str(UUID(int=rng.getrandbits(128), version=4))


def host(rng, number):
    arch = "aarch64" if number == 0 else "x86_64"
    cpu = {"arch": arch, "features": rng.choice([["aes"], ["aes", "avx2"]])}
    cpu |= {
        "topology": {"cores": rng.choice([4, 8])},
        "maxphysaddr": {"bits": rng.choice([39, 46])},
    }
    guests = [arch, "i686"] if arch == "x86_64" else [arch]
    return {
        "id": uuid(rng),
        "service": {"host": f"cn{number}"},
        "hypervisor_hostname": f"cn{number}.example.com",
        "hypervisor_type": "QEMU",
        "hypervisor_version": rng.choice([6002000, 7000000, 9001000]),
        "host_ip": f"10.0.{number % 3}.{number + 1}",
        "vcpus": rng.choice([16, 64]),
        "memory_mb": 65536,
        "cpu_info": cpu,
        "guests": [[each, kind, "hvm"] for each in guests for kind in ("qemu", "kvm")],
    }


def cloud(rng):
    names, uuids = [f"cn{n}" for n in range(HOSTS)], [uuid(rng) for _ in range(SERVERS)]
    aggregates = [
        {"hosts": rng.sample(names, rng.randint(1, 6)), "metadata": some(rng, METADATA, 3)}
        for _ in range(6)
    ]
    aggregates += [{"hosts": names[n:4:2], "metadata": {"availability_zone": "z"}} for n in (0, 1)]
    images = {
        (made := uuid(rng)): {
            "id": made,
            "name": "image",
            "disk_format": rng.choice(["raw", "qcow2"]),
        }
        | some(rng, IMAGE_PROPERTIES, 4)
        for _ in range(8)
    }
    servers = [server(each, rng.choice(names), 2, 512, 1) for each in uuids]
    for each in servers:
        hints = {key: [rng.sample(uuids, 3)] for key in ("same_host", "different_host")}
        hints |= {"build_near_host_ip": [["10.0.1.9"]], "cidr": [["/23"]]}
        each["flavor"]["original_name"] = rng.choice(["small", "large", "huge"])
        each["flavor"]["extra_specs"] = some(rng, SPECS, 2)
        each["image"], each["tenant_id"] = {"id": rng.choice(list(images))}, rng.choice(PROJECTS)
        each["scheduler_hints"] = some(rng, hints, 2) if rng.random() < 0.3 else {}
        is_outside = each["OS-EXT-SRV-ATTR:host"] not in names[:4]
        # Within its zone it is the engine that keeps a server there.
        each["pinned_availability_zone"] = "z" if is_outside and rng.random() < 0.2 else None
    drawn = [name for name in SCHEDULER_FILTERS if not NOT_DRAWN.match(name)]
    of_filters = {
        "enabled_filters": rng.sample(drawn, rng.randint(2, 7)),
        "max_instances_per_host": rng.choice([3, 50]),
        "isolated_hosts": rng.sample(names, 3),
        "isolated_images": rng.sample(list(images), rng.choice([0, 3])),
        "restrict_isolated_hosts_to_isolated_images": rng.random() < 0.5,
        "image_properties_default_architecture": rng.choice([None, "x86_64"]),
    }
    return {
        "hosts": [host(rng, number) for number in range(HOSTS)],
        "aggregates": [{"uuid": uuid(rng), "name": f"a{n}", **a} for n, a in enumerate(aggregates)],
        "images": images,
        "servers": servers,
        "options": {
            "filter_scheduler": of_filters,
            "scheduler": {name: rng.random() < 0.35 for name in SWITCHES},
        },
    }


def nova_conf(options):
    lines = []
    for section, values in options.items():
        lines.append(f"[{section}]")
        for name, value in values.items():
            if value is not None:
                lines.append(f"{name} = {','.join(value) if isinstance(value, list) else value}")
    return "\n".join(lines)


def as_synced(given):
    compute = SimpleNamespace(
        services=list, hypervisors=lambda: given["hosts"], image=given["images"].get
    )
    survey = FactSurvey(compute, {})
    settings = read_settings([("nova.conf", nova_conf(given["options"]))])
    survey.found["settings"] = {SETTINGS_KEY: fields_of(settings)}
    survey.add_aggregates(given["aggregates"])
    survey.add_hosts()
    survey.add_servers(given["servers"])
    facts = Facts().updated(survey.found)
    return Servers(Filters(facts), facts)


def meaning(query):
    parts = {key: set(value.split(",")) - {"OWNER_NOVA"} for key, value in parse_qsl(query)}
    return {key: values for key, values in parts.items() if key not in ("limit", "member_of")}


def test_the_same_hosts_pass_or_the_answer_says_what_is_unknown():
    clouds, tally = [cloud(Random(seed)) for seed in range(CLOUDS)], Counter()

    for given, verdicts in zip(clouds, run_inside("filters.py", clouds), strict=True):
        servers = as_synced(given)
        facts = servers.facts
        slots = servers.filters.slots(Counter(each.host for each in facts.servers.values()))
        for shown, novas in zip(given["servers"], verdicts, strict=True):
            one = facts.servers[shown["id"]]
            flavor, image = facts.flavors[one.flavor], facts.images[one.image]
            held = own_query(flavor, image, Counter(DISK_GB=1)).amounts
            asked = servers.asked(one, NO_RULES, held)
            needs = servers.needs(one, asked)
            ours = {
                each.service
                for key, each in facts.hosts.items()
                if slots.get(key, 1) and all((key in r.hosts) == r.only for r in needs.host_rules)
            }
            passing = set(novas["hosts"] if novas else ())
            context = flavor, image, one, needs, given["options"], given["aggregates"]
            assert ours >= passing, context
            # The rest of what is unknown has no bearing on these filters' verdicts.
            if not re.search("Capabilities|ImageProperties", " ".join(needs.unknown)):
                assert ours == passing, context
                tally["all" if len(ours) == HOSTS else "some" if ours else "none"] += 1
            if novas:
                assert meaning(query_text(asked.query)) == meaning(novas["query"]), context
    assert tally.total() > 0.85 * CLOUDS * SERVERS
    assert min(tally["all"], tally["some"], tally["none"]) > 40, tally


def test_the_manual_has_every_filter_of_novas():
    novas = run_inside("filters.py", None)
    manual = (Path(__file__).parents[2] / "docs/nova.rst").read_text()

    assert novas["filters"] == sorted(SCHEDULER_FILTERS)
    assert [
        n for n in novas["filters"] + novas["request_filters"] if f"``{n}``" not in manual
    ] == []
    left_out = set(novas["properties"]) - PROPERTIES
    # Lists, secrets and command lines, which no aggregate names.
    unnamed = "hw_numa_(cpus|mem)|.*(signature|secret|mapping|command_line).*|traits_required"
    assert [name for name in left_out if not re.fullmatch(unnamed, name)] == []
    assert set(novas["properties"]) >= PROPERTIES
