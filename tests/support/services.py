"""Two ways to run the service: in this process, and under gunicorn."""

import contextlib
import http.client
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.headers import Headers

import webtest

from placement.api.app import create_app
from placement.conf.loading import load
from tests.support import machine
from tests.support.cloud import Cloud, Reply

# Section, then option, then value.
Conf = Mapping[str, Mapping[str, object]]


class LocalCloud(Cloud):
    """One worker, in this process."""

    def __init__(self, config_file: Path) -> None:
        super().__init__()
        conf = load([str(config_file)])
        self.config_file = config_file
        self.database_url: str = conf.placement_database.connection
        self.application = create_app(conf)

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        request = webtest.TestRequest.blank(path, method=method)
        if body is not None:
            request.body = body
        request.headers.update(headers)
        # The linter wants a Content-Type on an empty 201, which the API must not send.
        client = webtest.TestApp(self.application, lint=False)
        response = client.do_request(request, expect_errors=True)
        return Reply(response.status_int, Headers(list(response.headerlist)), response.body)

    def close(self) -> None:
        self.application.close()


class RemoteCloud(Cloud):
    """A server at a URL."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        address = urlsplit(self.url)
        connection = http.client.HTTPConnection(address.netloc, timeout=machine.PATIENCE_SECONDS)
        with contextlib.closing(connection):
            connection.request(method, address.path + path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, Headers(response.getheaders()), response.read())

    def answers(self) -> bool:
        try:
            return self.send("GET", "/", {}, None).status == 200
        except OSError:
            return False


class Server(RemoteCloud):
    """A gunicorn that the tests started."""

    pid: int

    def __init__(self, config_file: Path) -> None:
        super().__init__(f"http://127.0.0.1:{machine.free_port()}")
        self.config_file = config_file
        self.database_url: str = load([str(config_file)]).placement_database.connection
        self.log = config_file.with_name("server.log")


def write_config(
    folder: Path,
    database_url: str,
    conf: Conf | None = None,
    policy: Mapping[str, str] | None = None,
) -> Path:
    """Write a `placement.conf` for an open, self-migrating service, with `conf` laid over it."""
    sections: dict[str, dict[str, object]] = {
        "api": {"auth_strategy": "noauth2"},
        "placement_database": {"connection": database_url, "sync_on_startup": True},
        "oslo_policy": {"policy_file": folder / "policy.yaml"},
    }
    for section, options in (conf or {}).items():
        sections.setdefault(section, {}).update(options)
    lines = []
    for section, options in sections.items():
        lines += [f"[{section}]", *(f"{option} = {value}" for option, value in options.items())]
    if policy:
        rules = (f"{json.dumps(name)}: {json.dumps(check)}\n" for name, check in policy.items())
        (folder / "policy.yaml").write_text("".join(rules))
    config_file = folder / "placement.conf"
    config_file.write_text("\n".join(lines) + "\n")
    return config_file


def gunicorn_command(
    server: RemoteCloud,
    application: str,
    workers: int = 1,
    threads: int = 1,
    scripts: Path = machine.SCRIPTS,
) -> list[object]:
    command = [scripts / "gunicorn", f"--bind={urlsplit(server.url).netloc}"]
    command += [f"--workers={workers}", f"--threads={threads}", "--graceful-timeout=2"]
    return [*command, f"--timeout={machine.PATIENCE_SECONDS}", application]


@contextlib.contextmanager
def running_server(
    config_file: Path,
    workers: int = 1,
    threads: int = 1,
    env: Mapping[str, str] | None = None,
    scripts: Path = machine.SCRIPTS,
) -> Iterator[Server]:
    """`scripts` is the `bin` folder of the environment whose service is to run."""
    server, folder = Server(config_file), config_file.parent
    command = gunicorn_command(server, "placement.wsgi.api:application", workers, threads, scripts)
    # HOME and XDG_RUNTIME_DIR keep gunicorn's control socket apart from other servers'.
    places = dict.fromkeys(("OS_PLACEMENT_CONFIG_DIR", "HOME", "XDG_RUNTIME_DIR"), str(folder))
    environment = {**os.environ, **places, **(env or {})}
    with machine.daemon(command, server.log, server.answers, cwd=folder, env=environment) as master:
        server.pid = master.pid
        yield server
