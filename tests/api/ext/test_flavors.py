"""A flavor becomes the query that Nova would send."""

from typing import Any

import pytest

from tests.support.cloud import Cloud

ENABLED = "&root_required=!COMPUTE_STATUS_DISABLED"
BASE = "resources=DISK_GB:10,MEMORY_MB:512,VCPU:4"


def flavor(specs: dict[str, Any], **fields: Any) -> dict[str, Any]:
    return {"flavor": {"vcpus": 4, "ram": 512, "disk": 10, "extra_specs": specs, **fields}}


SIZES = {"vcpus": 4, "ram": 8192, "disk": 40, "OS-FLV-EXT-DATA:ephemeral": 10, "swap": 512}
SPECS = {"resources1:VGPU": "1", "trait:HW_CPU_X86_AVX2": "required"}


@pytest.mark.parametrize(
    "printed",
    [
        {"flavor": {**SIZES, "id": "7", "links": [], "extra_specs": SPECS}},
        {**SIZES, "name": "g1", "description": None, "rxtx_factor": 1.0, "properties": SPECS},
        {**SIZES, "properties": "resources1:VGPU='1', trait:HW_CPU_X86_AVX2='required'"},
        {"VCPUs": "4", "RAM": 8192, "Disk": 41, "Ephemeral": 10, "Swap": "", "Properties": SPECS},
    ],
    ids=["api", "command line", "older command line", "list"],
)
def test_a_flavor_is_read_as_any_tool_prints_it(sqlite_cloud: Cloud, printed: Any) -> None:
    answer = sqlite_cloud.post("/ext/explain", {"flavor": printed, "strict": True}).json

    assert answer["query"] == (
        "resources=DISK_GB:51,MEMORY_MB:8192,VCPU:4&required=HW_CPU_X86_AVX2&resources1=VGPU:1"
        + ENABLED
    )


@pytest.mark.parametrize(
    ("specs", "query"),
    [
        ({"resources:VCPU": 2}, "resources=DISK_GB:10,MEMORY_MB:512,VCPU:2"),
        (
            {f"resources:{name}": "0" for name in ("VCPU", "MEMORY_MB", "DISK_GB")}
            | {"resources:CUSTOM_METAL": "1"},
            "resources=CUSTOM_METAL:1",
        ),
        (
            {"resources_A:PCPU": "2", "resources_B:DISK_GB": "5", "group_policy": "isolate"}
            | {"trait_B:STORAGE_DISK_HDD": "forbidden"},
            "resources=MEMORY_MB:512&resources_A=PCPU:2&resources_B=DISK_GB:5"
            "&required_B=!STORAGE_DISK_HDD&group_policy=isolate",
        ),
        (
            {"hw:cpu_policy": "dedicated", "hw:emulator_threads_policy": "isolate"}
            | {"hw:cpu_thread_policy": "isolate"},
            "resources=DISK_GB:10,MEMORY_MB:512,PCPU:5&required=!HW_CPU_HYPERTHREADING",
        ),
        (
            {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "0-3,^2"},
            "resources=DISK_GB:10,MEMORY_MB:512,PCPU:3,VCPU:1",
        ),
        (
            {"hw:cpu_policy": "mixed", "hw:cpu_realtime": "yes", "hw:cpu_realtime_mask": "^0-2"},
            "resources=DISK_GB:10,MEMORY_MB:512,PCPU:1,VCPU:3",
        ),
        (
            {"hw:mem_encryption": "True"},
            "resources=DISK_GB:10,MEMORY_MB:512,MEM_ENCRYPTION_CONTEXT:1,VCPU:4"
            "&required=HW_CPU_X86_AMD_SEV",
        ),
        (
            {"hw:pmem": "4GB, 4GB"},
            "resources=CUSTOM_PMEM_NAMESPACE_4GB:2,DISK_GB:10,MEMORY_MB:512,VCPU:4",
        ),
        (
            {"os:secure_boot": "required"},
            f"{BASE}&required=COMPUTE_SECURITY_UEFI_SECURE_BOOT",
        ),
    ],
)
def test_extra_specs_become_parts_of_the_query(
    sqlite_cloud: Cloud, specs: dict[str, Any], query: str
) -> None:
    answer = sqlite_cloud.post("/ext/explain", flavor(specs) | {"strict": True}).json

    assert answer["query"] == query + ENABLED


