"""`placement apply` and `placement export`."""

import json
import shlex
import threading
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from placement.cli import files
from placement.cli.commands import apply as apply_command
from tests.support import reading
from tests.support.applying import apply, uuid_of
from tests.support.cloud import new_uuid

EXAMPLES = Path(__file__).parents[2] / "etc/examples"
PLAIN = """\
providers:
  - name: cn1
    inventories:
      VCPU: {total: 10, allocation_ratio: 4.0}
    traits: [CUSTOM_A, "!CUSTOM_B"]
"""


@pytest.fixture
def cloud(sqlite_cloud):
    return sqlite_cloud


@pytest.fixture
def placement(cloud):
    return partial(reading.placement, cloud)


def behind_a_proxy(cloud, outage: threading.Event) -> SimpleNamespace:
    def proxy(environ, start_response):
        if not outage.is_set():
            return cloud.application(environ, start_response)
        environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        start_response("502 Bad Gateway", [])
        return [b"<h1>Bad Gateway</h1>"]

    return SimpleNamespace(application=proxy)


def reporter(count_file: Path) -> str:
    return shlex.join([str(EXAMPLES / "report-magic.sh"), str(count_file)])


def test_the_vgpu_example_shows_its_moves_then_makes_them_then_is_quiet(cloud, placement) -> None:
    consumer = cloud.allocate(cloud.add_host("cn1", VCPU=8, VGPU=8), VCPU=2, VGPU=3)
    diff = [
        *("~ cn1", "    - VGPU total 8"),
        *("+ cn1_gpu0 (under cn1)", "    + VGPU total 4"),
        *("+ cn1_gpu1 (under cn1)", "    + VGPU total 4"),
        f"> {consumer}: 3 VGPU moves cn1 -> cn1_gpu0",
    ]
    counts = "1 provider updated, 2 providers created, 1 allocation moved."

    rehearsal = placement("apply", "--dry-run", EXAMPLES / "vgpu-move.yaml")
    real = placement("apply", EXAMPLES / "vgpu-move.yaml")

    assert rehearsal.output.splitlines() == [*diff, f"Dry run. It would be: {counts}"]
    assert real.output.splitlines() == [*diff, f"Applied: {counts}"]
    assert cloud.allocations(consumer)[uuid_of(cloud, "cn1_gpu0")] == {"VGPU": 3}
    assert placement("apply", EXAMPLES / "vgpu-move.yaml").output == ""


def test_allocations_that_do_not_fit_are_status_1(cloud, placement) -> None:
    consumer = cloud.allocate(cloud.add_host("cn1", VGPU=8), VGPU=5)

    assert consumer in placement("apply", EXAMPLES / "vgpu-move.yaml", status=1).stderr


def test_the_magic_example_reports_through_failures_and_an_outage(
    cloud, tmp_path, monkeypatch
) -> None:
    for name in ("cn1", "cn2"):
        cloud.add_host(name, VCPU=8)
    count, totals, outage = tmp_path / "count", [], threading.Event()
    count.write_text("100\n")
    happenings = [
        lambda: None,
        count.unlink,
        partial(count.write_text, ""),
        lambda: (count.write_text("70"), outage.set()),
        lambda: None,
        outage.clear,
    ]

    def between_reports(seconds: float) -> None:
        totals.append(cloud.inventories(uuid_of(cloud, "magic"))["CUSTOM_MAGIC"]["total"])
        if not happenings:
            raise KeyboardInterrupt
        happenings.pop(0)()

    monkeypatch.setattr(
        apply_command, "time", SimpleNamespace(monotonic=int, sleep=between_reports)
    )

    proxy = behind_a_proxy(cloud, outage)
    result = reading.placement(proxy, "apply", "--every", 60, "--exec", reporter(count))

    assert totals == [100] * 6 + [70]
    assert len(cloud.candidates("resources=VCPU:1,CUSTOM_MAGIC:70")) == 2
    assert result.stdout.count("Applied") == 2
    assert "~ CUSTOM_MAGIC total 100 -> 70" in result.stdout
    for said_once in ("status 1", "value is missing", "answered 502", "Reporting again"):
        assert result.stderr.count(said_once) == 1


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo '[{name: cn1, absent: true}]'; exit 3", "status 3"),
        ("echo '[{name: cn1, absent: true}]'; tail -f /dev/null | cat", "--timeout"),
        ("true", "is empty"),
        ("yes", "larger than"),
    ],
)
def test_a_failed_report_removes_nothing(cloud, placement, monkeypatch, script, cause) -> None:
    host = cloud.add_host("cn1")
    monkeypatch.setattr(files, "MOST_BYTES", 2**20)
    timeout = 0.1 if cause == "--timeout" else 60

    assert cause in placement("apply", "--exec", script, "--timeout", timeout, status=2).stderr
    assert cloud.providers() == [host]


