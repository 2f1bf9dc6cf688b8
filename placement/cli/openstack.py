"""Logging in through Keystone, from `clouds.yaml` or the `OS_*` variables."""

import contextlib
from collections.abc import Iterator

from placement.cli.client import Client, Failure, Unreachable

_SECONDS_TO_ANSWER = 60


def connect(cloud: str | None, url: str | None, token: str | None = None) -> Client:
    """What is given as `url` or `token` is not asked of Keystone."""
    try:
        import requests
        from openstack import config
    except ImportError:
        raise Failure("To log in through Keystone, install the [keystone] extra.") from None
    with _logging_in():
        region = config.get_cloud_region(cloud=cloud)
        keystone = region.get_session()
        keystone.timeout = keystone.timeout or _SECONDS_TO_ANSWER
        url = url or region.get_session_endpoint("placement")
    if not url:
        kinds, where = region.get_interface("placement"), region.get_region_name("placement")
        raise Failure(
            f"Keystone's catalog has no {kinds or 'public'} endpoint for placement in "
            f"{where or 'any region'}: give --url."
        )

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        # Asked each time, so that a command that runs for days gets fresh tokens.
        with _logging_in():
            given = {"X-Auth-Token": token.strip()} if token else keystone.get_auth_headers()
        request.headers.update(given or {})
        return request

    session = requests.Session()
    session.auth, session.verify, session.cert = sign, keystone.verify or False, keystone.cert
    return Client(url, session)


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
        kind = Unreachable if isinstance(error, passing) else Failure
        raise kind(f"Cannot log in to OpenStack: {cause}") from None
