"""A real Keystone on loopback, in an environment of its own."""

import contextlib
import grp
import os
import pwd
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.support import machine
from tests.support.environments import cached_environment
from tests.support.services import Conf, RemoteCloud

PASSWORD = "a-secret-of-the-tests"
_CONFIGURATION = """\
[database]
connection = sqlite:///{0}/keystone.db
[fernet_tokens]
key_repository = {0}/fernet
[fernet_receipts]
key_repository = {0}/fernet
[credential]
key_repository = {0}/credential
[identity]
password_hash_rounds = 4
[oslo_messaging_notifications]
driver = noop
"""
# Keystone parses the command line when it is imported.
_LAUNCHER = "import sys\ndel sys.argv[1:]\nfrom keystone.wsgi.api import application\n"


class Keystone(RemoteCloud):
    """Once running, it calls as `admin`. The user `placement` has the role `service`."""

    def __init__(self) -> None:
        self.port = machine.free_port()
        super().__init__(f"http://127.0.0.1:{self.port}/v3")
        self.headers = {"Accept": "application/json"}

    def log_in(self, user: str, project: str | None) -> str:
        """A new token. Without a project it is for the system."""
        domain = {"domain": {"id": "default"}}
        password = {"user": {"name": user, "password": PASSWORD, **domain}}
        scope = {"project": {"name": project, **domain}} if project else {"system": {"all": True}}
        return self.token(identity={"methods": ["password"], "password": password}, scope=scope)

    def token(self, **auth: object) -> str:
        return self.post("/auth/tokens", {"auth": auth}).headers["X-Subject-Token"]

    def create(self, kind: str, **fields: object) -> str:
        return self.post(f"/{kind}s", {kind: fields}).json[kind]["id"]

    def find(self, kind: str, name: str) -> str:
        return self.get(f"/{kind}s?name={name}").json[f"{kind}s"][0]["id"]

    def add_user(self, name: str, project: str, role: str) -> str:
        """In a new project, whose id is returned."""
        project_id = self.create("project", name=project, domain_id="default")
        user_id = self.create("user", name=name, password=PASSWORD, domain_id="default")
        self.put(f"/projects/{project_id}/users/{user_id}/roles/{self.find('role', role)}")
        return project_id

    def advertise(self, url: str) -> None:
        service = self.create("service", type="placement", name="placement")
        for interface in ("public", "internal"):
            where = {"interface": interface, "url": url, "region_id": "RegionOne"}
            self.create("endpoint", service_id=service, **where)

    def credentials(self, user: str, project: str) -> dict[str, str]:
        return {
            "auth_url": self.url,
            "username": user,
            "password": PASSWORD,
            "project_name": project,
            "user_domain_id": "default",
            "project_domain_id": "default",
        }

    def guarding(self, **options: Any) -> Conf:
        """The settings of a Placement that trusts this Keystone."""
        own = {"www_authenticate_uri": self.url, "auth_type": "password"}
        section = {**own, **self.credentials("placement", "service"), **options}
        return {"api": {"auth_strategy": "keystone"}, "keystone_authtoken": section}


@contextlib.contextmanager
def running_keystone(folder: Path) -> Iterator[Keystone]:
    scripts, keystone = cached_environment("keystone", ["keystone==30.0.0", "gunicorn"]), Keystone()
    (folder / "keystone.conf").write_text(_CONFIGURATION.format(folder))
    (folder / "launch.py").write_text(_LAUNCHER)
    places = dict.fromkeys(("OS_KEYSTONE_CONFIG_DIR", "HOME", "XDG_RUNTIME_DIR"), str(folder))
    where = {"cwd": folder, "env": {"PATH": os.environ["PATH"], **places}}
    user, group = pwd.getpwuid(os.geteuid()).pw_name, grp.getgrgid(os.getegid()).gr_name
    urls = [f"--bootstrap-{interface}-url={keystone.url}" for interface in ("public", "internal")]
    for step in (
        ["db_sync"],
        ["fernet_setup", f"--keystone-user={user}", f"--keystone-group={group}"],
        ["bootstrap", f"--bootstrap-password={PASSWORD}", "--bootstrap-region-id=RegionOne", *urls],
    ):
        machine.run([scripts / "keystone-manage", "--config-file=keystone.conf", *step], **where)
    command = [scripts / "gunicorn", f"--bind=127.0.0.1:{keystone.port}", "--timeout=600"]
    with machine.daemon(
        [*command, "launch:application"], folder / "log", keystone.answers, **where
    ):
        keystone.headers["X-Auth-Token"] = keystone.log_in("admin", "admin")
        keystone.add_user("placement", "service", "service")
        yield keystone