def test_all_mistakes_are_listed_by_line_and_nothing_is_applied(cloud, placement) -> None:
    text = """\
providers:
  - name: fine
  - name: cn1
    trats: [CUSTOM_A]
    inventories:
      vcpus: 4
      MEMORY_MB: 16 cores
      DISK_GB:
        total: 1.000
      VGPU: 1
      VGPU: 2
"""
    lines = placement("apply", "-", stdin=text, status=2).stderr.splitlines()

    expected = {4: "mean traits?", 6: "mean VCPU?", 7: "unknown unit", 9: "thousands", 11: "twice"}
    assert lines[0] == "Error: Nothing was applied: 5 mistakes."
    for line, (number, cause) in zip(lines[1:], expected.items(), strict=True):
        assert line.startswith(f"standard input:{number}: providers[1].")
        assert cause in line
    assert cloud.providers() == []


def test_a_mistake_in_json_has_its_line_too(placement) -> None:
    text = json.dumps({"providers": [{"name": "cn1", "parnet": "x"}]}, indent="\t")

    assert ":5: providers[0].parnet" in placement("apply", "-", stdin=text, status=2).stderr


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        f"```yaml\n{PLAIN}```\n",
        PLAIN.upper().replace("CN1", "cn1"),
        PLAIN.lower().replace("allocation_ratio", "allocation-ratio"),
        PLAIN.replace("10", "010").replace("4.0", "'4'"),
        PLAIN.replace('[CUSTOM_A, "!CUSTOM_B"]', "\n      - CUSTOM_A\n      - !CUSTOM_B"),
        PLAIN.replace("providers:", "---") + "    children:\n---\n",
        PLAIN.replace("{total: 10,", "{<<: {total: 10, allocation_ratio: 9},"),
        '{"providers": [{"name": "cn1", "traits": ["CUSTOM_A", "!CUSTOM_B"],\n'
        '"inventories": {"VCPU": {"total": 1e1, "allocation_ratio": 4}}}]}',
    ],
    ids=["bom", "utf16", "fence", "upper", "lower", "numbers", "bare !", "list", "merge", "json"],
)
def test_a_file_means_the_same_however_it_is_saved(cloud, placement, saved) -> None:
    host = cloud.add_host("cn1", traits=["CUSTOM_B"])

    placement("apply", "-", stdin=saved)

    vcpu = cloud.inventories(host)["VCPU"]
    assert (vcpu["total"], vcpu["allocation_ratio"], cloud.traits(host)) == (10, 4, {"CUSTOM_A"})


