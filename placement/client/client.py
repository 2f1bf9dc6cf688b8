"""The client, put together from one class for each subject, and finding its server."""

import contextlib
import os
from collections.abc import Iterator

import requests

from placement.client import local
from placement.client.advice import Advice
from placement.client.claims import Claims
from placement.client.errors import Error, NoServer, Unreachable
from placement.client.history import History
from placement.client.hosts import Hosts
from placement.client.plans import Plans
from placement.client.standard import Standard
from placement.client.transport import RETRIES, TIMEOUT_SECONDS, Json
from placement.client.usage import Usage

_SECONDS_TO_ANSWER = 60


class Client(Advice, History, Hosts, Plans, Claims, Standard, Usage):
    """A method for every route under `/ext`, and for the common standard calls."""

    def routes(self) -> list[Json]:
        """What this server offers under `/ext`: each route's `method`, `path` and `summary`."""
        return list(self.get("/ext")["routes"])


def connect(
    url: str | None = None,
    token: str | None = None,
    cloud: str | None = None,
    *,
    retries: int = RETRIES,
    timeout: float = TIMEOUT_SECONDS,
) -> Client:
    """A client of the server that the commands would use. `cloud` is one of `clouds.yaml`."""
    return Client(*_find_server(url, token, cloud), retries=retries, timeout=timeout)


def _find_server(
    url: str | None, token: str | None, cloud: str | None
) -> tuple[str, requests.Session]:
    """In order: an address with a token, OpenStack credentials, a local `placement serve`."""
    url = url or os.environ.get("PLACEMENT_URL") or os.environ.get("OS_ENDPOINT")
    own_token = token or os.environ.get("PLACEMENT_TOKEN")
    token, cloud = own_token or os.environ.get("OS_TOKEN"), cloud or os.environ.get("OS_CLOUD")
    if url and not url.lower().startswith(("http://", "https://")):
        raise Error(f"The address {url!r} must begin with http:// or https://.")
    local_url = url and url.rstrip("/").replace("://localhost:", "://127.0.0.1:", 1)
    servers = [server for server in local.running_servers() if not url or server.url == local_url]
    has_token = token or any(server.token_file for server in servers)
    if not (url and has_token) and (cloud or os.environ.get("OS_AUTH_URL")):
        return _log_in(cloud, url, own_token)
    if len(servers) > 1:
        raise NoServer(f"Several servers run here: {', '.join(s.url for s in servers)}.")
    if servers:
        url, token = servers[0].url, token or servers[0].token()
    if not url:
        raise NoServer("No server found: start `placement serve`, or set PLACEMENT_URL.")
    session = requests.Session()
    # A local server's token must not be sent through a proxy that the environment names.
    session.trust_env = not servers
    if token:
        session.headers["X-Auth-Token"] = token.strip().encode()
    return url, session


def _log_in(cloud: str | None, url: str | None, token: str | None) -> tuple[str, requests.Session]:
    """What is given as `url` or `token` is not asked of Keystone."""
    try:
        from openstack import config
    except ImportError:
        raise Error("To log in through Keystone, install the [keystone] extra.") from None
    with _logging_in():
        region = config.get_cloud_region(cloud=cloud)
        keystone = region.get_session()
        keystone.timeout = keystone.timeout or _SECONDS_TO_ANSWER
        url = url or region.get_session_endpoint("placement")
    if not url:
        kinds, where = region.get_interface("placement"), region.get_region_name("placement")
        raise NoServer(
            f"Keystone's catalog has no {kinds or 'public'} endpoint for placement in "
            f"{where or 'any region'}."
        )

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        # Asked each time, so that a program that runs for days gets fresh tokens.
        with _logging_in():
            given = {"X-Auth-Token": token.strip()} if token else keystone.get_auth_headers()
        request.headers.update(given or {})
        return request

    session = requests.Session()
    session.auth, session.verify, session.cert = sign, keystone.verify or False, keystone.cert
    return url, session


@contextlib.contextmanager
def _logging_in() -> Iterator[None]:
    from keystoneauth1 import exceptions

    passing = (exceptions.ConnectionError, exceptions.DiscoveryFailure, exceptions.HttpServerError)
    try:
        yield
    except Exception as error:  # A missing password is a bare Exception.
        cause = str(error).partition("\n")[0]
        if mark := getattr(error, "problem_mark", None):
            cause = f"{mark.name} is not valid YAML at line {mark.line + 1}."
        kind = Unreachable if isinstance(error, passing) else Error
        raise kind(f"Cannot log in to OpenStack: {cause}") from None
