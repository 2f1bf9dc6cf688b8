"""The client, put together from one class for each subject."""

from placement.client.advice import Advice
from placement.client.claims import Claims
from placement.client.discovery import find_server
from placement.client.history import History
from placement.client.hosts import Hosts
from placement.client.plans import Plans
from placement.client.standard import Standard
from placement.client.transport import RETRIES, TIMEOUT_SECONDS, Json
from placement.client.usage import Usage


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
    return Client(*find_server(url, token, cloud), retries=retries, timeout=timeout)