def test_names_stay_text_and_anchors_repeat_a_host(cloud, placement) -> None:
    text = "- &host {name: 007, inventories: {VCPU: 2}}\n- {<<: *host, name: no}\n- name: 1.10"

    placement("apply", "-", stdin=text)

    assert [cloud.provider(uuid)["name"] for uuid in cloud.providers()] == ["007", "no", "1.10"]
    assert cloud.usages(uuid_of(cloud, "no")) == {"VCPU": 0}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "is empty"),
        ("Traceback", "should start with"),
        ("providers:\n  - name: a\n   traits: []", "input:3: Not YAML"),
        ("- {name: a, traits: [!CUSTOM_B]}", "quotes"),
        ("- name: a\n---\n- name: b", "input:3: A second document"),
        ("- name: a\n  inventories: {VCPU: 1,000}", "value is missing"),
        ("providers:\n\t- name: a", "input:2: Not YAML or JSON. Indent with spaces"),
        ('{"providers": [],\n// why\n"pins": []}', "starts with #"),
        ('[{"name": "cn1 "}]', "space around it"),
        ("&a [*a]", "No anchor"),
        ("- " * 100_000, "Nested deeper"),
        ("- &0 [a]\n" + "".join(f"- &{n + 1} [*{n}, *{n}]\n" for n in range(40)), "Aliases expand"),
        (b"- name: caf\xe9", "not UTF-8"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_read_says_why(cloud, placement, text, cause) -> None:
    assert cause in placement("apply", "-", stdin=text, status=2).stderr
    assert cloud.providers() == []


def test_a_name_cannot_command_the_terminal(placement) -> None:
    assert "+ a\\x1b[2J\n" in placement("apply", "-", stdin='- name: "a\\e[2J"').output


@pytest.mark.parametrize("form", [(), ("--json",), ("--all-fields",)])
def test_an_export_changes_nothing_and_rebuilds_an_empty_service(cloud, placement, form) -> None:
    stock = {"total": 9, "reserved": 1, "max_unit": 4, "step_size": 2, "allocation_ratio": 1 / 3}
    names = ["null", "007", " a: b #", "é\U0001f600", "no\u00a0break\u200b", "!x", "<<", "a\nb"]
    host = {"name": "cn1", "inventories": {"VCPU": stock}, "aggregates": [new_uuid()]}
    host["children"] = [
        {"name": "numa", "children": [{"name": n, "uuid": new_uuid()} for n in names[:4]]}
    ]
    pool = {"name": "pool", "inventories": {"CUSTOM_X": 5}, "shares_with": ["cn1"]}
    apply(cloud, host, pool, *({"name": name} for name in names[4:]))
    before = cloud.get("/ext/hosts").json

    text = placement("export", *form).stdout_bytes

    assert placement("apply", "-", stdin=text).output == ""
    apply(cloud, *({"uuid": root["uuid"], "absent": True} for root in before["hosts"]))
    assert placement("export").stdout == "providers: []\n"
    placement("apply", "-", stdin=text)
    assert cloud.get("/ext/hosts").json == before


def test_an_export_can_be_of_some_hosts(cloud, placement) -> None:
    wanted, _ = cloud.add_host("a/b c", VCPU=1), cloud.add_host()

    exported = json.loads(placement("export", "a/b c", "--json").stdout)

    assert exported["providers"] == [{"name": "a/b c", "uuid": wanted, "inventories": {"VCPU": 1}}]


@pytest.mark.parametrize(
    ("resource_class", "written", "total"),
    [
        ("MEMORY_MB", "512GiB", 524_288),
        ("MEMORY_MB", "1.5 tib", 1_572_864),
        ("MEMORY_MB", "16 GB", 16_384),
        ("DISK_GB", "2T", 2048),
        ("CUSTOM_SSD_GB", "960GB", 960),
        ("NET_BW_EGR_KILOBIT_PER_SEC", "25Gbps", 25_000_000),
    ],
)
def test_an_amount_may_have_a_unit(cloud, placement, resource_class, written, total) -> None:
    fields = f"{{total: {written}, max_unit: {written}}}"

    placement("apply", "-", stdin=f"- {{name: cn1, inventories: {{{resource_class}: {fields}}}}}")

    found = cloud.inventories(uuid_of(cloud, "cn1"))[resource_class]
    assert (found["total"], found["max_unit"]) == (total, total)
    assert "1 more fits" in placement("fit", "--resource", f"{resource_class}={written}").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- {name: a, inventories: {DISK_GB: 2TB}}", "Write TiB"),
        ("- {name: a, inventories: {DISK_GB: 1500MiB}}", "must be a whole number"),
        ("- {name: a, inventories: {MEMORY_MB: 1.024GiB}}", "thousands"),
        ("- {name: a, inventories: {VCPU: 4GiB}}", "no unit"),
        ("- {name: a, inventories: {DISK_GB: '0,5TiB'}}", "has a comma"),
        ("- select:\n    hosts: '*'\n    member_of:\n  absent: true", "value is missing"),
        ("- &a " + "x" * 100_000 + "\n" + "- *a\n" * 2000, "Aliases expand"),
        ("[" + "{}," * 3_000_000, "keys and values"),
    ],
    ids=lambda value: value[-24:],
)
def test_what_is_ambiguous_or_too_large_is_refused(cloud, placement, text, cause) -> None:
    host = cloud.add_host(VCPU=1)

    assert cause in placement("apply", "-", stdin=text, status=2).stderr
    assert cloud.providers() == [host]


@pytest.mark.parametrize("head", ["meta:\n  schema_version: '1.0'\n", ""])
def test_novas_provider_yaml_is_recognised(placement, head) -> None:
    text = f"""{head}providers:
  - identification: {{uuid: $COMPUTE_NODE}}
    traits: {{additional: [CUSTOM_A]}}
"""
    (line,) = placement("apply", "--dry-run", "-", stdin=text, status=2).stderr.splitlines()

    assert "Nova's provider.yaml, which nova-compute applies itself" in line


