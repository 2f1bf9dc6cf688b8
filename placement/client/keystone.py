"""Logging in through Keystone, from `clouds.yaml` or the `OS_*` variables."""

import contextlib
from collections.abc import Iterator

import requests

from placement.client.errors import Error, NoServer, Unreachable

_SECONDS_TO_ANSWER = 60


def log_in(cloud: str | None, url: str | None, token: str | None) -> tuple[str, requests.Session]:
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
