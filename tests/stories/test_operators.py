"""What operators do to their providers, and what schedulers then see."""

from tests.support.cloud import SHARING, Cloud, inventory_records, new_uuid
from tests.support.nova import Nova

GEN = "resource_provider_generation"


def test_vgpu_in_use_moves_to_child_providers_only_by_one_reshape(cloud: Cloud) -> None:
    nova, root = Nova(cloud), cloud.add_host(VCPU=8, VGPU=4)
    instances = [cloud.allocate(root, VCPU=1, VGPU=2) for _ in range(2)]
    gpus = [cloud.add_host(parent=root) for _ in range(2)]
    stocks = {root: {"VCPU": 8}, **{gpu: {"VGPU": 2} for gpu in gpus}}
    inventories = {
        provider: {GEN: cloud.generation(provider), "inventories": inventory_records(stock)}
        for provider, stock in stocks.items()
    }

    def reshape(targets: list[str]) -> dict:
        allocations = {
            instance: nova.read(instance)
            | {"allocations": {root: {"resources": {"VCPU": 1}}, gpu: {"resources": {"VGPU": 2}}}}
            for instance, gpu in zip(instances, targets, strict=False)
        }
        return {"inventories": inventories, "allocations": allocations}

    before = cloud.snapshot()
    dropped = cloud.put(f"/resource_providers/{root}/inventories", inventories[root], status=409)
    one_forgotten = cloud.post("/reshaper", reshape(gpus[:1]), version="1.30", status=409)
    crowded = cloud.post("/reshaper", reshape(gpus[:1] * 2), version="1.30", status=409)
    assert dropped.error_code == one_forgotten.error_code == "placement.inventory.inuse"
    assert "would exceed the capacity" in crowded.detail
    assert cloud.snapshot() == before

    cloud.post("/reshaper", reshape(gpus), version="1.30", status=204)
    assert list(map(cloud.usages, stocks)) == [{"VCPU": 2}, {"VGPU": 2}, {"VGPU": 2}]
    assert cloud.candidates("resources=VGPU:1") == []
    nova.delete(instances[1])
    assert cloud.candidates("resources=VGPU:1") == [{gpus[1]: {"VGPU": 1}}]


def test_a_resource_on_its_own_provider_needs_both_the_trait_and_an_aggregate(cloud: Cloud) -> None:
    zone, elsewhere = new_uuid(), new_uuid()
    host, magic = cloud.add_host(aggregates=[zone], VCPU=4), cloud.add_host(CUSTOM_MAGIC=10)

    def offered(traits: list[str], aggregates: list[str]) -> list[dict]:
        cloud.set_traits(magic, traits)
        cloud.set_aggregates(magic, aggregates)
        return cloud.candidates("resources=VCPU:1,CUSTOM_MAGIC:1")

    assert offered([], []) == []
    assert offered([SHARING], [elsewhere]) == []
    assert offered([SHARING], [zone]) == [{host: {"VCPU": 1}, magic: {"CUSTOM_MAGIC": 1}}]
    assert offered([], [zone]) == []


def test_a_required_trait_that_no_host_has_gives_no_candidates(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=4)
    cloud.put("/traits/CUSTOM_XPU_ARCH_RADEON")
    query = "resources=VCPU:1&required=CUSTOM_XPU_ARCH_RADEON"

    assert cloud.candidates(query) == []
    assert cloud.candidates("resources=VCPU:1&required=HW_CPU_X86_AVX2") == []
    cloud.set_traits(host, ["CUSTOM_XPU_ARCH_RADEON"])
    assert cloud.candidates(query) == [{host: {"VCPU": 1}}]


def test_the_traits_of_a_root_that_gives_nothing_count_only_for_root_required(cloud: Cloud) -> None:
    root = cloud.add_host(traits=["HW_CPU_X86_AVX2", "COMPUTE_STATUS_DISABLED"])
    cloud.add_host(parent=root, PCPU=4)
    expected = {
        "required=HW_CPU_X86_AVX2": 0,
        "root_required=HW_CPU_X86_AVX2": 1,
        "required=!COMPUTE_STATUS_DISABLED": 1,
        "root_required=!COMPUTE_STATUS_DISABLED": 0,
    }

    assert {key: len(cloud.candidates(f"resources=PCPU:1&{key}")) for key in expected} == expected


def test_a_rebuilt_host_registers_once_its_evacuated_instance_is_trimmed(cloud: Cloud) -> None:
    nova, old, refuge = Nova(cloud), cloud.add_host("node7", VCPU=4), cloud.add_host(VCPU=4)
    instance = cloud.allocate({old: {"VCPU": 2}, refuge: {"VCPU": 2}})

    assert old in cloud.post("/resource_providers", {"name": "node7"}, status=409).detail
    assert instance in cloud.delete(f"/resource_providers/{old}", status=409).detail
    nova.trim(instance, old)
    nova.delete_host(old)

    assert cloud.providers("name=node7") == []
    assert cloud.add_host("node7") in cloud.providers("name=node7")
    assert cloud.allocations(instance) == {refuge: {"VCPU": 2}}


def test_a_claim_behind_a_compute_nodes_cache_costs_it_one_more_round(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=4)
    path = f"/resource_providers/{host}/inventories"
    cached = cloud.get(path, version=None).json
    cached["inventories"]["VCPU"]["allocation_ratio"] = 1.1
    assert Nova(cloud).schedule(new_uuid(), "resources=VCPU:1", [host])

    stale = cloud.put(path, cached, version="1.26", status=409)
    cloud.put(path, cached | {GEN: cloud.generation(host)}, version="1.26")

    assert stale.error_code == "placement.concurrent_update"
    assert "consumer generation conflict" not in stale.detail
    assert cloud.inventories(host) == cached["inventories"]


def test_a_port_is_attached_from_the_one_device_that_can_serve_it(cloud: Cloud) -> None:
    nova, bandwidth, port = Nova(cloud), "NET_BW_EGR_KILOBIT_PER_SEC", new_uuid()
    hosts = [cloud.add_host(VCPU=4) for _ in range(2)]
    nics = [
        cloud.add_host(parent=host, traits=[network], **{bandwidth: 100})
        for host in hosts
        for network in ("CUSTOM_NET_A", "CUSTOM_NET_B")
    ]
    instance = cloud.allocate(hosts[0], VCPU=1)
    group = f"resources{port}={bandwidth}:60&required{port}=CUSTOM_NET_B&in_tree{port}={hosts[0]}"

    (candidate,) = nova.offers(group).values()
    nova.claim(instance, candidate)

    assert candidate["mappings"] == {port: [nics[1]]}
    assert cloud.allocations(instance) == {hosts[0]: {"VCPU": 1}, nics[1]: {bandwidth: 60}}
    assert nova.offers(group) == {}
