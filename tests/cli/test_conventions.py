"""What all commands, and the routes behind them, do alike."""

import json
import os
import re
import subprocess

import click
import pytest
from click.testing import CliRunner

from placement.api import catalog
from placement.cli.main import main
from placement.cli.options.quantities import whole_period
from placement.client import Client
from tests.support import machine
from tests.support.claims import claim
from tests.support.cloud import new_uuid
from tests.support.reading import commands, placement, serving
from tests.support.services import LocalCloud

LISTS = {
    "hosts": ["tree"],
    "consumers": ["consumers"],
    "events": ["history"],
    "claims": ["claim", "list"],
    "refusals": ["explain", "--refusals"],
}


def test_every_command_has_an_example_of_itself_and_describes_its_options() -> None:
    for words, command in commands():
        name = " ".join(["placement", *words])
        assert name in command.help.partition("Examples:")[2], name
        options = [option for option in command.params if isinstance(option, click.Option)]
        assert [option.name for option in options if not option.help] == [], name


def test_an_option_is_spelt_alike_wherever_it_is() -> None:
    for name, command in commands():
        spellings = {spelling for parameter in command.params for spelling in parameter.opts}
        assert ("--in" in spellings) == ("--member-of" in spellings), name
        assert ("--flavor" in spellings) == ("text" in spellings), name


def test_a_kind_that_is_nearly_zone_gets_a_warning(sqlite_cloud: LocalCloud) -> None:
    def said(kind: str) -> str:
        return placement(sqlite_cloud, "aggregate", "name", new_uuid(), kind, "--kind", kind).stderr

    assert "exactly `zone`" in said("Zone")
    assert said("zone") == said("rack") == ""


@pytest.mark.parametrize("key", LISTS)
def test_a_list_is_whole_in_a_pipe_and_says_when_it_is_cut(
    sqlite_cloud: LocalCloud, key: str
) -> None:
    empty = placement(sqlite_cloud, *LISTS[key])
    for _ in range(3):
        sqlite_cloud.add_host(VCPU=1)
        claim(sqlite_cloud, "resources=VCPU:1")
        sqlite_cloud.candidates("resources=VCPU:2")

    whole, cut = (
        placement(sqlite_cloud, *LISTS[key], "--json", *limit) for limit in ([], ["--limit", 2])
    )

    assert (empty.stdout, empty.stderr[:3]) == ("", "No ")
    assert (len(json.loads(whole.stdout)[key]) >= 3, whole.stderr) == (True, "")
    assert len(json.loads(cut.stdout)[key]) == 2
    assert "--limit 0 shows all" in cut.stderr


@pytest.mark.parametrize("name", ["hosts", "consumers", "history", "claims", "refusals", "audit"])
def test_every_list_refuses_a_foreign_marker_alike(sqlite_cloud: LocalCloud, name: str) -> None:
    assert "Take it from `next`" in sqlite_cloud.get(f"/ext/{name}?marker=x", status=400).detail


def test_no_route_overlooks_a_parameter_that_it_does_not_take(sqlite_cloud: LocalCloud) -> None:
    bodies = {"/ext/audit": {"live_consumers": [new_uuid()]}}
    for route in catalog.operations():
        if route.path.startswith("/ext/"):
            path = re.sub("<.*>", new_uuid(), route.path) + "?dry_run=true"
            body = bodies.get(route.path, {}) if route.body else None

            assert "'dry_run'" in sqlite_cloud.request(route.method, path, body, status=400).detail


def test_no_route_that_writes_overlooks_a_field_of_its_body(sqlite_cloud: LocalCloud) -> None:
    for route in catalog.operations():
        if route.path.startswith("/ext/") and route.method != "GET":
            path = re.sub("<.*>", new_uuid(), route.path)

            refused = sqlite_cloud.request(route.method, path, {"rehearse": True}, status=400)

            assert "'rehearse'" in refused.detail, route.path


def test_a_period_is_seconds_or_has_a_unit() -> None:
    assert [whole_period(text) for text in ("600", "10m", "366d")] == [600, 600, 366 * 86400]
    for text in ("0", "0s", "-1", "1.5", "nan", "inf", "367d", "9" * 400, ""):
        with pytest.raises(ValueError, match="is not"):
            whole_period(text)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["exlpain"], "Did you mean explain?"),
        (["tree", "--url", ""], "It is empty."),
        (["fit", "resources=VCPU:1", "--member-of", ""], "'--in': It is empty."),
        (["claims"], "Did you mean claim?"),
        (["tree", "--url", "placement.invalid:8778"], "must begin with http://"),
        (
            ["explain", "resources=VCPU:1", "--limit", "1", "--url", "http://x.invalid"],
            "--refusals",
        ),
    ],
)
def test_a_slip_is_met_with_advice(arguments: list[str], advice: str) -> None:
    result = CliRunner().invoke(main, arguments)

    assert result.exit_code == 2
    assert advice in result.stderr


def test_an_empty_service_says_how_to_fill_it(sqlite_cloud: LocalCloud) -> None:
    result = placement(sqlite_cloud, "explain", "resources=VCPU:1", status=1)

    assert "placement apply" in result.stderr


def test_an_interruption_does_not_read_as_no_room(
    sqlite_cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    def interrupted(*_: object, **__: object) -> None:
        raise KeyboardInterrupt

    monkeypatch.setattr(Client, "call", interrupted)

    assert placement(sqlite_cloud, "fit", "resources=VCPU:1", status=130).stdout == ""


def test_output_that_cannot_be_written_does_not_read_as_no_room(sqlite_cloud: LocalCloud) -> None:
    sqlite_cloud.add_host(VCPU=1)
    reader, writer = os.pipe()
    os.close(reader)

    with serving(sqlite_cloud) as env, open(writer, "w") as pipe, open("/dev/full", "w") as disk:
        closed, full = (
            subprocess.run(
                [machine.SCRIPTS / "placement", "fit", "resources=VCPU:1"],
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
                env=os.environ | env,
            )
            for output in (pipe, disk)
        )

    assert (closed.returncode, closed.stderr) == (141, "")
    assert (full.returncode, full.stderr) == (2, "Error: [Errno 28] No space left on device\n")
