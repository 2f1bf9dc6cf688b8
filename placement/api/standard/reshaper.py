"""The reshaper."""

from placement.api import replies
from placement.api.call import service
from placement.api.fields import Map, Object, Schema
from placement.api.microversions import Version
from placement.api.parsing import parse_body
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import SERVICE_ONLY, Rule
from placement.api.standard.allocation_bodies import by_consumer, consumer_writes
from placement.api.standard.common import GENERATION, UUID_KEY_PATTERN
from placement.api.standard.inventories import Inventories, inventories_in
from placement.model.names import canonical_uuid
from placement.store.resources import reshaper
from placement.store.resources.reshaper import NewInventories

routes = Routes(since=Version.RESHAPER)


class Reshape(Schema):
    inventories = Map(
        Object(Inventories),
        UUID_KEY_PATTERN,
        non_empty=True,
        required=True,
        doc="By provider UUID, its whole new inventory.",
    )
    allocations = by_consumer(required=True)


@routes(
    "POST",
    "/reshaper",
    Rule("reshaper:reshape", SERVICE_ONLY),
    body=Object(Reshape),
    large_body=True,
    replies={204: None},
    refusals={
        400: "`placement.resource_provider.not_found`: a provider of `inventories` is unknown.",
        409: "`placement.concurrent_update`: a generation has moved. `placement.inventory.inuse`: "
        "a class that would go still has allocations. With any other code, an amount does not fit.",
    },
)
def reshape() -> Response:
    """Replace inventories and allocations in one step, so that a class in use can move.

    Providers and consumers that are not named keep what they have. It creates and deletes no
    provider.
    """
    body = parse_body()
    wanted = {
        canonical_uuid(key) or key: NewInventories(entry[GENERATION], inventories_in(entry))
        for key, entry in body["inventories"].items()
    }
    service().database.write(reshaper.reshape, wanted, consumer_writes(body["allocations"]))
    return replies.empty()
