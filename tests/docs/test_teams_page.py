"""The manual's commands and policy for teams, and for promised room."""

import re
import shlex

import pytest
import yaml

from placement.cli.serving import demo_cloud
from tests.docs.test_first_steps import blocks, reads_as
from tests.support.claims import claim
from tests.support.reading import placement


@pytest.mark.parametrize("page", ["docs/teams.rst", "docs/promises.rst"])
def test_its_commands_print_what_it_shows(start_cloud, page):
    cloud = start_cloud()
    demo_cloud.fill(cloud.application.service)
    text = "".join(block.text for block in blocks(page) if block.language == "console")
    _, *parts = re.split(r"^\$ (.*)\n", text.replace("\\\n", ""), flags=re.MULTILINE)
    commands = parts[::2]

    for command, shown, following in zip(commands, parts[1::2], [*commands[1:], ""], strict=True):
        if command != "echo $?":
            result = placement(cloud, *shlex.split(command)[1:], status=following == "echo $?")
            assert reads_as(shown, result.stdout), result.stdout


def test_the_policy_for_members_shows_one_their_project_and_no_other(start_cloud):
    (line,) = (b.text for b in blocks("docs/configuration.rst") if "ext:team" in b.text)
    cloud = start_cloud(policy=yaml.safe_load(line))
    cloud.add_host(VCPU=8)
    for project in ("vision", "speech"):
        cloud.put(f"/ext/quotas/{project}", {"resources": {"VCPU": 2}})
        claim(cloud, "resources=VCPU:2", project_id=project)
        claim(cloud, "resources=VCPU:9", project_id=project, status=409)
        claim(cloud, "resources=VCPU:1", project_id=project, status=409)
        claim(cloud, "resources=VCPU:3", project_id=project, dry_run=True, status=409)
    cloud.candidates("resources=VCPU:9")
    member = cloud.as_user("alice", "vision", roles="member")
    lists = {"consumers/summary": "usages", **{n: n for n in ("quotas", "claims", "refusals")}}

    for path, key in lists.items():
        assert {each["project_id"] for each in member.get(f"/ext/{path}").json[key]} == {"vision"}
        member.get(f"/ext/{path}?project_id=speech", status=403)

    over, no_fit = member.get("/ext/refusals").json["refusals"]
    assert (over["code"], over["query"]) == ("placement.claim.over_quota", "resources=VCPU:1")
    assert [reason["code"] for reason in no_fit["reasons"]] == ["insufficient_capacity"]
    assert member.get("/ext/quotas/vision").json["used"] == {"VCPU": 2}
    for path in ("/ext/quotas/speech", "/ext/hosts", "/ext/history"):
        member.get(path, status=403)
    member.put("/ext/quotas/vision", {"resources": {}}, status=403)
