"""Finding the server and the credentials for it."""

import os

import requests

from placement.client import keystone, local
from placement.client.errors import Error, NoServer


def find_server(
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
        return keystone.log_in(cloud, url, own_token)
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