def test_an_export_has_the_names_of_aggregates_and_restores_them(cloud, placement) -> None:
    racks = [{"name": "007", "kind": "rack"}, {"name": "null"}]
    apply(cloud, {"name": "cn1", "aggregates": ["007", new_uuid()]}, aggregates=racks)
    before = cloud.get("/ext/aggregates").json

    text = placement("export").stdout

    assert len(json.loads(placement("export", "cn1", "--json").stdout)["aggregates"]) == 1
    gone = [{"name": rack["name"], "absent": True} for rack in racks]
    apply(cloud, {"name": "cn1", "absent": True}, aggregates=gone)
    shown = placement("apply", "-", stdin=text).stdout.splitlines()
    assert shown[:2] == ["+ aggregate 007 (rack)", "+ aggregate null"]
    assert "007" in shown[3]
    assert cloud.get("/ext/aggregates").json == before


def test_hosts_are_disabled_and_enabled_and_never_created(cloud, placement) -> None:
    one, two = cloud.add_host("cn01", VCPU=1), cloud.add_host("cn02", traits=["COMPUTE_NODE"])

    assert placement("disable", "cn01", "--dry-run").stdout.startswith("Dry run. It would disable")
    assert placement("disable", "cn01").stdout == "Disabled 1 host: cn01.\n"
    both = placement("disable", "cn*")
    assert both.stdout == "Disabled 1 host: cn02.\n1 host was disabled already.\n"
    assert "Nova will undo" in both.stderr
    assert placement("enable", "--trait", "!COMPUTE_NODE").stdout == "Enabled 1 host: cn01.\n"
    assert "Did you mean cn02?" in placement("enable", "cn2", status=2).stderr
    assert "Say which hosts" in placement("disable", status=2).stderr
    assert cloud.providers("required=COMPUTE_STATUS_DISABLED") == [two]
    assert cloud.providers() == [one, two]


def test_a_kind_that_is_nearly_zone_is_pointed_out(placement) -> None:
    shown = placement("apply", "-", stdin="aggregates: [{name: east, kind: Zone}]").stdout

    assert "plans do not take for a zone" in shown


def test_what_if_leads_with_what_changed_and_fails_if_work_is_left(sqlite_cloud):
    sqlite_cloud.add_host("cn1", VCPU=8, DISK_GB=100)
    sqlite_cloud.put("/ext/flavors/m", {"query": "resources=VCPU:4"})
    text = "providers: [{name: cn1, inventories: {vcpu: 12}}]\nadd: {flavor: m, count: 5}"

    lines = reading.placement(sqlite_cloud, "what-if", "-", "--all", stdin=text, status=1).stdout

    assert [" ".join(line.split()) for line in lines.splitlines()] == [
        "1 host changed: cn1.",
        "3 of the 5 added would fit. No room for 2 m.",
        "",
        "Before After Change",
        "Free VCPU 8 0 -8",
        "Host losses survived 1 of 1 0 of 1 -1",
        "Room for m 2 0 -2",
        "Enabled hosts 1 1",
        "Free DISK_GB 100 GiB 100 GiB",
        "",
        "It would no longer survive the loss of cn1.",
    ]


def test_what_if_reports_a_bad_file_as_apply_does(sqlite_cloud):
    text = "providers:\n  - name: cn1\n    trats: []\n    inventories: {VCPU: many}\n"

    errors = [
        reading.placement(sqlite_cloud, c, "-", stdin=text, status=2) for c in ("apply", "what-if")
    ]

    assert errors[0].stderr == errors[1].stderr
    assert "standard input:4" in errors[1].stderr


def test_what_if_by_zone_says_which_hosts_it_left_out_for_their_pool(sqlite_cloud):
    cloud = """
    aggregates: [{name: east, kind: zone}]
    providers:
      - {name: cn1, inventories: {VCPU: 8}, aggregates: [east]}
      - {name: pool, inventories: {DISK_GB: 100}, shares_with: [cn1]}
    """
    reading.placement(sqlite_cloud, "apply", "-", stdin=cloud)
    sqlite_cloud.put("/ext/flavors/m", {"query": "resources=VCPU:4,DISK_GB:1"})
    text = "providers: [{name: cn2, like: cn1}]"

    said = reading.placement(sqlite_cloud, "what-if", "-", "--by", "zone", stdin=text).stderr

    assert "In east, 2 hosts did not count" in said
