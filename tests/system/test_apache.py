"""The manual's recipe for Apache and mod_wsgi, on an installation of this checkout."""

import http.client
import json
import os
import pwd
import tempfile
from functools import partial
from grp import getgrgid
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import machine, serving
from tests.support.claims import claim_body
from tests.support.cloud import new_uuid
from tests.support.faults import eventually, try_to_allocate, used_in_index
from tests.support.racing import race, statuses
from tests.support.services import RemoteCloud, write_config

pytestmark = pytest.mark.system

CHECKOUT = Path(__file__).parents[2]
MODULES = Path("/usr/lib/apache2/modules")
# What Debian's own files provide around a site.
MAIN_FILE = """
ServerName localhost
ServerRoot {folder}
DefaultRuntimeDir {folder}
PidFile {folder}/pid
ErrorLog {folder}/error.log
User {user}
Group {group}
LoadModule mpm_event_module {modules}/mod_mpm_event.so
LoadModule authz_core_module {modules}/mod_authz_core.so
LoadModule wsgi_module {modules}/mod_wsgi.so
<Directory />
    Require all denied
</Directory>
"""


def install(folder):
    """mod_wsgi embeds the system's Python, so the environment must be made from that one."""
    uv, venv = machine.find_program("uv", "uv"), folder / "venv"
    machine.run([uv, "venv", "--python", "/usr/bin/python3", venv], cwd=folder)
    wanted = f"{CHECKOUT}[postgresql]"
    options = ["--python", venv / "bin/python", "--reinstall-package", "placement-service"]
    machine.run([uv, "pip", "install", *options, wanted], cwd=folder)
    return venv


def write_site(folder, venv, port):
    account = pwd.getpwnam("www-data") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    os.chown(folder, account.pw_uid, account.pw_gid)
    user, group = account.pw_name, getgrgid(account.pw_gid).gr_name
    site = (CHECKOUT / "docs/apache.conf").read_text()
    for theirs, ours in {
        "Listen 8778": f"Listen 127.0.0.1:{port}",
        "*:8778": f"*:{port}",
        "/opt/placement": str(venv),
        "user=placement group=placement processes=3": f"user={user} group={group} processes=2",
        "WSGIScriptAlias / ": "WSGIScriptAlias /placement ",
    }.items():
        assert theirs in site
        site = site.replace(theirs, ours)
    main = MAIN_FILE.format(folder=folder, user=user, group=group, modules=MODULES)
    (folder / "apache.conf").write_text(main + site)


@pytest.fixture(scope="module")
def apache(engine_of):
    program = machine.find_program("apache2", "apache2")
    if not (MODULES / "mod_wsgi.so").exists():
        machine.missing("mod_wsgi", "apt-get install libapache2-mod-wsgi-py3")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder, port = Path(name), machine.free_port()
        patch.setenv("PATH", str(machine.SCRIPTS), prepend=os.pathsep)
        venv = install(folder)
        write_config(folder, engine_of("postgresql").create_database())
        write_site(folder, venv, port)
        env = {"PATH": "/usr/bin", "OS_PLACEMENT_CONFIG_DIR": name}
        assert "would start" in machine.run([venv / "bin/placement-api", "--check"], env=env)
        cloud = RemoteCloud(f"http://127.0.0.1:{port}/placement")
        command = [program, "-f", folder / "apache.conf", "-D", "FOREGROUND"]
        # Apache signals its whole process group when it stops.
        place = {"env": env, "cwd": folder, "start_new_session": True}
        with machine.daemon(command, folder / "error.log", cloud.answers, **place):
            yield cloud
        log = (folder / "error.log").read_text()
        assert '"GET /placement/" status: 200' in log
        assert "Traceback" not in log


def test_it_keeps_its_prefix_and_takes_long_lines(apache):
    made = apache.post("/resource_providers", {"name": "\U0001f5a5"})
    zones = [new_uuid() for _ in range(1000)]
    apache.set_aggregates(made.json["uuid"], zones[-1:])

    assert made.headers["Location"] == f"{apache.url}/resource_providers/{made.json['uuid']}"
    assert apache.providers(f"member_of=in:{','.join(zones)}") == [made.json["uuid"]]


def test_its_processes_never_over_commit_and_see_each_others_writes(apache):
    host = apache.add_host(VCPU=13)

    assert statuses(race(*[partial(try_to_allocate, apache, host)] * 12)) == {204: 12}
    assert race(*[partial(used_in_index, apache, host)] * 12) == [12] * 12
    assert statuses(race(*[partial(try_to_allocate, apache, host)] * 12)) == {204: 1, 409: 11}


def test_it_serves_the_dashboard_and_metrics_and_takes_a_chunked_body(apache):
    assert "<html" in apache.get("/dashboard/").text
    assert "placement_database_up 1" in apache.get("/metrics").text

    link = http.client.HTTPConnection(urlsplit(apache.url).netloc)
    headers = {"X-Auth-Token": "admin", "Content-Type": "application/json"}
    chunks = iter([json.dumps({"name": "chunked"}).encode()])
    link.request("POST", "/placement/resource_providers", chunks, headers)
    assert link.getresponse().status == 201
    link.close()


def test_nothing_stays_held_for_a_waiting_client_that_has_gone(apache):
    """mod_wsgi cannot tell that the client has gone, until the reply is written."""
    holder = apache.allocate(host := apache.add_host(PGPU=1), PGPU=1)
    path, body = f"/ext/claims/{new_uuid()}", json.dumps(claim_body("resources=PGPU:1", wait=60))
    with serving.send_and_stall(apache.url, serving.raw_request("PUT", f"/placement{path}", body)):
        eventually(lambda: apache.get(path, status=(200, 404)).status == 200)

    apache.delete(f"/allocations/{holder}")

    eventually(lambda: apache.get(path).json["state"] == "released")
    assert apache.usages(host) == {"PGPU": 0}
