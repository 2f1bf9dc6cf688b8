"""How the operator commands find a server, and what they make of its answers."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from wsgiref.types import WSGIApplication

import click
import pytest
from click.testing import CliRunner, Result

from placement.cli.main import main
from placement.cli.options.connection import with_client
from placement.client import Client, Error, Refusal, Unreachable, connect, local
from tests.support import machine
from tests.support.services import LocalCloud
from tests.support.web import served

Serve = Callable[[WSGIApplication], str]


@click.command()
@click.argument("path", default="/")
@with_client
def fetch(client: Client, as_json: bool, path: str) -> None:
    click.echo(json.dumps(client.get(path)))


def run(*arguments: str, **env: str) -> Result:
    return CliRunner().invoke(fetch, arguments, env=env, catch_exceptions=False)


@pytest.fixture
def serve() -> Iterator[Serve]:
    """Serve an application from a thread, and return its URL."""

    with contextlib.ExitStack() as stack:
        yield lambda application: stack.enter_context(served(application))


def canned(status: str, body: bytes, **headers: str) -> WSGIApplication:
    def application(environ: dict, start_response: Callable) -> list[bytes]:
        start_response(status, list(headers.items()))
        return [body]

    return application


def echo_token(environ: dict, start_response: Callable) -> list[bytes]:
    start_response("200 OK", [])
    return [json.dumps(environ.get("HTTP_X_AUTH_TOKEN")).encode()]


@pytest.fixture
def local_server(serve: Serve, tmp_path: Path) -> Iterator[local.LocalServer]:
    """What `placement serve` leaves behind, for a server that answers with the token it got."""
    token_file = tmp_path / "token"
    token_file.write_text("local secret\n")
    server = local.LocalServer(serve(echo_token), str(token_file), os.getpid())
    with local.announced(server):
        yield server


def test_a_command_reads_the_service_at_its_newest_version(
    sqlite_cloud: LocalCloud, serve: Serve
) -> None:
    host, url = sqlite_cloud.add_host(), serve(sqlite_cloud.application)

    result = run(f"/resource_providers/{host}", "--url", f"{url}/", "--token", "admin")

    assert json.loads(result.stdout) == sqlite_cloud.provider(host)


def test_a_refusal_is_one_line_and_exit_status_2(sqlite_cloud: LocalCloud, serve: Serve) -> None:
    url = serve(sqlite_cloud.application)

    unknown = run("/resource_providers/cn1", "--url", url, "--token", "admin")
    stranger = run("/resource_providers", "--url", url)

    assert unknown.exit_code == stranger.exit_code == 2
    assert unknown.stderr == "Error: No resource provider with uuid cn1 found\n"
    assert "--token" in stranger.stderr
    assert unknown.stdout == stranger.stdout == ""


def test_a_refusal_keeps_its_status_and_code(sqlite_cloud: LocalCloud, serve: Serve) -> None:
    sqlite_cloud.add_host("cn1")
    client = connect(serve(sqlite_cloud.application), "admin", retries=0)

    with pytest.raises(Refusal) as refusal:
        client.call("POST", "/resource_providers", {"name": "cn1"})

    assert (refusal.value.status, refusal.value.code) == (409, "placement.duplicate_name")
    assert client.call("PUT", "/traits/CUSTOM_A") is None


@pytest.mark.parametrize(
    ("status", "body", "kind", "message"),
    [
        ("200 OK", b"<html>", Error, "answered 200, and not as Placement does"),
        ("404 Not Found", b"{}", Error, "answered 404"),
        ("404 Not Found", b'{"errors": ["gone"]}', Error, "answered 404"),
        ("502 Bad Gateway", b"", Unreachable, "answered 502"),
        ("503 Service Unavailable", b'{"errors": [{"detail": "Busy."}]}', Unreachable, "Busy."),
    ],
)
def test_only_trouble_that_may_pass_counts_as_unreachable(
    serve: Serve, status: str, body: bytes, kind: type, message: str
) -> None:
    client = connect(serve(canned(status, body)), "admin", retries=0)

    with pytest.raises(Error, match=message) as failure:
        client.get("/")

    assert type(failure.value) is kind


def test_a_server_that_is_down_is_named() -> None:
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"

        result = run("--url", url, "--token", "admin")

    assert (result.exit_code, result.stderr) == (
        2,
        f"Error: Cannot reach {url}: Connection refused\n",
    )


def test_a_redirect_is_not_followed_with_the_token(serve: Serve) -> None:
    url = serve(canned("307 Temporary Redirect", b"", Location=serve(echo_token)))

    result = run("--url", url, "--token", "secret")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "answered 307" in result.stderr


def test_pages_are_followed_under_a_prefix(serve: Serve) -> None:
    pages = {
        "/placement/things?limit=1000&tag=a&tag=b": {
            "things": [1, 2],
            "next": "/placement/things?marker=2",
        },
        "/placement/things?marker=2": {"things": [3], "next": None},
    }

    def application(environ: dict, start_response: Callable) -> list[bytes]:
        start_response("200 OK", [])
        return [json.dumps(pages["{PATH_INFO}?{QUERY_STRING}".format(**environ)]).encode()]

    client = connect(f"{serve(application)}/placement", "admin", retries=0)

    assert list(client.items("/things", "things", tag=["a", "b"], name=None)) == [1, 2, 3]


@pytest.mark.parametrize(
    "names", [("PLACEMENT_URL", "PLACEMENT_TOKEN"), ("OS_ENDPOINT", "OS_TOKEN")]
)
def test_the_environment_stands_in_for_the_options(serve: Serve, names: tuple[str, str]) -> None:
    env = dict(zip(names, [serve(echo_token), "from env"], strict=True))

    assert json.loads(run(**env).stdout) == "from env"
    assert json.loads(run("--token", "given", **env).stdout) == "given"


def test_a_local_server_needs_no_options_and_no_proxy(
    local_server: local.LocalServer, serve: Serve
) -> None:
    proxy = {"http_proxy": serve(canned("200 OK", b'"proxied"')), "no_proxy": "", "NO_PROXY": ""}

    assert json.loads(run(**proxy).stdout) == "local secret"
    for url in (local_server.url, local_server.url.replace("127.0.0.1", "localhost")):
        assert json.loads(run("--url", url).stdout) == "local secret"


@pytest.mark.usefixtures("local_server")
def test_the_local_token_goes_to_no_other_server(serve: Serve) -> None:
    assert json.loads(run("--url", serve(echo_token)).stdout) is None


def test_of_two_local_servers_one_must_be_chosen(
    local_server: local.LocalServer, serve: Serve
) -> None:
    other = local.LocalServer(serve(echo_token), None, os.getppid())

    with local.announced(other):
        result = run()

    assert result.exit_code == 2
    assert all(word in result.stderr for word in ("--url", local_server.url, other.url))


def test_the_note_of_a_server_that_died_is_ignored(serve: Serve) -> None:
    with subprocess.Popen(["true"]) as finished:
        dead = local.LocalServer(serve(echo_token), None, finished.pid)

    with local.announced(dead):
        result = run()

    assert result.exit_code == 2
    assert "start `placement serve`" in result.stderr


def test_an_unknown_command_is_a_usage_error() -> None:
    result = CliRunner().invoke(main, ["explian"])

    assert result.exit_code == 2
    assert "No such command" in result.stderr


def test_the_command_line_does_not_load_the_server() -> None:
    script = "import sys, placement.cli.main, placement.cli.options.connection; print(*sys.modules)"

    loaded = machine.run([sys.executable, "-c", script]).split()

    assert {"numpy", "sqlalchemy", "werkzeug"}.isdisjoint(loaded)
