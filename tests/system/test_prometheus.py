"""The files in `etc/`, with a real Prometheus."""

import json
import os
import re
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
import yaml

from placement.model.audit import FindingKind
from tests.support import machine
from tests.support.faults import eventually
from tests.support.headroom import named, save
from tests.support.services import RemoteCloud, write_config
from tests.support.serving import placement_serve

pytestmark = pytest.mark.system

ETC = Path(__file__).parents[2] / "etc"
RULES = yaml.safe_load((ETC / "prometheus/placement.rules.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((ETC / "grafana/placement.json").read_text())["panels"]
TOKEN = "a-token"


def promtool(*arguments, **options):
    return machine.run([machine.find_program("promtool", "prometheus"), *arguments], **options)


class Prometheus(RemoteCloud):
    def answers(self):
        try:
            return self.send("GET", "/-/ready", {}, None).status == 200
        except OSError:
            return False

    def query(self, expression, **options):
        asked = urlencode({"query": expression, **options})
        return self.get(f"/api/v1/query?{asked}").json["data"]["result"]


def fill_a_cloud_in_trouble(cloud):
    a, b = named(cloud, "zone", "a", "b")
    host = cloud.add_host(VCPU=8, PGPU=4, aggregates=[a])
    cloud.add_host(VCPU=8, PGPU=1, aggregates=[b])
    cloud.allocate(host, VCPU=6)
    cloud.set_inventories(host, VCPU=4, PGPU=4)
    save(cloud, gpu2="resources=PGPU:2")
    cloud.put("/ext/quotas/project", {"resources": {"VCPU": 8}})
    dead = cloud.add_host("dead", aggregates=[a])
    cloud.post("/ext/nova/facts", {"hosts": {dead: {"service": "dead", "is_down": True}}})
    runner = {"runner": dead}
    cloud.put(
        "/ext/rolls/kernel", {**runner, "run_by": "ada", "hosts": [{"name": "dead", "uuid": dead}]}
    )
    cloud.post("/ext/rolls/kernel", {**runner, "state": "stopped"})
    cloud.candidates("resources=VCPU:1")


def last_month():
    end = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    return int((end - timedelta(days=1)).replace(day=1).timestamp()), int(end.timestamp())


def usage_around_last_month():
    """Two API hosts report that `web` held 4 vCPUs in its first hour and 6 in its last two."""
    start, end = last_month()
    spans = [(start - 3600, start + 3600, 4), (start + 3600, start + 3900, 0), (end - 7200, end, 6)]
    return [
        f'placement_project_used{{job="placement",instance="{instance}",project_id="web",'
        f'resource_class="VCPU"}} {used} {second}'
        for instance in "ab"
        for first, last, used in spans
        for second in range(first, last, 60)
    ]


def write_history(folder, instance):
    """Two days in which free vCPUs dwindle, for the queries that look at a trend."""
    labels = f'{{job="placement",instance="{instance}",resource_class="VCPU"}}'
    hour = int(time.time()) // 3600 * 3600
    lines = [f"placement_enabled_free{labels} {8 + n} {hour - n * 3600}" for n in range(48, 0, -1)]
    lines += usage_around_last_month()
    (folder / "history").write_text("\n".join([*lines, "# EOF\n"]))
    promtool(
        "tsdb",
        "create-blocks-from",
        "openmetrics",
        "--max-block-duration=96h",
        "history",
        "data",
        cwd=folder,
    )


@pytest.fixture(scope="module")
def scraped(tmp_path_factory):
    """A service behind a token, and a Prometheus that scrapes it as the example file says."""
    program, folder = machine.find_program("prometheus", "prometheus"), tmp_path_factory.mktemp("p")
    shutil.copytree(ETC / "prometheus", folder, dirs_exist_ok=True)
    (folder / "placement.token").write_text(TOKEN + "\n")
    conf = {"api": {"auth_strategy": "token", "token_file": folder / "placement.token"}}
    with placement_serve(write_config(folder, f"sqlite:///{folder}/db", conf)) as server:
        cloud = server.with_headers({"X-Auth-Token": TOKEN})
        fill_a_cloud_in_trouble(cloud)
        promtool("check", "config", "prometheus.yml", cwd=folder)
        instance, config = urlsplit(server.url).netloc, folder / "prometheus.yml"
        text = config.read_text().replace("127.0.0.1:8778", instance)
        text = text.replace("interval: 1m", "interval: 1s").replace("timeout: 30s", "timeout: 1s")
        config.write_text(text + "global:\n  evaluation_interval: 1s\n")
        write_history(folder, instance)
        address = f"127.0.0.1:{machine.free_port()}"
        prometheus = Prometheus(f"http://{address}")
        command = [program, f"--config.file={config}", f"--web.listen-address={address}"]
        command += ["--storage.tsdb.path=data", "--storage.tsdb.retention.time=70d"]
        place = {"cwd": folder, "env": {"PATH": os.environ["PATH"]}}
        with machine.daemon(command, folder / "prometheus.log", prometheus.answers, **place):
            eventually(lambda: prometheus.query("count_over_time(placement_hosts[5m]) >= 3"))
            yield cloud, prometheus


def test_the_alerts_see_a_real_clouds_trouble_and_nothing_else(scraped):
    _, prometheus = scraped

    def alerts():
        return prometheus.get("/api/v1/alerts").json["data"]["alerts"]

    eventually(lambda: len(alerts()) >= 5)

    assert {alert["annotations"]["summary"] for alert in alerts()} >= {
        "No gpu2 fits in zone b.",
        "Findings of the kind over_committed: 1.",
        "At last week's rate, VCPU runs out within 30 days.",
        "Hosts that Nova reports as down: 1.",
        "The roll kernel has stopped, and may have left a host disabled.",
    }
    assert len(alerts()) == 5


def test_every_query_of_the_dashboard_has_an_answer(scraped):
    _, prometheus = scraped
    targets = [target for panel in PANELS for target in panel["targets"]]
    queries = [target["expr"].replace("$__range", "62d") for target in targets]

    unanswered = [q for q in queries if not prometheus.query(q.replace("$job", "placement"))]

    assert queries
    assert unanswered == []


def test_the_recipe_and_the_panel_give_last_months_hours(scraped):
    _, prometheus = scraped
    (panel,) = (panel for panel in PANELS if "last month" in panel["title"])
    start, end = last_month()
    query = panel["targets"][0]["expr"].replace("$job", "placement")

    printed = machine.run([ETC / "prometheus/usage-last-month.sh", prometheus.url])
    (shown,) = prometheus.query(query.replace("$__range", f"{end - start}s"), time=end - 1)

    assert re.match(r'{project_id="web", resource_class="VCPU"} => 16 @\S+$', printed.strip())
    assert shown["value"][1] == "16"


def test_the_findings_that_the_alerts_name_are_the_audits():
    text = " ".join(rule["expr"] for rule in RULES)
    codes = {code for codes in re.findall(r'code[=!~]+"(.*?)"', text) for code in codes.split("|")}

    assert codes
    assert codes <= {kind.code for kind in FindingKind}


def test_promtool_finds_no_fault_in_a_scrape(scraped):
    cloud, _ = scraped
    text = cloud.get("/metrics").text
    # The release gave this gauge a counter's suffix.
    kept = [line for line in text.splitlines(True) if "placement_resource_total" not in line]

    assert promtool("check", "metrics", input="".join(kept)) == ""


def test_each_alert_fires_when_it_should_and_not_before():
    cases = Path(__file__).with_name("alert_rules.yml")
    tests = yaml.safe_load(cases.read_text())["tests"]
    firing = {c["alertname"] for t in tests for c in t["alert_rule_test"] if c.get("exp_alerts")}

    assert "SUCCESS" in promtool("test", "rules", cases)
    assert firing == {rule["alert"] for rule in RULES}