@pytest.mark.parametrize(
    ("key", "value", "use"),
    [
        ("capabilities:cpu_info:vendor", "AMD", "trait:CUSTOM_CPU_INFO_VENDOR_AMD=required"),
        ("aggregate_instance_extra_specs:ssd", "true", "trait:CUSTOM_SSD_TRUE=required"),
        ("resources", "CUSTOM_BIG:2", "resources:CUSTOM_BIG=2"),
        ("resources", "CUSTOM_BIG=2,VGPU=1", "resources:CUSTOM_BIG=2 resources:VGPU=1"),
        ("resources", "lots of them", None),
        ("resource:VGPU", "1", "resources:VGPU=1"),
        ("CUSTOM_BIG", "2", "resources:CUSTOM_BIG=2"),
        ("trait", "!CUSTOM_SLOW", "trait:CUSTOM_SLOW=forbidden"),
        ("hw_cpu_policy", "dedicated", "hw:cpu_policy=dedicated"),
        ("capabilities:vcpus_total", ">= 8", None),
        ("hide_hypervisor_id", "true", None),
        ("hw:tpm_model", "tpm-tis", None),
        ("hw:numa_nodes", "2", None),
        ("hw:cpu_policy", "Dedicated", None),
        ("resources:VGPU", "-1", None),
        ("resources:GPU", "1", None),
        ("trait:HW_CPU_X86_AVX2", "true", None),
        ("trait:A&limit=1", "required", None),
        ("group_policy", "apart", None),
    ],
)
@pytest.mark.parametrize("route", ["/ext/explain", "/ext/fit"])
def test_an_ignored_extra_spec_is_a_hint_or_if_strict_an_error(
    sqlite_cloud: Cloud, route: str, key: str, value: str, use: str | None
) -> None:
    answer = sqlite_cloud.post(route, flavor({key: value})).json
    refusal = sqlite_cloud.post(route, flavor({key: value}) | {"strict": True}, status=400)

    assert answer["query"] == BASE + ENABLED
    assert [(h["code"], h["subject"], h["use"]) for h in answer["hints"]] == [
        ("ignored_extra_spec", key, use)
    ]
    assert key in refusal.detail


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"flavor": {"name": "m1.tiny"}}, "'vcpus' is a required property"),
        ({"flavor": "m1.tiny"}, "No saved flavor has the name 'm1.tiny'"),
        (flavor({}, ram="lots"), "'lots'"),
        (flavor({}, vcpus=-1), "minimum"),
        (flavor({}, vcpus=0, ram=0, disk=0), "asks for no resources"),
        (flavor({"a": None}), "extra_specs.a: "),
        (flavor({}, properties="a=b"), "key='value'"),
        (flavor({str(n): "x" for n in range(1001)}), "at most 1000"),
        (flavor({"resources1:VGPU": "1", "resources2:VGPU": "1"}), "group_policy"),
        (flavor({"traits:CUSTOM_A": "required"}), "traits:CUSTOM_A but no amount"),
        (flavor({"hw:cpu_policy": "mixed"}), "hw:cpu_dedicated_mask"),
        (flavor({"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "0-999999999"}), "0-999"),
    ],
    ids=range(12),
)
def test_a_flavor_that_nova_could_not_schedule_is_refused_with_the_cause(
    sqlite_cloud: Cloud, body: dict[str, Any], cause: str
) -> None:
    assert cause in sqlite_cloud.post("/ext/explain", body, status=400).detail


def test_a_vtpm_asks_for_the_model_and_the_secret_that_nova_defaults_to(
    sqlite_cloud: Cloud,
) -> None:
    answer = sqlite_cloud.post("/ext/fit", flavor({"hw:tpm_version": "2.0"})).json

    assert answer["query"] == (
        f"{BASE}&required=COMPUTE_SECURITY_TPM_2_0,COMPUTE_SECURITY_TPM_TIS"
        "&root_required=COMPUTE_SECURITY_TPM_SECRET_SECURITY_USER,!COMPUTE_STATUS_DISABLED"
    )


@pytest.mark.parametrize(
    ("spec", "hosts"), [("accel:device_profile", 1), ("pci_passthrough:alias", 2)]
)
def test_devices_are_said_to_be_unknown_until_they_are_added(
    sqlite_cloud: Cloud, spec: str, hosts: int
) -> None:
    cloud, sizes = sqlite_cloud, {"VCPU": 32, "MEMORY_MB": 2**20, "DISK_GB": 9999}
    cloud.add_host("plain", **sizes)
    cloud.add_host("card", parent=cloud.add_host(traits=["COMPUTE_ACCELERATORS"], **sizes), FPGA=2)
    request = flavor({spec: "small:1"})

    explained = cloud.post("/ext/explain", request).json
    bound = cloud.post("/ext/fit", request).json
    added = cloud.post("/ext/fit", request | {"plus": "resources=FPGA:1"}).json

    assert (explained["matching_hosts"], bound["count"]) == (hosts, 8 * hosts)
    assert [hint["code"] for hint in bound["hints"]] == ["unknown_devices"]
    assert "upper bound" in bound["hints"][0]["message"]
    assert (added["count"], added["hints"]) == (2, [])


@pytest.mark.parametrize(
    ("specs", "has_hypervisor"),
    [({}, False), ({"baremetal": "true"}, False), ({"baremetal": "true"}, True)],
)
def test_the_advice_for_bare_metal_fits_when_it_is_followed(
    sqlite_cloud: Cloud, specs: dict[str, str], has_hypervisor: bool
) -> None:
    sqlite_cloud.add_host("node", CUSTOM_BM=1)
    if has_hypervisor:
        sqlite_cloud.add_host("cn1", VCPU=2)

    hints = sqlite_cloud.post("/ext/explain", flavor(specs)).json["hints"]
    (use,) = {hint["use"] for hint in hints if hint.get("use")}
    followed = sqlite_cloud.post("/ext/explain", flavor(dict(s.split("=") for s in use.split())))

    assert "CUSTOM_BAREMETAL_TRUE" not in str(hints)
    assert (followed.json["verdict"], followed.json["hints"]) == ("fits", [])


def test_novas_owner_trait_is_mentioned_only_where_it_would_change_the_answer(
    sqlite_cloud: Cloud,
) -> None:
    def codes() -> list[str]:
        return [hint["code"] for hint in sqlite_cloud.post("/ext/fit", flavor({})).json["hints"]]

    sqlite_cloud.add_host("novas", traits=["OWNER_NOVA"], VCPU=8)
    assert codes() == []
    sqlite_cloud.add_host("other", VCPU=8)
    assert codes() == ["unknown_owner"]


@pytest.mark.parametrize(
    "line",
    [
        '2025-01-02 10:00:00.123 7 INFO placement.requestlog [req-1 a b] 10.0.0.1 "GET '
        '/placement/allocation_candidates?{}" status: 200 len: 53 microversion: 1.36',
        'GET /placement/allocation_candidates?{}" status: 200 len: 53',
        '{}" status: 200',
        '10.0.0.1 - - [02/Jan/2025] "GET /allocation_candidates?{} HTTP/1.1" 200 53 "-" "nova"',
        '{} HTTP/1.1" 200 53',
        "curl -g -X GET 'http://placement/allocation_candidates?{}' -H 'Accept: */*'",
        "GET call to placement for http://p/allocation_candidates?{} used request id req-1",
    ],
    ids=range(7),
)
def test_the_query_is_taken_out_of_a_line_of_a_log(sqlite_cloud: Cloud, line: str) -> None:
    query = "limit=1000&resources=MEMORY_MB%3A512%2CVCPU%3A1"

    assert sqlite_cloud.post("/ext/explain", {"query": line.format(query)}).json["query"] == query


# As the `openstack` command fits it to a narrow terminal.
TABLE = """\
+--------------------+---------------------+
| Field              | Value               |
+--------------------+---------------------+
| OS-FLV-            | False               |
| DISABLED:disabled  |                     |
| OS-FLV-EXT-        | 5                   |
| DATA:ephemeral     |                     |
| disk               | 10                  |
| properties         | hw:cpu_policy='dedi |
|                    | cated', trait:HW_CP |
|                    | U_X86_AVX2='require |
|                    | d'                  |
| ram                | 512                 |
| swap               | 0                   |
| vcpus              | 12                  |
+--------------------+---------------------+
"""
YAML = """\
OS-FLV-EXT-DATA:ephemeral: 5
disk: 10
properties:
  hw:cpu_policy: dedicated
  trait:HW_CPU_X86_AVX2: required
ram: 512
vcpus: 12
"""


@pytest.mark.parametrize(
    "text",
    [TABLE, YAML, "\ufeff$ openstack flavor show a\r\n" + TABLE.replace("\n", "\r\n")],
    ids=["table", "yaml", "from a terminal"],
)
def test_a_flavor_is_read_from_the_commands_text(sqlite_cloud: Cloud, text: str) -> None:
    query = sqlite_cloud.post("/ext/explain", {"flavor": text}).json["query"]

    assert query.startswith("resources=DISK_GB:15,MEMORY_MB:512,PCPU:12&required=HW_CPU_X86_AVX2")


def test_a_table_that_is_cut_short_is_refused_or_whole(sqlite_cloud: Cloud) -> None:
    for length in range(TABLE.index("| ram"), TABLE.rindex("|") + 1, 3):
        sqlite_cloud.post("/ext/explain", {"flavor": TABLE[:length]}, status=400)


def test_a_query_takes_units_and_lists_of_aggregates_as_commands_do(sqlite_cloud: Cloud) -> None:
    racks = [sqlite_cloud.add_aggregate(name, "rack") for name in ("rack1", "rack2", "rack3")]
    for rack in racks:
        sqlite_cloud.add_host(MEMORY_MB=2048, DISK_GB=2048, aggregates=[rack])
    query = "resources=MEMORY_MB:1.5GiB,DISK_GB:2TiB&member_of=rack1,rack2"

    assert sqlite_cloud.post("/ext/fit", {"query": query}).json["count"] == 2
    assert sqlite_cloud.get("/ext/hosts?member_of=rack1,%20rack2").json["total"] == 2
    refused = sqlite_cloud.post("/ext/fit", {"query": "resources=VCPU:2GiB"}, status=400)
    assert "'2GiB' has a unit, but VCPU is a count" in refused.detail
