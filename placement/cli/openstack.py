"""Logging in through Keystone, from `clouds.yaml` or the `OS_*` variables."""

from placement.cli.client import Client, Failure, Unreachable


def connect(cloud: str | None, url: str | None) -> Client:
    try:
        import requests
        from keystoneauth1.exceptions import ClientException, ConnectionError
        from openstack import config, exceptions
    except ImportError:
        raise Failure("To log in through Keystone, install the [keystone] extra.") from None
    try:
        region = config.get_cloud_region(cloud=cloud)
        keystone = region.get_session()
        url = url or region.get_session_endpoint("placement")
    except (ClientException, exceptions.SDKException) as error:
        raise Failure(f"Cannot log in to OpenStack: {error}") from None
    if not url:
        raise Failure("Keystone's catalog has no placement endpoint: give --url.")

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        try:  # Asked each time, so that a command that runs for days gets fresh tokens.
            request.headers.update(keystone.get_auth_headers() or {})
        except ClientException as error:
            kind = Unreachable if isinstance(error, ConnectionError) else Failure
            raise kind(f"Cannot log in to OpenStack: {error}") from None
        return request

    session = requests.Session()
    session.auth, session.verify, session.cert = sign, keystone.verify or False, keystone.cert
    return Client(url, session)
